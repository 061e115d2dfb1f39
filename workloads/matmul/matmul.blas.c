#include <cblas.h>

void matmul(int rows, int columns, int depth, const double *a, const double *b, double *c)
{
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, depth, 1, a, depth, b,
                columns, 0, c, columns);
}
