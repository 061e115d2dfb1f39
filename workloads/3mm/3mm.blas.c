#include <cblas.h>

void three_mm(int ni, int nj, int nk, int nl, int nm, double *E, const double *A, const double *B,
              double *F, const double *C, const double *D, double *G)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ni, nj, nk, 1, A, nk, B, nj, 0, E, nj);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, nj, nl, nm, 1, C, nm, D, nl, 0, F, nl);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ni, nl, nj, 1, E, nj, F, nl, 0, G, nl);
}
