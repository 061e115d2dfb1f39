/* Finance: the price of a European call, in closed form. */
#include <math.h>

// clang-format off
#pragma breakeven size mini n=30
#pragma breakeven size small n=3000
#pragma breakeven size medium n=77000
#pragma breakeven size large n=2000000
#pragma breakeven size xlarge n=4000000
#pragma breakeven size bench n=2000000
#pragma breakeven range spot=80:120 strike=80:120 years=0.5:3
// clang-format on

void black_scholes(int n, const double spot[restrict n], const double strike[restrict n],
                   const double years[restrict n], double call[restrict n])
{
    const double rate = 0.02;
    const double volatility = 0.3;

#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        double spread = volatility * sqrt(years[i]);
        double d = (log(spot[i] / strike[i]) + rate * years[i]) / spread + spread / 2;

        call[i] = spot[i] * erfc(-d / sqrt(2)) / 2 -
                  strike[i] * exp(-rate * years[i]) * erfc((spread - d) / sqrt(2)) / 2;
    }
}
