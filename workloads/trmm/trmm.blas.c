#include <cblas.h>

void trmm(int m, int n, double alpha, const double *A, double *B)
{
    cblas_dtrmm(CblasRowMajor, CblasLeft, CblasLower, CblasTrans, CblasUnit, m, n, alpha, A, m, B,
                n);
}
