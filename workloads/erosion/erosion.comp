// A pixel for each invocation, which reads its whole window, as the paper's shader does.
layout(local_size_x = BE_GROUP_X, local_size_y = BE_GROUP_Y) in;

layout(std140, binding = 0) uniform Values {
    ivec4 tile;
    int in_first, out_first;
    int height, width;
};

layout(binding = 0) uniform samplerBuffer pixels;
layout(binding = 0, r32f) writeonly uniform imageBuffer results;

void main()
{
    ivec2 at = tile.xy + ivec2(gl_GlobalInvocationID.xy);

    if (all(lessThan(at, tile.zw))) {
        float least = uintBitsToFloat(0x7f800000u);

        for (int dy = -3; dy <= 4; dy++) {
            int row = in_first + clamp(at.y + dy, 0, height - 1) * width;

            for (int dx = -3; dx <= 4; dx++) {
                least = min(least, texelFetch(pixels, row + clamp(at.x + dx, 0, width - 1)).x);
            }
        }
        imageStore(results, out_first + at.y * width + at.x, vec4(least));
    }
}
