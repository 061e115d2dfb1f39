#include <cblas.h>

void gemm(int ni, int nj, int nk, double alpha, double beta, double *C, const double *A,
          const double *B)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, ni, nj, nk, alpha, A, nk, B, nj, beta, C,
                nj);
}
