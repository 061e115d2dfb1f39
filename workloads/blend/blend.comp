// A pixel for each invocation. The alpha blends towards 1, which is the overlay rule.
#if !BE_IS_ALIGNED
#error the images have to begin on a multiple of 16 bytes
#endif

layout(local_size_x = BE_GROUP_X, local_size_y = BE_GROUP_Y) in;

layout(std140, binding = 0) uniform Values {
    ivec4 tile;
    int base_first, layer_first, out_first;
    int width, mode;
};

layout(binding = 0) uniform samplerBuffer bases;
layout(binding = 1) uniform samplerBuffer layers;
layout(binding = 0, rgba32f) writeonly uniform imageBuffer results;

vec3 merge(vec3 base, vec3 layer)
{
    vec3 strength = 2 * layer - 1;
    vec3 both = base * layer;

    switch (mode) {
    case 0: return base + strength * mix(base * (1 - base), sqrt(base) - base, greaterThan(strength, vec3(0)));
    case 1: return min(base + layer, 1);
    case 2: return both;
    case 3: return base + layer - both;
    case 4: return mix(1 - 2 * (1 - base) * (1 - layer), 2 * both, lessThan(base, vec3(0.5)));
    case 5: return min(base, layer);
    case 6: return max(base, layer);
    case 7: return abs(base - layer);
    default: return base + layer - 2 * both;
    }
}

void main()
{
    ivec2 at = tile.xy + ivec2(gl_GlobalInvocationID.xy);

    if (all(lessThan(at, tile.zw))) {
        int pixel = at.y * width + at.x;
        vec4 base = texelFetch(bases, base_first + pixel);
        vec4 layer = texelFetch(layers, layer_first + pixel);

        imageStore(results, out_first + pixel, mix(base, vec4(merge(base.rgb, layer.rgb), 1), layer.a));
    }
}
