#include "../common/host.h"

BE_PROGRAM(program, BE_NEEDS_FP64, "../common/product.cl", "matmul.cl");

void matmul(int rows, int columns, int depth, const double a[rows][depth],
            const double b[depth][columns], double c[rows][columns])
{
    BeCall *call = be_begin(&program);

    BE_LAUNCH(call, "multiply", product_range(call, rows, columns), BE_VALUE(rows),
              BE_VALUE(columns), BE_VALUE(depth), IN(call, a, rows), IN(call, b, depth),
              OUT(call, c, rows));
    be_end(call);
}
