/* Three matrix products, G = (A B) (C D). */
// clang-format off
#pragma breakeven size mini ni=16 nj=18 nk=20 nl=22 nm=24
#pragma breakeven size small ni=40 nj=50 nk=60 nl=70 nm=80
#pragma breakeven size medium ni=180 nj=190 nk=200 nl=210 nm=220
#pragma breakeven size large ni=800 nj=900 nk=1000 nl=1100 nm=1200
#pragma breakeven size xlarge ni=1600 nj=1800 nk=2000 nl=2200 nm=2400
#pragma breakeven scratch E F
#pragma breakeven flops 2.0 * nj * (1.0 * ni * nk + 1.0 * nl * nm + 1.0 * ni * nl)
// clang-format on

void three_mm(int ni, int nj, int nk, int nl, int nm, double E[restrict ni][nj],
              const double A[restrict ni][nk], const double B[restrict nk][nj],
              double F[restrict nj][nl], const double C[restrict nj][nm],
              const double D[restrict nm][nl], double G[restrict ni][nl])
{
#pragma scop
#pragma omp parallel for
    for (int i = 0; i < ni; i++) {
        for (int j = 0; j < nj; j++) {
            E[i][j] = 0;
            for (int k = 0; k < nk; k++) {
                E[i][j] += A[i][k] * B[k][j];
            }
        }
    }
#pragma omp parallel for
    for (int i = 0; i < nj; i++) {
        for (int j = 0; j < nl; j++) {
            F[i][j] = 0;
            for (int k = 0; k < nm; k++) {
                F[i][j] += C[i][k] * D[k][j];
            }
        }
    }
#pragma omp parallel for
    for (int i = 0; i < ni; i++) {
        for (int j = 0; j < nl; j++) {
            G[i][j] = 0;
            for (int k = 0; k < nj; k++) {
                G[i][j] += E[i][k] * F[k][j];
            }
        }
    }
#pragma endscop
}
