/* Corrects predictions by measurements, and decides which are worth making. */
#include "devices/model/history.h"

#include <math.h>

/* The first time may include a compilation. */
#define ENOUGH 2

/* A place is tried if its estimate is within such a factor of the best time. */
#define HOST_DOUBT 1.5
#define MEASURED_DOUBT 2
#define PREDICTED_DOUBT 4

/* A close second is timed again in this turn, and then ever more rarely, in case noise decided. */
#define FIRST_REVIEW 8

/* About what it costs to start. It lets one size stand for its neighbours. */
static const double start_ns[N_PLACES] = { 0, 5e3, 5e4, 5e4 };

static int level_of(const Turn *turn)
{
    return (int)fmin(2 * log2(fmax(turn->size_ns, 1)), N_LEVELS - 1);
}

static int place_of(const Turn *turn, BeTarget target)
{
    return target == BE_ON_DEVICE && turn->is_resident ? PLACE_RESIDENT : (int)target;
}

bool history_knows(const History *history, const Turn *turn, BeTarget target)
{
    return history->levels[level_of(turn)][place_of(turn, target)].count >= ENOUGH;
}

/* Other work on the machine only ever adds, so the least time counts. Returns NAN if there is none.
 */
static double recall_ns(const History *history, const Turn *turn, BeTarget target)
{
    int place = place_of(turn, target);
    int own = level_of(turn);

    for (int step = 0; step < 2 * N_LEVELS; step++) {
        int level = own + (step % 2 == 0 ? step / 2 : -(step + 1) / 2);
        const Timings *timings =
            level >= 0 && level < N_LEVELS ? &history->levels[level][place] : NULL;
        float least = INFINITY;

        for (uint32_t i = 0;
             timings != NULL && timings->count >= ENOUGH && i < MIN(timings->count, N_KEPT); i++) {
            least = fminf(least, timings->ratios[i]);
        }
        if (isfinite(least)) {
            return least * (turn->size_ns + start_ns[place]);
        }
    }
    return NAN;
}

void history_correct(const History *history, const Turn *turn, Prediction *prediction)
{
    double *const times_ns[] = { &prediction->one_core_ns, &prediction->threads_ns,
                                 &prediction->device_ns };

    for (BeTarget target = BE_ON_ONE_CORE; target <= BE_ON_DEVICE; target++) {
        double measured_ns = isfinite(*times_ns[target]) ? recall_ns(history, turn, target) : NAN;

        if (!isnan(measured_ns)) {
            *times_ns[target] = measured_ns;
        }
        if (!isnan(measured_ns) && target == BE_ON_DEVICE) {
            prediction->is_measured = true;
            prediction->to_device_ns = turn->is_resident ? prediction->to_device_ns : 0;
        }
    }
}

static bool is_review(const Turn *turn)
{
    unsigned multiple = turn->number / FIRST_REVIEW;

    return turn->number % FIRST_REVIEW == 0 && multiple > 0 && (multiple & (multiple - 1)) == 0 &&
           g_bit_nth_lsf(multiple, -1) % 2 == 0;
}

BeTarget history_explore(const History *history, const Turn *turn, const Prediction *corrected,
                         BeTarget best)
{
    const double times_ns[] = { corrected->one_core_ns, corrected->threads_ns,
                                corrected->device_ns + corrected->to_device_ns };
    BeTarget second = best;

    if (!history_knows(history, turn, best) || turn->number < ENOUGH) {
        return best;
    }
    for (BeTarget target = BE_ON_ONE_CORE; target <= BE_ON_DEVICE; target++) {
        double doubt = target != BE_ON_DEVICE   ? HOST_DOUBT
                       : corrected->is_measured ? MEASURED_DOUBT
                                                : PREDICTED_DOUBT;

        if (target == best || !(times_ns[target] < doubt * times_ns[best]) ||
            2 * start_ns[target] > times_ns[best]) {
            continue;
        }
        if (!history_knows(history, turn, target)) {
            return target;
        }
        second = second == best || times_ns[target] < times_ns[second] ? target : second;
    }
    return is_review(turn) ? second : best;
}

void history_add(History *history, const Turn *turn, BeTarget target, double elapsed_ns)
{
    int place = place_of(turn, target);
    Timings *timings = &history->levels[level_of(turn)][place];

    timings->ratios[timings->count % N_KEPT] =
        (float)(elapsed_ns / fmax(turn->size_ns + start_ns[place], 1));
    timings->count = timings->count + 1 < 2 * N_KEPT ? timings->count + 1 : N_KEPT;
}
