/* Machine learning: the assignment step of k-means, on features that are whole numbers. */

// clang-format off
#pragma breakeven size mini n=20 k=3 d=4
#pragma breakeven size small n=500 k=8 d=16
#pragma breakeven size medium n=7100 k=23 d=23
#pragma breakeven size large n=100000 k=64 d=32
#pragma breakeven size xlarge n=200000 k=64 d=32
#pragma breakeven size bench n=100000 k=64 d=32
#pragma breakeven range point=0:255 centre=0:255
// clang-format on

void nearest_centre(int n, int k, int d, const short point[restrict n][d],
                    const short centre[restrict k][d], int nearest[restrict n])
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int least = 1 << 30;

        for (int c = 0; c < k; c++) {
            int distance = 0;

            for (int f = 0; f < d; f++) {
                distance += (point[i][f] - centre[c][f]) * (point[i][f] - centre[c][f]);
            }
            if (distance < least) {
                least = distance;
                nearest[i] = c;
            }
        }
    }
}
