/* Two grids take turns. A missing row is read as the row itself, and masked out. */
#define COLUMN(x) ((above[x] & has_above) + row[x] + (below[x] & has_below))
#define COLUMNS(x) ((RUN(above + (x)) & has_above) + RUN(row + (x)) + (RUN(below + (x)) & has_below))

/* Sixteen cells at any address. PoCL puts a vload16() of bytes together from pieces. */
typedef struct __attribute__((packed)) {
    uchar16 cells;
} Run;
#define RUN(first) (((__global Run *)(first))->cells)

/* A cell lives if its neighbours, or-ed with itself, make 3. `block` counts the cell too. */
#define FATE(type, block, cell) sub_sat((type)1, (type)((((block) - (cell)) | (cell)) ^ (type)3))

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

            result[0] = FATE(uchar, COLUMN(0) + (last > 0 ? COLUMN(1) : 0), row[0]);
            result[last] = FATE(uchar, COLUMN(last) + (last > 0 ? COLUMN(last - 1) : 0), row[last]);
        }
        int rest = 1;
        for (; BE_CPU_SHAPE && rest + 16 < width; rest += 16) {
            uchar16 block = COLUMNS(rest - 1) + COLUMNS(rest) + COLUMNS(rest + 1);

            RUN(result + rest) = FATE(uchar16, block, RUN(row + rest));
        }
        FOR_COLUMNS(x, rest, width - 1) {
            result[x] = FATE(uchar, COLUMN(x - 1) + COLUMN(x) + COLUMN(x + 1), row[x]);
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
