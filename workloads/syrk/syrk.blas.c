#include <cblas.h>

void syrk(int n, int m, double alpha, double beta, double *C, const double *A)
{
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, m, alpha, A, m, beta, C, n);
}
