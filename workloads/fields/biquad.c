/* Signal processing: a recursive filter of second order on each of many channels. */

// clang-format off
#pragma breakeven size mini channels=5 n=30
#pragma breakeven size small channels=16 n=1000
#pragma breakeven size medium channels=64 n=6900
#pragma breakeven size large channels=256 n=48000
#pragma breakeven size xlarge channels=256 n=96000
#pragma breakeven size bench channels=256 n=48000
// clang-format on

void biquad(int channels, int n, const float x[restrict channels][n], float y[restrict channels][n])
{
#pragma omp parallel for
    for (int c = 0; c < channels; c++) {
        float z1 = 0;
        float z2 = 0;

        for (int i = 0; i < n; i++) {
            float out = 0.2F * x[c][i] + z1;

            z1 = 0.4F * x[c][i] + 0.37F * out + z2;
            z2 = 0.2F * x[c][i] - 0.2F * out;
            y[c][i] = out;
        }
    }
}
