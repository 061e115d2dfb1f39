/* Keeps the offloaded share of each split loop, turn by turn, in bounded memory. */
#include "devices/meter/layer.h"

#include <string.h>

static GMutex lock;
static MeterShares kept;

static MeterLoop *loop_at(const char *place)
{
    /* Of a long path, the end says most. */
    size_t length = strlen(place);
    const char *tail = place + length - MIN(length, sizeof kept.loops->place - 1);

    for (int i = 0; i < kept.n_loops; i++) {
        if (g_str_equal(kept.loops[i].place, tail)) {
            return &kept.loops[i];
        }
    }
    if (kept.n_loops == METER_MAX_LOOPS) {
        return NULL;
    }
    MeterLoop *loop = &kept.loops[kept.n_loops++];

    g_strlcpy(loop->place, tail, sizeof loop->place);
    loop->n_turns = 0;
    loop->every = 1;
    return loop;
}

void breakeven_meter_add_share(const char *place, double share)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    MeterLoop *loop = loop_at(place);

    if (loop == NULL) {
        return;
    }
    if (loop->n_turns == loop->every * METER_MAX_SHARES) {
        for (size_t i = 0; i < METER_MAX_SHARES / 2; i++) {
            loop->shares[i] = loop->shares[2 * i];
        }
        loop->every *= 2;
    }
    if (loop->n_turns % loop->every == 0) {
        loop->shares[loop->n_turns / loop->every] = (float)share;
    }
    loop->n_turns++;
}

void breakeven_meter_read_shares(MeterShares *shares)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    shares->n_loops = kept.n_loops;
    memcpy(shares->loops, kept.loops, (size_t)kept.n_loops * sizeof *kept.loops);
    kept.n_loops = 0;
}
