/*
 * On a CPU, the sweep back to A follows one row behind the sweep to B, while both are in the cache.
 * The first and last row of a band need a neighbour's rows of B, so they wait for the next kernel.
 * On a GPU every row is such a row, which leaves two plain sweeps.
 */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

void smooth_row(int n, long i, __global const double *restrict from, __global double *restrict to)
{
    FOR_COLUMNS(j, 1, n - 1) {
        long at = i * n + j;

        to[at] = 0.2 * (from[at] + from[at - 1] + from[at + 1] + from[at + n] + from[at - n]);
    }
}

/* Inner row r is row r + 1 of the grid. */
__kernel void bands(int n, __global double *A, __global double *B)
{
    int inner = max(n - 2, 0);

    FOR_ROWS(r, inner) {
        smooth_row(n, r + 1, A, B);
        if (!STARTS_BAND(r, inner) && !STARTS_BAND(r - 1, inner)) {
            smooth_row(n, r, B, A);
        }
    }
}

__kernel void seams(int n, __global double *A, __global const double *B)
{
    int inner = max(n - 2, 0);

    FOR_ROWS(r, inner) {
        if (STARTS_BAND(r, inner) || ENDS_BAND(r, inner)) {
            smooth_row(n, r + 1, B, A);
        }
    }
}
