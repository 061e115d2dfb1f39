/*
 * Each line of a three-dimensional array multiplied by one matrix, in place.
 * All lines share `sum`, so only the loop within a line is parallel.
 */
// clang-format off
#pragma breakeven size mini nr=10 nq=8 np=12
#pragma breakeven size small nr=25 nq=20 np=30
#pragma breakeven size medium nr=50 nq=40 np=60
#pragma breakeven size large nr=150 nq=140 np=160
#pragma breakeven size xlarge nr=250 nq=220 np=270
#pragma breakeven scratch sum
#pragma breakeven flops 2.0 * nr * nq * np * np
// clang-format on

void doitgen(int nr, int nq, int np, double A[restrict nr][nq][np],
             const double C4[restrict np][np], double sum[restrict np])
{
#pragma scop
    for (int r = 0; r < nr; r++) {
        for (int q = 0; q < nq; q++) {
#pragma omp parallel for
            for (int p = 0; p < np; p++) {
                sum[p] = 0;
                for (int s = 0; s < np; s++) {
                    sum[p] += A[r][q][s] * C4[s][p];
                }
            }
            for (int p = 0; p < np; p++) {
                A[r][q][p] = sum[p];
            }
        }
    }
#pragma endscop
}
