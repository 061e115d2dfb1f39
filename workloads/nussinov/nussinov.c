/*
 * Nussinov's table of the most base pairs that each stretch of an RNA sequence can form.
 * Bases are 0 to 3, and two of them pair if they add up to 3 and are not neighbours.
 */
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// clang-format off
#pragma breakeven size mini n=60
#pragma breakeven size small n=180
#pragma breakeven size medium n=500
#pragma breakeven size large n=2500
#pragma breakeven size xlarge n=5500
#pragma breakeven size bench n=1600
#pragma breakeven range seq=0:3 table=0:0
// clang-format on

void nussinov(int n, const char seq[restrict n], int table[restrict n][n])
{
#pragma scop
    for (int i = n - 1; i >= 0; i--) {
        for (int j = i + 1; j < n; j++) {
            int pairs = j - i >= 2 && seq[i] + seq[j] == 3;

            table[i][j] = MAX(table[i][j], table[i][j - 1]);
            table[i][j] = MAX(table[i][j], table[i + 1][j]);
            table[i][j] = MAX(table[i][j], table[i + 1][j - 1] + pairs);
            for (int k = i + 1; k < j; k++) {
                table[i][j] = MAX(table[i][j], table[i][k] + table[k + 1][j]);
            }
        }
    }
#pragma endscop
}
