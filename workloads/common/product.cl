/*
 * A tuned matrix product in double, for kernels launched with product_range():
 *
 *     C = alpha * A * B + beta * C,   where C is rows by columns, and depth is A's width.
 *
 * C is not read when beta is 0. With `lower`, only elements on and below the diagonal change.
 * A kernel declares PRODUCT_TILES first, and passes `tiles` on.
 */
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

typedef struct {
    __global const double *data;
    long row_step;
    long column_step;
} Matrix;

#define ROW_MAJOR(data, width) ((Matrix){ data, width, 1 })
#define TRANSPOSED(data, width) ((Matrix){ data, 1, width })
#define AT(m, i, j) (m).data[(i) * (m).row_step + (j) * (m).column_step]

void update(__global double *c, double sum, double alpha, double beta)
{
    *c = beta == 0 ? alpha * sum : alpha * sum + beta * *c;
}

#if BE_CPU_SHAPE

/*
 * A work-item owns 16 columns of C. It packs a stretch of B that is two vectors wide, so that it stays
 * in the first-level cache, and runs down the rows with as many of them as the registers hold.
 */
#define PRODUCT_TILES __local double tiles[1]
#define STRETCH 256
#define PANEL_WIDTH (2 * (int)vec_step(Vector))

#ifdef __AVX512F__
typedef double8 Vector;
#define load_vector vload8
#define store_vector vstore8
#define BLOCK_ROWS 8
#define EACH_ROW(step) step(0) step(1) step(2) step(3) step(4) step(5) step(6) step(7)
#else
typedef double4 Vector;
#define load_vector vload4
#define store_vector vstore4
#define BLOCK_ROWS 6
#define EACH_ROW(step) step(0) step(1) step(2) step(3) step(4) step(5)
#endif

void update_row(__global double *c, int width, Vector left, Vector right, double alpha, double beta)
{
    if (width == PANEL_WIDTH) {
        store_vector(beta == 0 ? alpha * left : alpha * left + beta * load_vector(0, c), 0, c);
        store_vector(beta == 0 ? alpha * right : alpha * right + beta * load_vector(1, c), 1, c);
        return;
    }
    double sums[PANEL_WIDTH];
    store_vector(left, 0, sums);
    store_vector(right, 1, sums);
    for (int j = 0; j < width; j++) {
        update(c + j, sums[j], alpha, beta);
    }
}

void pack(Vector panel[STRETCH][2], Matrix b, int first_row, int length, int column, int width)
{
    for (int k = 0; k < length; k++) {
        if (width == PANEL_WIDTH && b.column_step == 1) {
            panel[k][0] = load_vector(0, &AT(b, first_row + k, column));
            panel[k][1] = load_vector(1, &AT(b, first_row + k, column));
            continue;
        }
        for (int j = 0; j < PANEL_WIDTH; j++) {
            ((double *)panel[k])[j] = j < width ? AT(b, first_row + k, column + j) : 0;
        }
    }
}

#define START_ROW(r) \
    __global const double *a##r = &AT(a, min(i + r, rows - 1), first); \
    Vector left##r = 0; \
    Vector right##r = 0;
#define ADD_TERM(r) \
    left##r += a##r[k * a.column_step] * panel[k][0]; \
    right##r += a##r[k * a.column_step] * panel[k][1];
#define END_ROW(r) \
    if (i + r < rows) { \
        update_row(c + (long)(i + r) * c_width + column, \
                   lower ? min(width, i + r - column + 1) : width, left##r, right##r, alpha, \
                   first == 0 ? beta : 1); \
    }

void product(int rows, int columns, int depth, double alpha, Matrix a, Matrix b, double beta,
             __global double *c, int c_width, bool lower, __local double *tiles)
{
    /* A driver's thread takes neighbouring work-items, so a triangle is dealt from both ends. */
    int item = get_global_id(0);
    int start = 16 * (lower && item % 2 != 0 ? get_global_size(0) - 1 - item / 2
                      : lower                ? item / 2
                                             : item);
    Vector panel[STRETCH][2];

    for (int first = 0; first == 0 || first < depth; first += STRETCH) {
        for (int column = start; column < min(start + 16, columns); column += PANEL_WIDTH) {
            int length = min(STRETCH, depth - first);
            int width = min(PANEL_WIDTH, columns - column);

            pack(panel, b, first, length, column, width);
            for (int i = lower ? column : 0; i < rows; i += BLOCK_ROWS) {
                EACH_ROW(START_ROW)
                for (int k = 0; k < length; k++) {
                    EACH_ROW(ADD_TERM)
                }
                EACH_ROW(END_ROW)
            }
        }
    }
}

#else

/*
 * A group of 16 by 16 work-items owns 64 by 64 elements of C, each work-item 4 by 4 of them, 16
 * apart. Slices of A and B, 16 deep, pass through local memory.
 */
#define PRODUCT_TILES __local double tiles[2 * 64 * 16]

void product(int rows, int columns, int depth, double alpha, Matrix a, Matrix b, double beta,
             __global double *c, int c_width, bool lower, __local double *tiles)
{
    __local double *a_slice = tiles;
    __local double *b_slice = tiles + 64 * 16;
    int x = get_local_id(0);
    int y = get_local_id(1);
    int row = 64 * get_group_id(1) + y;
    int column = 64 * get_group_id(0) + x;
    double sums[4][4] = { { 0 } };

    for (int first = 0; first < depth; first += 16) {
        for (int s = 0; s < 64; s += 16) {
            a_slice[(y + s) * 16 + x] =
                row + s < rows && first + x < depth ? AT(a, row + s, first + x) : 0;
            b_slice[y * 64 + x + s] =
                column + s < columns && first + y < depth ? AT(b, first + y, column + s) : 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 16; k++) {
            for (int i = 0; i < 4; i++) {
                for (int j = 0; j < 4; j++) {
                    sums[i][j] += a_slice[(y + 16 * i) * 16 + k] * b_slice[k * 64 + x + 16 * j];
                }
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int i = 0; i < 4; i++) {
        for (int j = 0; j < 4; j++) {
            int r = row + 16 * i;
            int s = column + 16 * j;

            if (r < rows && s < columns && (!lower || s <= r)) {
                update(c + (long)r * c_width + s, sums[i][j], alpha, beta);
            }
        }
    }
}

#endif
