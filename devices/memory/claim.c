/* The claims of all the calls in this process. */
#include "devices/memory/claim.h"

struct Claim {
    Ranges *used;
    Ranges *written;
};

static GMutex lock; /* guards every Claim */
static GCond released;
static GSList *claims; /* those that are not empty */

Claim *claim_new(void)
{
    Claim claim = { ranges_new(), ranges_new() };

    return g_memdup2(&claim, sizeof claim);
}

void claim_free(Claim *claim)
{
    claim_release(claim);
    g_array_unref(claim->used);
    g_array_unref(claim->written);
    g_free(claim);
}

static bool is_free(const Claim *claim, Range used, Range written)
{
    for (const GSList *link = claims; link != NULL; link = link->next) {
        const Claim *other = link->data;

        if (other != claim &&
            (ranges_overlap(other->written, used) || ranges_overlap(other->used, written))) {
            return false;
        }
    }
    return true;
}

bool claim_try(Claim *claim, Range used, Range written)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    if (!is_free(claim, used, written)) {
        return false;
    }
    if (claim->used->len == 0 && range_size(used) > 0) {
        claims = g_slist_prepend(claims, claim);
    }
    ranges_add(claim->used, used);
    ranges_add(claim->written, written);
    return true;
}

void claim_release(Claim *claim)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    if (claim->used->len > 0) {
        claims = g_slist_remove(claims, claim);
        g_array_set_size(claim->used, 0);
        g_array_set_size(claim->written, 0);
        g_cond_broadcast(&released);
    }
}

void claim_wait(Claim *claim, Range used, Range written)
{
    claim_release(claim);

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    while (!is_free(claim, used, written)) {
        g_cond_wait(&released, &lock);
    }
}
