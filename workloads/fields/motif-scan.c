/* Bioinformatics: the score of each weight matrix at each place of a sequence. */

// clang-format off
#pragma breakeven size mini motifs=3 width=4 n=30
#pragma breakeven size small motifs=8 width=12 n=2000
#pragma breakeven size medium motifs=16 width=14 n=24000
#pragma breakeven size large motifs=32 width=16 n=300000
#pragma breakeven size xlarge motifs=32 width=16 n=600000
#pragma breakeven size bench motifs=32 width=16 n=300000
#pragma breakeven range bases=0:3
// clang-format on

void motif_scan(int motifs, int width, int n, const unsigned char bases[restrict n + width],
                const float weight[restrict motifs][width][4], float score[restrict motifs][n])
{
#pragma omp parallel for
    for (int m = 0; m < motifs; m++) {
        for (int i = 0; i < n; i++) {
            float sum = 0;

            for (int k = 0; k < width; k++) {
                sum += weight[m][k][bases[i + k]];
            }
            score[m][i] = sum;
        }
    }
}
