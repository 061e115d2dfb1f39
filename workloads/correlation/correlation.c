/*
 * The correlation between each two columns of a table.
 * A column whose standard deviation is at most 0.1 is treated as if that were 1.
 */
#include <math.h>

// clang-format off
#pragma breakeven size mini m=28 n=32
#pragma breakeven size small m=80 n=100
#pragma breakeven size medium m=240 n=260
#pragma breakeven size large m=1200 n=1400
#pragma breakeven size xlarge m=2600 n=3000
#pragma breakeven let float_n = n
#pragma breakeven scratch data mean stddev
#pragma breakeven flops 1.0 * m * m * n
// clang-format on

void correlation(int m, int n, double float_n, double data[restrict n][m],
                 double corr[restrict m][m], double mean[restrict m], double stddev[restrict m])
{
#pragma scop
#pragma omp parallel for
    for (int j = 0; j < m; j++) {
        mean[j] = 0;
        for (int k = 0; k < n; k++) {
            mean[j] += data[k][j];
        }
        mean[j] /= float_n;
    }
#pragma omp parallel for
    for (int j = 0; j < m; j++) {
        stddev[j] = 0;
        for (int k = 0; k < n; k++) {
            stddev[j] += (data[k][j] - mean[j]) * (data[k][j] - mean[j]);
        }
        stddev[j] = sqrt(stddev[j] / float_n);
        stddev[j] = stddev[j] <= 0.1 ? 1 : stddev[j];
    }
#pragma omp parallel for
    for (int k = 0; k < n; k++) {
        for (int j = 0; j < m; j++) {
            data[k][j] = (data[k][j] - mean[j]) / (sqrt(float_n) * stddev[j]);
        }
    }
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < m; i++) {
        corr[i][i] = 1;
        for (int j = i + 1; j < m; j++) {
            corr[i][j] = 0;
            for (int k = 0; k < n; k++) {
                corr[i][j] += data[k][i] * data[k][j];
            }
            corr[j][i] = corr[i][j];
        }
    }
#pragma endscop
}
