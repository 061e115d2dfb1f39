#include "../common/host.h"

#include <assert.h>

BE_PROGRAM(program, 0, "../common/share.cl", "sudoku.cl");

int sudoku(int n, int k, const int grid[n][n], int rows[n], int columns[n], int boxes[n],
           unsigned char seen[n][n])
{
    BeCall *call = be_begin(&program);
    BeRange range = be_cpu_shape(call) ? share_range(call, n) : be_range2(64 * (size_t)n, 3, 64, 1);
    size_t marks_bytes = be_cpu_shape(call) ? range.global[0] * 16 * ((size_t)n + 1) : 0;
    int total = 0;

    (void)seen;
    assert(n <= 65536);
    BE_LAUNCH(call, "count", range, BE_VALUE(n), BE_VALUE(k), IN(call, grid, n), OUT(call, rows, n),
              OUT(call, columns, n), OUT(call, boxes, n), be_scratch(call, marks_bytes));
    be_end(call);
    for (int unit = 0; unit < n; unit++) {
        total += rows[unit] + columns[unit] + boxes[unit];
    }
    return total;
}
