/* Bioinformatics: Smith and Waterman's table, for each of some reads against one sequence. */

// clang-format off
#pragma breakeven size mini reads=3 m=9 n=20
#pragma breakeven size small reads=4 m=50 n=200
#pragma breakeven size medium reads=8 m=120 n=770
#pragma breakeven size large reads=16 m=300 n=3000
#pragma breakeven size xlarge reads=16 m=300 n=6000
#pragma breakeven size bench reads=16 m=300 n=3000
#pragma breakeven range read=0:3 genome=0:3 score=0:0
// clang-format on

static int larger(int a, int b)
{
    return a > b ? a : b;
}

void local_alignment(int reads, int m, int n, const char read[restrict reads][m],
                     const char genome[restrict n], int score[restrict reads][m + 1][n + 1])
{
#pragma omp parallel for
    for (int r = 0; r < reads; r++) {
        for (int i = 1; i <= m; i++) {
            for (int j = 1; j <= n; j++) {
                int match = score[r][i - 1][j - 1] + (read[r][i - 1] == genome[j - 1] ? 2 : -1);

                score[r][i][j] =
                    larger(larger(0, match), larger(score[r][i - 1][j], score[r][i][j - 1]) - 2);
            }
        }
    }
}
