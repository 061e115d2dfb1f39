#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/share.cl", "fdtd-2d.cl");

void fdtd_2d(int tmax, int nx, int ny, double ex[nx][ny], double ey[nx][ny], double hz[nx][ny],
             const double source[tmax])
{
    BeCall *call = be_begin(&program);
    BeRange range = grid_range(call, nx, ny);
    BeArg x = INOUT(call, ex, nx);
    BeArg y = INOUT(call, ey, nx);
    BeArg z = INOUT(call, hz, nx);

    for (int t = 0; t < tmax; t++) {
        BE_LAUNCH(call, "bands", range, BE_VALUE(t), BE_VALUE(nx), BE_VALUE(ny), x, y, z,
                  IN(call, source, tmax));
        BE_LAUNCH(call, "seams", range, BE_VALUE(nx), BE_VALUE(ny), x, y, z);
    }
    be_end(call);
}
