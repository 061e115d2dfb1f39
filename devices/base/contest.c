/* The two ways alternate. The first turn of each may compile or allocate, so the least cost counts.
 */
#include "devices/base/contest.h"

#include <math.h>

#define N_TURNS 4

/* Within this, it is noise. */
#define LEAST_GAIN 1.05

bool contest_is_over(const Contest *contest)
{
    return contest->n_turns >= N_TURNS;
}

bool contest_takes_challenger(const Contest *contest)
{
    return contest_is_over(contest) ? contest->least[1] * LEAST_GAIN < contest->least[0]
                                    : contest->n_turns % 2 == 1;
}

void contest_record(Contest *contest, double cost)
{
    double *least = &contest->least[contest->n_turns % 2];

    *least = contest->n_turns++ < 2 ? cost : fmin(*least, cost);
}
