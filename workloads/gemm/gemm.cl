__kernel void update_product(int ni, int nj, int nk, double alpha, double beta, __global double *C,
                             __global const double *A, __global const double *B)
{
    PRODUCT_TILES;

    product(ni, nj, nk, alpha, ROW_MAJOR(A, nk), ROW_MAJOR(B, nj), beta, C, nj, false, tiles);
}
