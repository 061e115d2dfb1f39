/* Signal processing: each beam is a complex weighted sum of the antennas. */

// clang-format off
#pragma breakeven size mini beams=3 antennas=5 n=11
#pragma breakeven size small beams=8 antennas=16 n=200
#pragma breakeven size medium beams=23 antennas=32 n=1800
#pragma breakeven size large beams=64 antennas=64 n=16384
#pragma breakeven size xlarge beams=64 antennas=64 n=32768
#pragma breakeven size bench beams=64 antennas=64 n=16384
// clang-format on

void beamformer(int beams, int antennas, int n, const float w[restrict beams][antennas][2],
                const float x[restrict antennas][n][2], float y[restrict beams][n][2])
{
#pragma omp parallel for
    for (int b = 0; b < beams; b++) {
        for (int t = 0; t < n; t++) {
            float re = 0;
            float im = 0;

            for (int a = 0; a < antennas; a++) {
                re += w[b][a][0] * x[a][t][0] + w[b][a][1] * x[a][t][1];
                im += w[b][a][0] * x[a][t][1] - w[b][a][1] * x[a][t][0];
            }
            y[b][t][0] = re;
            y[b][t][1] = im;
        }
    }
}
