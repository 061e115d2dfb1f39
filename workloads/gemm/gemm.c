/* A general matrix product, C = alpha A B + beta C. */
// clang-format off
#pragma breakeven size mini ni=20 nj=25 nk=30
#pragma breakeven size small ni=60 nj=70 nk=80
#pragma breakeven size medium ni=200 nj=220 nk=240
#pragma breakeven size large ni=1000 nj=1100 nk=1200
#pragma breakeven size xlarge ni=2000 nj=2300 nk=2600
#pragma breakeven let alpha = 1.5, beta = 1.2
#pragma breakeven flops 2.0 * ni * nj * nk
// clang-format on

void gemm(int ni, int nj, int nk, double alpha, double beta, double C[restrict ni][nj],
          const double A[restrict ni][nk], const double B[restrict nk][nj])
{
#pragma scop
#pragma omp parallel for
    for (int i = 0; i < ni; i++) {
        for (int j = 0; j < nj; j++) {
            C[i][j] *= beta;
        }
        for (int k = 0; k < nk; k++) {
            for (int j = 0; j < nj; j++) {
                C[i][j] += alpha * A[i][k] * B[k][j];
            }
        }
    }
#pragma endscop
}
