/*
 * On a CPU, the magnetic field follows one row behind the electric ones, so that a step passes over
 * memory once. A band's last row needs a neighbour's ey, so it waits for the next kernel. On a GPU
 * every row is such a row.
 */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

void magnetic_row(int ny, long i, __global const double *restrict ex,
                  __global const double *restrict ey, __global double *restrict hz)
{
    FOR_COLUMNS(j, 0, ny - 1) {
        long at = i * ny + j;

        hz[at] -= 0.7 * (ex[at + 1] - ex[at] + ey[at + ny] - ey[at]);
    }
}

__kernel void bands(int t, int nx, int ny, __global double *restrict ex,
                    __global double *restrict ey, __global double *restrict hz,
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
        if (!STARTS_BAND(i, nx)) {
            magnetic_row(ny, i - 1, ex, ey, hz);
        }
    }
}

__kernel void seams(int nx, int ny, __global const double *ex, __global const double *ey,
                    __global double *hz)
{
    FOR_ROWS(i, nx) {
        if (ENDS_BAND(i, nx) && i < nx - 1) {
            magnetic_row(ny, i, ex, ey, hz);
        }
    }
}
