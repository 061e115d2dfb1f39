/*
 * The QR decomposition, by the modified Gram-Schmidt method.
 * The published sizes have m and n the other way round, which leaves A short of full rank.
 */
#include <math.h>

// clang-format off
#pragma breakeven size mini m=30 n=20
#pragma breakeven size small m=80 n=60
#pragma breakeven size medium m=240 n=200
#pragma breakeven size large m=1200 n=1000
#pragma breakeven size xlarge m=2600 n=2000
#pragma breakeven require m >= n
#pragma breakeven range A=-1:1
#pragma breakeven scratch A
#pragma breakeven flops 2.0 * m * n * n
// clang-format on

void gramschmidt(int m, int n, double A[restrict m][n], double R[restrict n][n],
                 double Q[restrict m][n])
{
#pragma scop
    for (int k = 0; k < n; k++) {
        double square = 0;

        for (int i = 0; i < m; i++) {
            square += A[i][k] * A[i][k];
        }
        R[k][k] = sqrt(square);
        for (int i = 0; i < m; i++) {
            Q[i][k] = A[i][k] / R[k][k];
        }
#pragma omp parallel for
        for (int j = k + 1; j < n; j++) {
            R[k][j] = 0;
            for (int i = 0; i < m; i++) {
                R[k][j] += Q[i][k] * A[i][j];
            }
            for (int i = 0; i < m; i++) {
                A[i][j] -= R[k][j] * Q[i][k];
            }
        }
    }
#pragma endscop
}

/* The random part has a norm near sqrt(m), so this keeps even a square A well conditioned. */
void gramschmidt_init(int m, int n, double A[m][n], double R[n][n], double Q[m][n])
{
    (void)R, (void)Q;
    for (int j = 0; j < n; j++) {
        A[j][j] += 3 * sqrt(m);
    }
}
