#include "../common/host.h"

BE_PROGRAM(program, 0, "nqueens.cl");

long nqueens(int n, const unsigned char blocked[n][n], int counts[n][n])
{
    BeCall *call = be_begin(&program);
    unsigned open[20] = { 0 };
    long total = 0;

    for (int y = 0; y < n; y++) {
        for (int x = 0; x < n; x++) {
            open[y] |= blocked[y][x] ? 0 : 1U << x;
            counts[y][x] = 0;
        }
    }
    BE_LAUNCH(call, "search",
              be_range((size_t)n * (size_t)n * (size_t)n, be_cpu_shape(call) ? 1 : 32), BE_VALUE(n),
              IN(call, open, n), INOUT(call, counts, n));
    be_end(call);
    for (int i = 0; i < n * n; i++) {
        total += counts[i / n][i % n];
    }
    return total;
}
