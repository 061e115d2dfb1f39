/* Two grids take turns, so no step copies. Each step carries the border along. */
__kernel void advance(int n, __global const float *restrict from, __global float *restrict to,
                      __global const float *restrict sources)
{
    FOR_ROWS(y, n) {
        long row = (long)y * n;

        if (y == 0 || y == n - 1) {
            FOR_COLUMNS(x, 0, n) {
                to[row + x] = from[row + x];
            }
            continue;
        }
        FOR_COLUMNS(x, 0, 1) {
            to[row] = from[row];
            to[row + n - 1] = from[row + n - 1];
        }
        FOR_COLUMNS(x, 1, n - 1) {
            long at = row + x;
            float around = from[at - n] + from[at + n] + from[at - 1] + from[at + 1];

            to[at] = from[at] + 0.125f * (around - 4 * from[at] + sources[at]);
        }
    }
}

__kernel void copy(int n, __global const float *restrict from, __global float *restrict to)
{
    FOR_ROWS(y, n) {
        FOR_COLUMNS(x, 0, n) {
            to[(long)y * n + x] = from[(long)y * n + x];
        }
    }
}
