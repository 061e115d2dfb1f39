/* The sum of two vectors. */
// clang-format off
#pragma breakeven size mini n=1000
#pragma breakeven size small n=30000
#pragma breakeven size medium n=1000000
#pragma breakeven size large n=12000000
#pragma breakeven size xlarge n=80000000
#pragma breakeven flops n
// clang-format on

void vector_sum(int n, const float a[restrict n], const float b[restrict n], float sum[restrict n])
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        sum[i] = a[i] + b[i];
    }
}
