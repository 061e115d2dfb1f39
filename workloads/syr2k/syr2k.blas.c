#include <cblas.h>

void syr2k(int n, int m, double alpha, double beta, double *C, const double *A, const double *B)
{
    cblas_dsyr2k(CblasRowMajor, CblasLower, CblasNoTrans, n, m, alpha, A, m, B, m, beta, C, n);
}
