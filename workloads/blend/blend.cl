/* The alpha lane blends towards 1, which is the overlay rule, so all four lanes do the same. */
#define BLEND(type, mode, base, layer, alpha, is_alpha) \
    type strength = 2 * layer - 1; \
    type soft = base + strength * select(base * (1 - base), sqrt(base) - base, strength > 0); \
    type blended = select(mode == 0 ? soft : fmin(base + layer, 1), (type)1, is_alpha); \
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
