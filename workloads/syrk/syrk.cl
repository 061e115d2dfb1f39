__kernel void update_triangle(int n, int m, double alpha, double beta, __global double *C,
                              __global const double *A)
{
    PRODUCT_TILES;

    product(n, n, m, alpha, ROW_MAJOR(A, m), TRANSPOSED(A, m), beta, C, n, true, tiles);
}
