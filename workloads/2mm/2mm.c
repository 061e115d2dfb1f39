/* Two matrix products, D = alpha A B C + beta D. */
// clang-format off
#pragma breakeven size mini ni=16 nj=18 nk=22 nl=24
#pragma breakeven size small ni=40 nj=50 nk=70 nl=80
#pragma breakeven size medium ni=180 nj=190 nk=210 nl=220
#pragma breakeven size large ni=800 nj=900 nk=1100 nl=1200
#pragma breakeven size xlarge ni=1600 nj=1800 nk=2200 nl=2400
#pragma breakeven let alpha = 1.5, beta = 1.2
#pragma breakeven scratch tmp
#pragma breakeven flops 2.0 * ni * nj * (nk + nl)
// clang-format on

void two_mm(int ni, int nj, int nk, int nl, double alpha, double beta, double tmp[restrict ni][nj],
            const double A[restrict ni][nk], const double B[restrict nk][nj],
            const double C[restrict nj][nl], double D[restrict ni][nl])
{
#pragma scop
#pragma omp parallel for
    for (int i = 0; i < ni; i++) {
        for (int j = 0; j < nj; j++) {
            tmp[i][j] = 0;
            for (int k = 0; k < nk; k++) {
                tmp[i][j] += alpha * A[i][k] * B[k][j];
            }
        }
    }
#pragma omp parallel for
    for (int i = 0; i < ni; i++) {
        for (int j = 0; j < nl; j++) {
            D[i][j] *= beta;
            for (int k = 0; k < nj; k++) {
                D[i][j] += tmp[i][k] * C[k][j];
            }
        }
    }
#pragma endscop
}
