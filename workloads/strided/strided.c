/* Every eighth element of a vector, doubled. */
// clang-format off
#pragma breakeven size mini n=200
#pragma breakeven size small n=5000
#pragma breakeven size medium n=250000
#pragma breakeven size large n=4000000
#pragma breakeven size xlarge n=25000000
#pragma breakeven flops n
// clang-format on

void strided(int n, const float in[restrict 8L * n], float out[restrict n])
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        out[i] = 2 * in[8L * i];
    }
}
