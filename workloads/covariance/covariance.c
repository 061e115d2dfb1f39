/* The sample covariance between each two columns of a table. */
// clang-format off
#pragma breakeven size mini m=28 n=32
#pragma breakeven size small m=80 n=100
#pragma breakeven size medium m=240 n=260
#pragma breakeven size large m=1200 n=1400
#pragma breakeven size xlarge m=2600 n=3000
#pragma breakeven let float_n = n
#pragma breakeven require n >= 2
#pragma breakeven scratch data mean
#pragma breakeven flops 1.0 * m * m * n
// clang-format on

void covariance(int m, int n, double float_n, double data[restrict n][m], double cov[restrict m][m],
                double mean[restrict m])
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
    for (int k = 0; k < n; k++) {
        for (int j = 0; j < m; j++) {
            data[k][j] -= mean[j];
        }
    }
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < m; i++) {
        for (int j = i; j < m; j++) {
            cov[i][j] = 0;
            for (int k = 0; k < n; k++) {
                cov[i][j] += data[k][i] * data[k][j];
            }
            cov[i][j] /= float_n - 1;
            cov[j][i] = cov[i][j];
        }
    }
#pragma endscop
}
