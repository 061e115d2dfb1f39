/* The minimum is separable: 8 rows first, then 8 columns of that, in 14 comparisons instead of 63. */
#define LESSER(a, b) ((a) < (b) ? (a) : (b))

float least_down(int height, int width, __global const float *in, int y, int x)
{
    float least = in[(long)clamp(y - 3, 0, height - 1) * width + x];

#pragma unroll
    for (int dy = -2; dy <= 4; dy++) {
        float value = in[(long)clamp(y + dy, 0, height - 1) * width + x];

        least = LESSER(value, least);
    }
    return least;
}

#define LEAST_OF_4(p) LESSER(LESSER((p)[0], (p)[1]), LESSER((p)[2], (p)[3]))

#if BE_CPU_SHAPE

#define SPAN 2048

__kernel void erode(int height, int width, __global const float *restrict in,
                    __global float *restrict out)
{
    float line[SPAN + 7]; /* line[i] is for column left + i - 3 */

    FOR_ROWS(y, height) {
        for (int left = 0; left < width; left += SPAN) {
            int count = min(SPAN, width - left);
            int first = max(3 - left, 0);
            int last = min(count + 7, width - left + 3);

            for (int i = first; i < last; i++) {
                line[i] = least_down(height, width, in, y, left + i - 3);
            }
            for (int i = 0; i < first; i++) {
                line[i] = line[first];
            }
            for (int i = last; i < count + 7; i++) {
                line[i] = line[last - 1];
            }
            for (int i = 0; i < count; i++) {
                out[(long)y * width + left + i] = LESSER(LEAST_OF_4(line + i), LEAST_OF_4(line + i + 4));
            }
        }
    }
}

#else

/* A group of 32 by 4 shares the vertical minima of its 39 columns through local memory. */
__kernel void erode(int height, int width, __global const float *restrict in,
                    __global float *restrict out)
{
    __local float lines[4][32 + 7];
    __local float *line = lines[get_local_id(1)];
    int left = 32 * get_group_id(0);
    int own = get_local_id(0);
    int y = get_global_id(1);

    for (int i = own; i < 32 + 7; i += 32) {
        line[i] = least_down(height, width, in, y, clamp(left + i - 3, 0, width - 1));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (y < height && left + own < width) {
        out[(long)y * width + left + own] = LESSER(LEAST_OF_4(line + own), LEAST_OF_4(line + own + 4));
    }
}

#endif
