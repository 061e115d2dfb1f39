/* Finance: the standard deviation of each asset's returns over a moving window. */
#include <math.h>

// clang-format off
#pragma breakeven size mini days=12 assets=5 window=4
#pragma breakeven size small days=100 assets=30 window=10
#pragma breakeven size medium days=500 assets=170 window=24
#pragma breakeven size large days=2500 assets=1000 window=60
#pragma breakeven size xlarge days=5000 assets=1000 window=60
#pragma breakeven size bench days=2500 assets=1000 window=60
// clang-format on

void rolling_volatility(int days, int assets, int window,
                        const double change[restrict days + window][assets],
                        double volatility[restrict days][assets])
{
#pragma omp parallel for
    for (int a = 0; a < assets; a++) {
        for (int day = 0; day < days; day++) {
            double mean = 0;
            double squares = 0;

            for (int k = 0; k < window; k++) {
                mean += change[day + k][a];
            }
            mean /= window;
            for (int k = 0; k < window; k++) {
                squares += (change[day + k][a] - mean) * (change[day + k][a] - mean);
            }
            volatility[day][a] = sqrt(squares / window);
        }
    }
}
