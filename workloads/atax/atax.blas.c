#include <cblas.h>

void atax(int m, int n, const double *A, const double *x, double *y, double *tmp)
{
    cblas_dgemv(CblasRowMajor, CblasNoTrans, m, n, 1, A, n, x, 1, 0, tmp, 1);
    cblas_dgemv(CblasRowMajor, CblasTrans, m, n, 1, A, n, tmp, 1, 0, y, 1);
}
