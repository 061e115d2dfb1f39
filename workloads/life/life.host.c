#include "../common/host.h"

BE_PROGRAM(program, 0, "../common/share.cl", "life.cl");

void life(int height, int width, int steps, unsigned char grid[height][width],
          unsigned char next[height][width])
{
    BeCall *call = be_begin(&program);
    BeRange range = grid_range(call, height, width);
    BeArg grids[2] = { INOUT(call, grid, height), SCRATCH_LIKE(call, next, height) };

    /* An odd number of steps ends in the second grid, and is followed by a copy. */
    for (int step = 0; step < steps + steps % 2; step++) {
        BE_LAUNCH(call, step < steps ? "advance" : "copy", range, BE_VALUE(height), BE_VALUE(width),
                  grids[step % 2], grids[1 - step % 2]);
    }
    be_end(call);
}
