/* A matrix and its transpose, each applied to a vector and added to another. */
// clang-format off
#pragma breakeven size mini n=40
#pragma breakeven size small n=120
#pragma breakeven size medium n=400
#pragma breakeven size large n=2000
#pragma breakeven size xlarge n=4000
#pragma breakeven flops 4.0 * n * n
// clang-format on

void mvt(int n, double x1[restrict n], double x2[restrict n], const double y_1[restrict n],
         const double y_2[restrict n], const double A[restrict n][n])
{
#pragma scop
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            x1[i] += A[i][j] * y_1[j];
        }
    }
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++) {
            x2[i] += A[j][i] * y_2[j];
        }
    }
#pragma endscop
}
