#include <cblas.h>

double dot(int n, const double *a, const double *b)
{
    return cblas_ddot(n, a, 1, b, 1);
}
