/* Both electric fields and the source are updated in one pass over hz. */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void electric(int t, int nx, int ny, __global double *restrict ex,
                       __global double *restrict ey, __global const double *restrict hz,
                       __global const double *restrict source)
{
    FOR_ROWS(i, nx) {
        long row = (long)i * ny;

        FOR_COLUMNS(j, 0, ny) {
            ey[row + j] = i == 0 ? source[t] : ey[row + j] - 0.5 * (hz[row + j] - hz[row + j - ny]);
        }
        FOR_COLUMNS(j, 1, ny) {
            ex[row + j] -= 0.5 * (hz[row + j] - hz[row + j - 1]);
        }
    }
}

__kernel void magnetic(int nx, int ny, __global const double *restrict ex,
                       __global const double *restrict ey, __global double *restrict hz)
{
    FOR_ROWS(i, nx - 1) {
        FOR_COLUMNS(j, 0, ny - 1) {
            long at = (long)i * ny + j;

            hz[at] -= 0.7 * (ex[at + 1] - ex[at] + ey[at + ny] - ey[at]);
        }
    }
}
