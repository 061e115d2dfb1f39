#include <cblas.h>

void mvt(int n, double *x1, double *x2, const double *y_1, const double *y_2, const double *A)
{
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, 1, A, n, y_1, 1, 1, x1, 1);
    cblas_dgemv(CblasRowMajor, CblasTrans, n, n, 1, A, n, y_2, 1, 1, x2, 1);
}
