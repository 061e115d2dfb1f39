__kernel void first(int ni, int nj, int nk, double alpha, __global const double *A,
                    __global const double *B, __global double *tmp)
{
    PRODUCT_TILES;

    product(ni, nj, nk, alpha, ROW_MAJOR(A, nk), ROW_MAJOR(B, nj), 0, tmp, nj, false, tiles);
}

__kernel void second(int ni, int nl, int nj, double beta, __global const double *tmp,
                     __global const double *C, __global double *D)
{
    PRODUCT_TILES;

    product(ni, nl, nj, 1, ROW_MAJOR(tmp, nj), ROW_MAJOR(C, nl), beta, D, nl, false, tiles);
}
