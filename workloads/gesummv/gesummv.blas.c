#include <cblas.h>

void gesummv(int n, double alpha, double beta, const double *A, const double *B, double *tmp,
             const double *x, double *y)
{
    (void)tmp;
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, alpha, A, n, x, 1, 0, y, 1);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, beta, B, n, x, 1, 1, y, 1);
}
