/*
 * The Levinson-Durbin solution of a symmetric Toeplitz system, T y = -r.
 * T's first row is 1 and then r, which is small enough to keep T positive definite.
 */
// clang-format off
#pragma breakeven size mini n=40
#pragma breakeven size small n=120
#pragma breakeven size medium n=400
#pragma breakeven size large n=2000
#pragma breakeven size xlarge n=4000
#pragma breakeven require n >= 1
#pragma breakeven range r = -0.5 / n : 0.5 / n
#pragma breakeven flops 2.0 * n * n
// clang-format on

void durbin(int n, const double r[restrict n], double y[restrict n])
{
    double next[n];
    double reflection = -r[0];
    double error = 1;

#pragma scop
    y[0] = reflection;
    for (int k = 1; k < n; k++) {
        double sum = 0;

        error *= 1 - reflection * reflection;
        for (int i = 0; i < k; i++) {
            sum += r[k - 1 - i] * y[i];
        }
        reflection = -(r[k] + sum) / error;
        for (int i = 0; i < k; i++) {
            next[i] = y[i] + reflection * y[k - 1 - i];
        }
        for (int i = 0; i < k; i++) {
            y[i] = next[i];
        }
        y[k] = reflection;
    }
#pragma endscop
}
