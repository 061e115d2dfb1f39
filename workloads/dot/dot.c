/* The dot product of two vectors. It is in double, so that one lost term in millions shows. */
// clang-format off
#pragma breakeven size mini n=1000
#pragma breakeven size small n=30000
#pragma breakeven size medium n=1000000
#pragma breakeven size large n=10000000
#pragma breakeven size xlarge n=60000000
#pragma breakeven flops 2.0 * n
// clang-format on

double dot(int n, const double a[restrict n], const double b[restrict n])
{
    double sum = 0;

#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < n; i++) {
        sum += a[i] * b[i];
    }
    return sum;
}
