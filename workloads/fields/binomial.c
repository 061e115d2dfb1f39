/* Finance: American puts, by backward induction through a binomial tree. */
#include <math.h>

// clang-format off
#pragma breakeven size mini options=4 steps=9
#pragma breakeven size small options=16 steps=100
#pragma breakeven size medium options=64 steps=320
#pragma breakeven size large options=256 steps=1000
#pragma breakeven size xlarge options=256 steps=2000
#pragma breakeven size bench options=256 steps=1000
#pragma breakeven range strike=90:110 spot=80:120
#pragma breakeven scratch value
// clang-format on

void binomial(int options, int steps, const double strike[restrict options],
              const double spot[restrict 2 * steps + 1], double value[restrict options][steps + 1],
              double price[restrict options])
{
#pragma omp parallel for
    for (int o = 0; o < options; o++) {
        for (int j = 0; j <= steps; j++) {
            value[o][j] = fmax(strike[o] - spot[j + j], 0);
        }
        for (int t = steps - 1; t >= 0; t--) {
            for (int j = 0; j <= t; j++) {
                double held = 0.499 * value[o][j] + 0.5 * value[o][j + 1];
                double used = strike[o] - spot[steps - t + j + j];

                value[o][j] = held > used ? held : used;
            }
        }
        price[o] = value[o][0];
    }
}
