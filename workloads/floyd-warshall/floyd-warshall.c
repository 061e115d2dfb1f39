/*
 * The shortest path between each two vertices, in place of the edges' weights.
 * No weight is negative, so step k improves neither row k nor column k, and the rows are parallel.
 */
// clang-format off
#pragma breakeven size mini n=60
#pragma breakeven size small n=180
#pragma breakeven size medium n=500
#pragma breakeven size large n=2800
#pragma breakeven size xlarge n=5600
#pragma breakeven size bench n=1400
#pragma breakeven range path=1:99999
// clang-format on

void floyd_warshall(int n, int path[restrict n][n])
{
#pragma scop
    for (int k = 0; k < n; k++) {
#pragma omp parallel for
        for (int i = 0; i < n; i++) {
            int to_k = path[i][k];

            for (int j = 0; j < n; j++) {
                if (to_k + path[k][j] < path[i][j]) {
                    path[i][j] = to_k + path[k][j];
                }
            }
        }
    }
#pragma endscop
}
