/* Signal processing: the first lags of each frame, as linear prediction needs them. */

// clang-format off
#pragma breakeven size mini frames=3 n=20 lags=5
#pragma breakeven size small frames=16 n=160 lags=11
#pragma breakeven size medium frames=360 n=290 lags=19
#pragma breakeven size large frames=8000 n=512 lags=33
#pragma breakeven size xlarge frames=16000 n=512 lags=33
#pragma breakeven size bench frames=8000 n=512 lags=33
// clang-format on

void autocorrelation(int frames, int n, int lags, const float x[restrict frames][n],
                     float r[restrict frames][lags])
{
#pragma omp parallel for
    for (int f = 0; f < frames; f++) {
        for (int lag = 0; lag < lags; lag++) {
            float sum = 0;

            for (int i = lag; i < n; i++) {
                sum += x[f][i] * x[f][i - lag];
            }
            r[f][lag] = sum;
        }
    }
}
