#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/share.cl", "bicg.cl", "../common/both-ways.cl");

void bicg(int m, int n, const double A[n][m], double s[m], double q[n], const double p[m],
          const double r[n])
{
    BeCall *call = be_begin(&program);

    both_ways(call, n, m, IN(call, A, n), IN(call, p, m), IN(call, r, n), OUT(call, q, n),
              OUT(call, s, m));
    be_end(call);
}
