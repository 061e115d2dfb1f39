#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/share.cl", "atax.cl", "../common/both-ways.cl");

void atax(int m, int n, const double A[m][n], const double x[n], double y[n], double tmp[m])
{
    BeCall *call = be_begin(&program);

    both_ways(call, m, n, IN(call, A, m), IN(call, x, n), be_scratch(call, 0),
              SCRATCH_LIKE(call, tmp, m), OUT(call, y, n));
    be_end(call);
}
