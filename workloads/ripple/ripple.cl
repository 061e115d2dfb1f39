/* A CPU's compiler will not vectorise a call of cos(), so 16 pixels are done in one. */
#define RIPPLE(type, x) \
    type dx = (x) - centre_x * width; \
    type phase = sqrt(dy * dy + dx * dx) / 10; \
    type value = (1 + cos(phase) / (1 + phase)) / 2

__kernel void ripple(int height, int width, float centre_y, float centre_x, __global float *out)
{
    int vectorised = BE_CPU_SHAPE ? width / 16 * 16 : 0;

    FOR_ROWS(y, height) {
        float dy = y - centre_y * height;

        for (int x = 0; x < vectorised; x += 16) {
            RIPPLE(float16, (float)x + (float16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
            vstore16(value, 0, out + (long)y * width + x);
        }
        FOR_COLUMNS(x, vectorised, width) {
            RIPPLE(float, x);
            out[(long)y * width + x] = value;
        }
    }
}
