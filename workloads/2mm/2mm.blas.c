#include <cblas.h>

void two_mm(int ni, int nj, int nk, int nl, double alpha, double beta, double *tmp, const double *A,
            const double *B, const double *C, double *D)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ni, nj, nk, alpha, A, nk, B, nj, 0, tmp,
                nj);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ni, nl, nj, 1, tmp, nj, C, nl, beta, D,
                nl);
}
