/*
 * Electric and magnetic fields on a plane, by finite differences in the time domain.
 * A source drives the first row of ey.
 */
// clang-format off
#pragma breakeven size mini tmax=20 nx=20 ny=30
#pragma breakeven size small tmax=40 nx=60 ny=80
#pragma breakeven size medium tmax=100 nx=200 ny=240
#pragma breakeven size large tmax=500 nx=1000 ny=1200
#pragma breakeven size xlarge tmax=1000 nx=2000 ny=2600
#pragma breakeven size bench tmax=100 nx=1000 ny=1200
#pragma breakeven require nx >= 1
#pragma breakeven flops 11.0 * tmax * nx * ny
// clang-format on

void fdtd_2d(int tmax, int nx, int ny, double ex[restrict nx][ny], double ey[restrict nx][ny],
             double hz[restrict nx][ny], const double _fict_[restrict tmax])
{
#pragma scop
    for (int t = 0; t < tmax; t++) {
#pragma omp parallel for
        for (int j = 0; j < ny; j++) {
            ey[0][j] = _fict_[t];
        }
#pragma omp parallel for
        for (int i = 1; i < nx; i++) {
            for (int j = 0; j < ny; j++) {
                ey[i][j] -= 0.5 * (hz[i][j] - hz[i - 1][j]);
            }
        }
#pragma omp parallel for
        for (int i = 0; i < nx; i++) {
            for (int j = 1; j < ny; j++) {
                ex[i][j] -= 0.5 * (hz[i][j] - hz[i][j - 1]);
            }
        }
#pragma omp parallel for
        for (int i = 0; i < nx - 1; i++) {
            for (int j = 0; j < ny - 1; j++) {
                hz[i][j] -= 0.7 * (ex[i][j + 1] - ex[i][j] + ey[i + 1][j] - ey[i][j]);
            }
        }
    }
#pragma endscop
}
