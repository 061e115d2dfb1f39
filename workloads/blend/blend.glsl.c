#include "../common/shading.h"

BE_PROGRAM(program, 0, "blend.comp");

void blend(int height, int width, int mode, const float base[height][width][4],
           const float layer[height][width][4], float out[height][width][4])
{
    static const BeView views[] = { { 0, BE_REALS, 4, 4, 0 },
                                    { 1, BE_REALS, 4, 4, 0 },
                                    { 2, BE_REALS, 4, 4, 1 } };
    static const BeShader shader = { &program, 0, 3, views };
    static BeRegion region = { "blend.comp", &program, 0 };
    const Plane planes[] = { { "base", base, 0, 0 },
                             { "layer", layer, 0, 0 },
                             { "out", out, 0, 0 } };

    shade(&region, &shader, height, width, planes, 2, (BeArg[]){ BE_VALUE(width), BE_VALUE(mode) });
}
