#include "../common/host.h"

BE_PROGRAM(program, 0, "../common/share.cl", "heat.cl");

void heat(int n, int steps, float grid[n][n], float next[n][n], const float sources[n][n])
{
    BeCall *call = be_begin(&program);
    BeRange range = grid_range(call, n, n);
    BeArg grids[2] = { INOUT(call, grid, n), SCRATCH_LIKE(call, next, n) };
    BeArg heating = IN(call, sources, n);

    for (int step = 0; step < steps; step++) {
        BE_LAUNCH(call, "advance", range, BE_VALUE(n), grids[step % 2], grids[1 - step % 2],
                  heating);
    }
    if (steps % 2 == 1) {
        BE_LAUNCH(call, "copy", range, BE_VALUE(n), grids[1], grids[0]);
    }
    be_end(call);
}
