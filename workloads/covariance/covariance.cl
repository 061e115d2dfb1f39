/* The centred table is kept transposed, so that the product reads along its rows. */
#define STRIP (BE_CPU_SHAPE ? 8 : 1)

__kernel void centre(int m, int n, double float_n, __global const double *restrict data,
                     __global double *restrict centred)
{
    FOR_SHARE(strip, (m + STRIP - 1) / STRIP) {
        int first = strip * STRIP;
        int width = min(STRIP, m - first);
        double sums[STRIP] = { 0 };

        for (long k = 0; k < n; k++) {
            for (int j = 0; j < width; j++) {
                sums[j] += data[k * m + first + j];
            }
        }
        for (int j = 0; j < width; j++) {
            sums[j] /= float_n;
        }
        for (long k = 0; k < n; k++) {
            for (int j = 0; j < width; j++) {
                centred[(long)(first + j) * n + k] = data[k * m + first + j] - sums[j];
            }
        }
    }
}

__kernel void multiply(int m, int n, double float_n, __global const double *centred,
                       __global double *cov)
{
    PRODUCT_TILES;

    product(m, m, n, 1 / (float_n - 1), ROW_MAJOR(centred, n), TRANSPOSED(centred, n), 0, cov, m,
            true, tiles);
}

__kernel void mirror(int m, __global double *cov)
{
    FOR_ROWS(i, m) {
        FOR_COLUMNS(j, i + 1, m) {
            cov[(long)i * m + j] = cov[(long)j * m + i];
        }
    }
}
