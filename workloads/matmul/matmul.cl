__kernel void multiply(int rows, int columns, int depth, __global const double *a,
                       __global const double *b, __global double *c)
{
    PRODUCT_TILES;

    product(rows, columns, depth, 1, ROW_MAJOR(a, depth), ROW_MAJOR(b, columns), 0, c, columns,
            false, tiles);
}
