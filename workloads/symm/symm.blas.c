#include <cblas.h>

void symm(int m, int n, double alpha, double beta, double *C, const double *A, const double *B)
{
    cblas_dsymm(CblasRowMajor, CblasLeft, CblasLower, m, n, alpha, A, m, B, n, beta, C, n);
}
