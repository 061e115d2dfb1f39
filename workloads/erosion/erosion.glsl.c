#include "../common/shading.h"

BE_PROGRAM(program, 0, "erosion.comp");

void erosion(int height, int width, const float in[height][width], float out[height][width])
{
    static const BeView views[] = { { 0, BE_REALS, 4, 1, 0 }, { 1, BE_REALS, 4, 1, 1 } };
    static const BeShader shader = { &program, 0, 2, views };
    static BeRegion region = { "erosion.comp", &program, 0 };
    const Plane planes[] = { { "in", in, 3, 4 }, { "out", out, 0, 0 } };

    shade(&region, &shader, height, width, planes, 2,
          (BeArg[]){ BE_VALUE(height), BE_VALUE(width) });
}
