/* Finance: the payoff of an Asian call on each simulated path. */
#include <math.h>

// clang-format off
#pragma breakeven size mini paths=9 days=6
#pragma breakeven size small paths=200 days=50
#pragma breakeven size medium paths=2800 days=110
#pragma breakeven size large paths=40000 days=252
#pragma breakeven size xlarge paths=80000 days=252
#pragma breakeven size bench paths=40000 days=252
#pragma breakeven range shock=-2:2
// clang-format on

void asian_option(int paths, int days, const float shock[restrict paths][days],
                  float payoff[restrict paths])
{
#pragma omp parallel for
    for (int p = 0; p < paths; p++) {
        float spot = 100;
        float total = 0;

        for (int day = 0; day < days; day++) {
            spot *= expf(0.0001F + 0.019F * shock[p][day]);
            total += spot;
        }
        payoff[p] = fmaxf(total / (float)days - 50, 0);
    }
}
