#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void sweep(int n, __global const double *restrict from, __global double *restrict to)
{
    FOR_ROWS(inner, max(n - 2, 0)) {
        FOR_COLUMNS(j, 1, n - 1) {
            long at = (inner + 1L) * n + j;

            to[at] = 0.2 * (from[at] + from[at - 1] + from[at + 1] + from[at + n] + from[at - n]);
        }
    }
}
