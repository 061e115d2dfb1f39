#include <stddef.h>

/* From the LAPACK within OpenBLAS. Fortran passes the length of a string last. */
void dpotrf_(const char *triangle, const int *n, double *a, const int *stride, int *status,
             size_t length);

void cholesky(int n, double *A)
{
    int status = 0;

    dpotrf_("U", &n, A, &n, &status, 1); /* by columns, our lower triangle is the upper */
}
