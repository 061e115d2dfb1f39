/* The alpha lane blends towards 1, which is the overlay rule, so all four lanes do the same. */
#define BLEND(type, mode, base, layer, alpha, is_alpha) \
    type strength = 2 * layer - 1; \
    type soft = base + strength * select(base * (1 - base), sqrt(base) - base, strength > 0); \
    type both = base * layer; \
    type other = mode == 1 ? fmin(base + layer, 1) \
               : mode == 2 ? both \
               : mode == 3 ? base + layer - both \
               : mode == 4 ? select(1 - 2 * (1 - base) * (1 - layer), 2 * both, base < 0.5f) \
               : mode == 5 ? fmin(base, layer) \
               : mode == 6 ? fmax(base, layer) \
               : mode == 7 ? fabs(base - layer) \
                           : base + layer - 2 * both; \
    type blended = select(mode == 0 ? soft : other, (type)1, is_alpha); \
    return base + alpha * (blended - base)

float4 blend_pixel(int mode, float4 base, float4 layer)
{
    BLEND(float4, mode, base, layer, layer.w, (int4)(0, 0, 0, -1));
}

float16 blend_four(int mode, float16 base, float16 layer)
{
    int4 is_alpha = (int4)(0, 0, 0, -1);

    BLEND(float16, mode, base, layer, layer.s33337777bbbbffff,
          (int16)(is_alpha, is_alpha, is_alpha, is_alpha));
}

__kernel void blend(int pixels, int mode, __global const float4 *restrict base,
                    __global const float4 *restrict layer, __global float4 *restrict out)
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
