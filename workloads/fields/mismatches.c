/* Bioinformatics: the number of sites at which each pair of aligned sequences differs. */

// clang-format off
#pragma breakeven size mini n=6 sites=19
#pragma breakeven size small n=30 sites=300
#pragma breakeven size medium n=130 sites=1700
#pragma breakeven size large n=600 sites=10000
#pragma breakeven size xlarge n=600 sites=20000
#pragma breakeven size bench n=600 sites=10000
#pragma breakeven range base=0:3
// clang-format on

void mismatches(int n, int sites, const char base[restrict n][sites], int distance[restrict n][n])
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            int count = 0;

            for (int s = 0; s < sites; s++) {
                count += base[i][s] != base[j][s];
            }
            distance[i][j] = count;
            distance[j][i] = count;
        }
    }
}
