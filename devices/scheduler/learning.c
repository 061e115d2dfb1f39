/* Times what be_choose() has placed, and keeps each kernel's History, in the process and on disk.
 */
#include "devices/scheduler/learning.h"

#include "devices/base/protocol.h"
#include "devices/model/machine.h"
#include "devices/offload/stopwatch.h"
#include "devices/opencl/binaries.h"

#include <string.h>

struct Learner {
    GMutex lock;
    const BeKernel *kernel;
    char *path; /* NULL if it is not kept on disk */
    unsigned n_turns;
    bool has_used_device;
    History history;
};

/* What this thread is timing. */
static _Thread_local struct {
    Learner *learner;
    Turn turn;
    BeTarget target;
} pending;

static bool is_set_to(const char *value)
{
    return g_strcmp0(g_getenv(ENV_LEARN), value) == 0;
}

char *learning_path(const char *kind, const char *key)
{
    if (is_set_to("no") || is_set_to("process") || protocol_number(ENV_LINK_BYTES_PER_S) > 0) {
        return NULL;
    }
    g_autofree char *machine = machine_key();
    g_autofree char *facts = g_strjoin("\n", kind, machine, key, NULL);

    return binaries_path_of(facts);
}

static Learner *learner_new(const BeKernel *kernel)
{
    KEEP_ERRNO;
    Learner *learner = g_new0(Learner, 1);

    learner->kernel = is_set_to("no") ? NULL : kernel;
    learner->path = learning_path("history", kernel->key);
    if (learner->path != NULL) {
        g_autoptr(GBytes) stored = binaries_load(learner->path);

        if (stored != NULL && g_bytes_get_size(stored) == sizeof learner->history) {
            memcpy(&learner->history, g_bytes_get_data(stored, NULL), sizeof learner->history);
        }
    }
    return learner;
}

/* Where another thread is at it, or was when the process forked, the prediction will do. */
Learner *learning_begin(BeKernel *kernel, Turn *turn)
{
    pending.learner = NULL;
    stopwatch_stop();
    if (kernel == NULL) {
        return NULL;
    }
    if (g_atomic_pointer_get(&kernel->learner) == NULL) {
        Learner *fresh = learner_new(kernel);

        if (!g_atomic_pointer_compare_and_exchange(&kernel->learner, NULL, fresh)) {
            g_free(fresh->path);
            g_free(fresh);
        }
    }
    Learner *learner = g_atomic_pointer_get(&kernel->learner);

    if (learner->kernel == NULL || !g_mutex_trylock(&learner->lock)) {
        return NULL;
    }
    turn->number = learner->n_turns++;
    return learner;
}

const History *learning_history(const Learner *learner)
{
    return &learner->history;
}

void learning_end(Learner *learner, const Turn *turn, BeTarget target)
{
    bool is_on_device = target == BE_ON_DEVICE;
    /* The first use of the device sets it up; and resident kernels are waited for only to learn. */
    bool is_timed =
        !is_on_device || (learner->has_used_device &&
                          !(turn->is_resident && history_knows(&learner->history, turn, target)));

    learner->has_used_device |= is_on_device;
    g_mutex_unlock(&learner->lock);
    pending.learner = is_timed ? learner : NULL;
    pending.turn = *turn;
    pending.target = target;
    stopwatch_start(is_timed && is_on_device && turn->is_resident);
}

void be_chosen_done(const BeKernel *kernel)
{
    Learner *learner = pending.learner;

    if (learner == NULL || learner->kernel != kernel) {
        return;
    }
    double elapsed_ns = stopwatch_stop();

    pending.learner = NULL;
    if (!g_mutex_trylock(&learner->lock)) {
        return;
    }
    bool was_known = history_knows(&learner->history, &pending.turn, pending.target);
    unsigned number = pending.turn.number;

    history_add(&learner->history, &pending.turn, pending.target, elapsed_ns);
    /* Writing takes a while, so later times reach the disk ever more rarely. */
    if (learner->path != NULL &&
        (was_known ? number >= 16 && (number & (number - 1)) == 0
                   : history_knows(&learner->history, &pending.turn, pending.target))) {
        KEEP_ERRNO;
        g_autoptr(GBytes) bytes = g_bytes_new_static(&learner->history, sizeof learner->history);

        binaries_store(learner->path, bytes);
    }
    g_mutex_unlock(&learner->lock);
}
