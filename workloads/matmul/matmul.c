/* The product of two matrices, c = a * b. The innermost loop runs along rows, so it vectorises. */
// clang-format off
#pragma breakeven size mini rows=20 columns=28 depth=36
#pragma breakeven size small rows=90 columns=110 depth=270
#pragma breakeven size medium rows=360 columns=400 depth=440
#pragma breakeven size large rows=1000 columns=1100 depth=1200
#pragma breakeven size xlarge rows=2000 columns=2200 depth=2400
#pragma breakeven flops 2.0 * rows * columns * depth
// clang-format on

void matmul(int rows, int columns, int depth, const double a[restrict rows][depth],
            const double b[restrict depth][columns], double c[restrict rows][columns])
{
#pragma omp parallel for
    for (int i = 0; i < rows; i++) {
        for (int j = 0; j < columns; j++) {
            c[i][j] = 0;
        }
        for (int k = 0; k < depth; k++) {
            for (int j = 0; j < columns; j++) {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
}
