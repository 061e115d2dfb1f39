#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/share.cl", "mvt.cl", "../common/both-ways.cl");

void mvt(int n, double x1[n], double x2[n], const double y_1[n], const double y_2[n],
         const double A[n][n])
{
    BeCall *call = be_begin(&program);

    both_ways(call, n, n, IN(call, A, n), IN(call, y_1, n), IN(call, y_2, n), INOUT(call, x1, n),
              INOUT(call, x2, n));
    be_end(call);
}
