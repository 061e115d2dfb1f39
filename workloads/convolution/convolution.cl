/* Only the frame of the image tests for the edge. */
#define OUTSIDE 5.0f

float weigh(__constant float *w, float above, float left, float self, float right, float below)
{
    return w[0] * above + w[1] * left + w[2] * self + w[3] * right + w[4] * below;
}

float at_edge(int height, int width, __constant float *w, __global const float *row, int y, int x)
{
    return weigh(w, y > 0 ? row[x - width] : OUTSIDE, x > 0 ? row[x - 1] : OUTSIDE, row[x],
                 x < width - 1 ? row[x + 1] : OUTSIDE, y < height - 1 ? row[x + width] : OUTSIDE);
}

__kernel void convolve(int height, int width, __constant float *restrict w,
                       __global const float *restrict in, __global float *restrict out)
{
    FOR_ROWS(y, height) {
        __global const float *row = in + (long)y * width;
        __global float *result = out + (long)y * width;

        if (y == 0 || y == height - 1 || width < 2) {
            FOR_COLUMNS(x, 0, width) {
                result[x] = at_edge(height, width, w, row, y, x);
            }
            continue;
        }
        FOR_COLUMNS(x, 0, 1) {
            result[0] = at_edge(height, width, w, row, y, 0);
            result[width - 1] = at_edge(height, width, w, row, y, width - 1);
        }
        FOR_COLUMNS(x, 1, width - 1) {
            __global const float *p = row + x;

            result[x] = weigh(w, p[-width], p[-1], p[0], p[1], p[width]);
        }
    }
}
