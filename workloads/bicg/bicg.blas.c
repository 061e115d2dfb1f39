#include <cblas.h>

void bicg(int m, int n, const double *A, double *s, double *q, const double *p, const double *r)
{
    cblas_dgemv(CblasRowMajor, CblasTrans, n, m, 1, A, m, r, 1, 0, s, 1);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, n, m, 1, A, m, p, 1, 0, q, 1);
}
