#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/share.cl", "jacobi-2d.cl");

void jacobi_2d(int tsteps, int n, double A[n][n], double B[n][n])
{
    BeCall *call = be_begin(&program);
    BeRange range = grid_range(call, n, n);
    BeArg a = INOUT(call, A, n);
    BeArg b = INOUT(call, B, n);

    for (int t = 0; t < tsteps; t++) {
        BE_LAUNCH(call, "bands", range, BE_VALUE(n), a, b);
        BE_LAUNCH(call, "seams", range, BE_VALUE(n), a, b);
    }
    be_end(call);
}
