/* Signal processing: a filter with a finite impulse response. */

// clang-format off
#pragma breakeven size mini n=50 taps=7
#pragma breakeven size small n=2000 taps=31
#pragma breakeven size medium n=63000 taps=63
#pragma breakeven size large n=2000000 taps=127
#pragma breakeven size xlarge n=4000000 taps=127
#pragma breakeven size bench n=2000000 taps=127
// clang-format on

void fir(int n, int taps, const float x[restrict n + taps], const float h[restrict taps],
         float y[restrict n])
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float sum = 0;

        for (int t = 0; t < taps; t++) {
            sum += h[t] * x[i + taps - 1 - t];
        }
        y[i] = sum;
    }
}
