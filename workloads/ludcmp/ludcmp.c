/* The solution of A x = b, by LU decomposition and two substitutions. */
// clang-format off
#pragma breakeven size mini n=40
#pragma breakeven size small n=120
#pragma breakeven size medium n=400
#pragma breakeven size large n=2000
#pragma breakeven size xlarge n=4000
#pragma breakeven size bench n=1200
#pragma breakeven range A=-1:1
#pragma breakeven scratch A y
#pragma breakeven flops 2.0 * n * n * n / 3
// clang-format on

void ludcmp(int n, double A[restrict n][n], const double b[restrict n], double x[restrict n],
            double y[restrict n])
{
#pragma scop
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            double rest = A[i][j];

            for (int k = 0; k < j; k++) {
                rest -= A[i][k] * A[k][j];
            }
            A[i][j] = rest / A[j][j];
        }
#pragma omp parallel for
        for (int j = i; j < n; j++) {
            double rest = A[i][j];

            for (int k = 0; k < i; k++) {
                rest -= A[i][k] * A[k][j];
            }
            A[i][j] = rest;
        }
    }
    for (int i = 0; i < n; i++) {
        double rest = b[i];

        for (int j = 0; j < i; j++) {
            rest -= A[i][j] * y[j];
        }
        y[i] = rest;
    }
    for (int i = n - 1; i >= 0; i--) {
        double rest = y[i];

        for (int j = i + 1; j < n; j++) {
            rest -= A[i][j] * x[j];
        }
        x[i] = rest / A[i][i];
    }
#pragma endscop
}

/* A dominant diagonal makes pivoting needless. */
void ludcmp_init(int n, double A[n][n], double b[n], double x[n], double y[n])
{
    (void)b, (void)x, (void)y;
    for (int i = 0; i < n; i++) {
        A[i][i] += n + 1;
    }
}
