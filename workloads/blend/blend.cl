/* The alpha lane blends towards 1, which is the overlay rule, so all four lanes do the same. */
#define BLEND(type, mode, base, layer, alpha, is_alpha) \
    type strength = 2 * layer - 1; \
    type both = base * layer; \
    type blended; \
    switch (mode) { \
    case 0: blended = base + strength * select(base * (1 - base), sqrt(base) - base, strength > 0); break; \
    case 1: blended = fmin(base + layer, 1); break; \
    case 2: blended = both; break; \
    case 3: blended = base + layer - both; break; \
    case 4: blended = select(1 - 2 * (1 - base) * (1 - layer), 2 * both, base < 0.5f); break; \
    case 5: blended = fmin(base, layer); break; \
    case 6: blended = fmax(base, layer); break; \
    case 7: blended = fabs(base - layer); break; \
    default: blended = base + layer - 2 * both; break; \
    } \
    blended = select(blended, (type)1, is_alpha); \
    return base + alpha * (blended - base)

float4 blend_pixel(int mode, float4 base, float4 layer)
{
    BLEND(float4, mode, base, layer, layer.w, (int4)(0, 0, 0, -1));
}

__attribute__((always_inline)) float16 blend_four(int mode, float16 base, float16 layer)
{
    int4 is_alpha = (int4)(0, 0, 0, -1);

    BLEND(float16, mode, base, layer, layer.s33337777bbbbffff,
          (int16)(is_alpha, is_alpha, is_alpha, is_alpha));
}

/* No `restrict` here: inlining it leaves an intrinsic that Oclgrind cannot run. */
__attribute__((always_inline)) void blend_share(int pixels, int mode, __global const float4 *base,
                                                __global const float4 *layer, __global float4 *out)
{
    int fours = BE_CPU_SHAPE ? pixels / 4 : 0;

    FOR_SHARE(i, fours) {
        ((__global float16 *)out)[i] =
            blend_four(mode, ((__global const float16 *)base)[i], ((__global const float16 *)layer)[i]);
    }
    FOR_SHARE(i, pixels - 4 * fours) {
        out[4 * fours + i] = blend_pixel(mode, base[4 * fours + i], layer[4 * fours + i]);
    }
}

/* A loop for each mode, so that none has a switch in it. */
__kernel void blend(int pixels, int mode, __global const float4 *restrict base,
                    __global const float4 *restrict layer, __global float4 *restrict out)
{
#define MODE(number) case number: blend_share(pixels, number, base, layer, out); break;
    switch (mode) {
        MODE(0) MODE(1) MODE(2) MODE(3) MODE(4) MODE(5) MODE(6) MODE(7) MODE(8)
    }
}
