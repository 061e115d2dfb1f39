/* Times the candidate schedules of a nest, on copies of the arrays that it writes. */
#include "devices/base/clock.h"
#include "devices/base/contest.h"
#include "translators/poly/jit/artefact.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define MAX_ROUNDS 10
#define ENOUGH_US 5000

/* So that a copy is aligned as its original is. */
#define ALIGNMENT 128

typedef struct {
    size_t count;
    const BeArray *originals;
    BeArray *arrays;
    BeSpan *spans; /* of each, that is copied */
    GPtrArray *copies;
} Scratch;

static void scratch_clear(Scratch *scratch)
{
    g_free(scratch->arrays);
    g_free(scratch->spans);
    g_ptr_array_unref(scratch->copies);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Scratch, scratch_clear)

/* Returns false if what is used is not sure to exist. */
static bool find_span(const BeArray *array, BeSpan *span)
{
    *span = (BeSpan){ 0, 0 };
    if (array->host == NULL ||
        (array->written.first >= array->written.end && !(array->flags & BE_WRITES_ANY))) {
        return true;
    }
    if (!(array->flags & BE_IN_BOUNDS)) {
        span->end = array->size_bytes;
        return array->size_bytes >= 0;
    }
    bool reads = array->read.first < array->read.end;

    span->first = reads ? MIN(array->read.first, array->written.first) : array->written.first;
    span->end = reads ? MAX(array->read.end, array->written.end) : array->written.end;
    return true;
}

static bool scratch_fill(Scratch *scratch)
{
    for (size_t i = 0; i < scratch->count; i++) {
        BeSpan *span = &scratch->spans[i];
        char *copy = find_span(&scratch->originals[i], span)
                         ? g_try_malloc((size_t)(span->end - span->first) + ALIGNMENT)
                         : NULL;
        uintptr_t start = (uintptr_t)scratch->originals[i].host + (uintptr_t)span->first;

        if (copy == NULL) {
            return false;
        }
        g_ptr_array_add(scratch->copies, copy);
        if (span->first < span->end) {
            scratch->arrays[i].host = copy + (start - (uintptr_t)copy) % ALIGNMENT - span->first;
        }
    }
    return true;
}

static void scratch_restore(const Scratch *scratch)
{
    for (size_t i = 0; i < scratch->count; i++) {
        BeSpan span = scratch->spans[i];

        if (span.first < span.end) {
            memcpy((char *)scratch->arrays[i].host + span.first,
                   (const char *)scratch->originals[i].host + span.first,
                   (size_t)(span.end - span.first));
        }
    }
}

static Entry entry_of(const Artefact *artefact)
{
    return artefact != NULL && g_bytes_get_size(artefact->library) > 0
               ? artefact_load(artefact, NULL)
               : NULL;
}

/* A short nest runs several times in one turn. */
static double time_turn_us(Entry entry, const Scratch *scratch, const void *const *scalars)
{
    double best_us = INFINITY;
    double total_us = 0;

    for (int round = 0; round < MAX_ROUNDS && total_us < ENOUGH_US; round++) {
        scratch_restore(scratch);
        int64_t start_ns = clock_ns();

        if (entry(NULL, scratch->arrays, scalars) <= 0) {
            return INFINITY;
        }
        double elapsed_us = clock_since_ns(start_ns) / 1e3;

        best_us = fmin(best_us, elapsed_us);
        total_us += elapsed_us;
    }
    return best_us;
}

Artefact *tune_artefact(const Request *request, const char *compiler, const BeArray *arrays,
                        const void *const *scalars, GError **error)
{
    size_t count = request->nest->n_arrays;
    g_auto(Scratch) scratch = { count, arrays, g_memdup2(arrays, count * sizeof *arrays),
                                g_new0(BeSpan, count), g_ptr_array_new_with_free_func(g_free) };
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) log = g_string_new(NULL);
    Artefact *best = build_artefact(request, compiler, seen, error);
    Entry entries[2] = { entry_of(best), NULL };

    if (entries[0] == NULL || !scratch_fill(&scratch)) {
        return best;
    }
    for (Request other = *request; ++other.candidate < N_CANDIDATES;) {
        Artefact *artefact = build_artefact(&other, compiler, seen, NULL);
        Contest contest = { 0 };

        entries[1] = entry_of(artefact);
        while (entries[1] != NULL && !contest_is_over(&contest)) {
            contest_record(&contest, time_turn_us(entries[contest_takes_challenger(&contest)],
                                                  &scratch, scalars));
        }
        bool is_better = entries[1] != NULL && contest_takes_challenger(&contest);

        if (entries[1] != NULL) {
            g_string_append_printf(log,
                                   "  Candidate %d took %.0f us, and the best before it %.0f us.\n",
                                   other.candidate + 1, contest.least[1], contest.least[0]);
        }
        artefact_free(is_better ? best : artefact);
        best = is_better ? artefact : best;
        entries[0] = entries[is_better];
    }
    if (*best->trace != '\0') {
        g_autofree char *schedule = best->trace;

        best->trace = g_strconcat(schedule, log->str, NULL);
    }
    return best;
}
