/* The mean of each element and its two neighbours, on a ring. */
// clang-format off
#pragma breakeven size mini n=1000
#pragma breakeven size small n=30000
#pragma breakeven size medium n=1000000
#pragma breakeven size large n=16000000
#pragma breakeven size xlarge n=100000000
#pragma breakeven flops 3.0 * n
// clang-format on

void average(int n, const float in[restrict n], float out[restrict n])
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float left = i > 0 ? in[i - 1] : in[n - 1];
        float right = i < n - 1 ? in[i + 1] : in[0];

        out[i] = (left + in[i] + right) / 3;
    }
}
