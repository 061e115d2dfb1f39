/* Physics: the forces between atoms and their listed neighbours, within a cut-off. */

// clang-format off
#pragma breakeven size mini n=20 listed=4
#pragma breakeven size small n=500 listed=16
#pragma breakeven size medium n=10000 listed=32
#pragma breakeven size large n=200000 listed=64
#pragma breakeven size xlarge n=400000 listed=64
#pragma breakeven size bench n=200000 listed=64
#pragma breakeven range x=0:4 y=0:4 neighbour=0:n-1
// clang-format on

void lennard_jones(int n, int listed, const double x[restrict n], const double y[restrict n],
                   const int neighbour[restrict n][listed], double fx[restrict n],
                   double fy[restrict n])
{
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double sum_x = 0;
        double sum_y = 0;

        for (int k = 0; k < listed; k++) {
            double dx = x[i] - x[neighbour[i][k]];
            double dy = y[i] - y[neighbour[i][k]];
            double square = dx * dx + dy * dy + 0.8;

            if (square < 6.25) {
                double sixth = 1 / (square * square * square);
                double force = 48 * sixth * (sixth - 0.5) / square;

                sum_x += force * dx;
                sum_y += force * dy;
            }
        }
        fx[i] = sum_x;
        fy[i] = sum_y;
    }
}
