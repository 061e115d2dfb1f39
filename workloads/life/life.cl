/* Two grids take turns. A missing row is read as the row itself, and masked out. */
#define COLUMN(x) ((above[x] & has_above) + row[x] + (below[x] & has_below))
#define FATE(block, cell) ((uchar)(block) == 3 | ((uchar)(block) == 4 & (cell)))

__kernel void advance(int height, int width, __global const uchar *restrict from,
                      __global uchar *restrict to)
{
    FOR_ROWS(y, height) {
        uchar has_above = y > 0;
        uchar has_below = y < height - 1;
        __global const uchar *row = from + (long)y * width;
        __global const uchar *above = row - has_above * width;
        __global const uchar *below = row + has_below * width;
        __global uchar *result = to + (long)y * width;

        FOR_COLUMNS(x, 0, min(width, 1)) {
            int last = width - 1;

            result[0] = FATE(COLUMN(0) + (last > 0 ? COLUMN(1) : 0), row[0]);
            result[last] = FATE(COLUMN(last) + (last > 0 ? COLUMN(last - 1) : 0), row[last]);
        }
        FOR_COLUMNS(x, 1, width - 1) {
            result[x] = FATE(COLUMN(x - 1) + COLUMN(x) + COLUMN(x + 1), row[x]);
        }
    }
}

__kernel void copy(int height, int width, __global const uchar *restrict from,
                   __global uchar *restrict to)
{
    FOR_ROWS(y, height) {
        FOR_COLUMNS(x, 0, width) {
            to[(long)y * width + x] = from[(long)y * width + x];
        }
    }
}
