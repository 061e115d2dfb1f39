/*
 * Runs parts of a step at the same time. Iterations never meet at an element, but transfers go by
 * ranges, so the ranges that two sides write have to be apart. Each device is driven by a
 * thread of its own, since transfers and some drivers' kernels hold up the thread that asks.
 */
#include "devices/split/round.h"

#include "devices/base/clock.h"
#include "devices/offload/region.h"
#include "devices/offload/resident.h"

#include <pthread.h>

static _Thread_local int host_workers = 1;

int be_host_workers(void)
{
    return host_workers;
}

static bool has_work(const Part *part)
{
    return part->slice.first < part->slice.end;
}

static size_t count_parts(const Round *round)
{
    size_t count = 0;

    for (size_t side = 0; side < MAX_SIDES; side++) {
        count += has_work(&round->parts[side]);
    }
    return count;
}

static void forget_sets(Round *round)
{
    for (size_t side = 0; side < MAX_SIDES; side++) {
        g_clear_pointer(&round->needed[side], g_array_unref);
        g_clear_pointer(&round->written[side], g_array_unref);
    }
}

/* Among several parts, the host holds what is reduced, and each device has a copy. */
static void find_sets(Round *round, size_t side, bool has_partials)
{
    g_autofree BeArray *arrays = step_describe(round->step, round->parts[side].slice);

    round->needed[side] = ranges_new();
    round->written[side] = ranges_new();
    for (const BeArray *array = arrays; array < arrays + round->step->n_arrays; array++) {
        if (!(has_partials && array->reduction.op != BE_NO_REDUCTION) &&
            !(side == HOST && (array->flags & BE_DEVICE_ONLY))) {
            g_autoptr(Ranges) needed = footprint_needed(array, round->grain);
            g_autoptr(Ranges) written = footprint_written(array, round->grain);

            ranges_add_all(round->needed[side], needed);
            ranges_add_all(round->written[side], written);
        }
    }
}

static bool are_apart(Round *round, Grain grain)
{
    bool has_partials = count_parts(round) > 1;
    bool holds = true;

    forget_sets(round);
    round->grain = grain;
    for (size_t side = 0; side < MAX_SIDES; side++) {
        if (has_work(&round->parts[side])) {
            find_sets(round, side, has_partials);
        }
        for (size_t other = 0; round->written[side] != NULL && other < side; other++) {
            holds = holds && (round->written[other] == NULL ||
                              !ranges_meet(round->written[side], round->written[other]));
        }
    }
    return holds;
}

static bool shares_memory(const Round *round)
{
    for (size_t side = HOST + 1; side < MAX_SIDES; side++) {
        if (has_work(&round->parts[side]) && round->parts[side].call->runtime->shares_memory) {
            return true;
        }
    }
    return false;
}

/* Returns the call of a side's device, if it has one. */
static BeCall *holder_at(const Round *round, size_t side)
{
    g_assert(round->call != NULL);
    return side == HOST + 1 ? round->call : round->call->peers[side - 1];
}

static bool involves_devices(const Round *round)
{
    for (size_t side = HOST + 1; side < MAX_SIDES; side++) {
        const BeCall *call = holder_at(round, side);

        if (has_work(&round->parts[side]) || (call != NULL && call->buffers->len > 0)) {
            return true;
        }
    }
    return false;
}

bool round_plan(Round *round, BeSlice slice, const long long counts[MAX_SIDES])
{
    for (size_t i = 1; i <= MAX_SIDES; i++) {
        size_t side = i % MAX_SIDES;

        slice.end = slice.first + counts[side];
        round->parts[side] = (Part){ .step = round->step,
                                     .call = side != HOST && counts[side] > 0
                                                 ? call_for_device(round->call, side - 1)
                                                 : NULL,
                                     .slice = slice };
        slice.first = slice.end;
    }
    if (!involves_devices(round)) {
        return true;
    }
    /* A buffer in the host's memory has no gaps for another side to write in. */
    if (shares_memory(round)) {
        return are_apart(round, GRAIN_HULL);
    }
    return are_apart(round, GRAIN_THRIFTY) || are_apart(round, GRAIN_ROWS);
}

/* Has a device bring to the host what other sides need, and forget what they will overwrite. */
static void surrender(const Round *round, size_t holder, BeCall *call)
{
    for (guint i = 0; i < call->buffers->len; i++) {
        Buffer *buffer = call->buffers->pdata[i];

        for (size_t side = 0; side < MAX_SIDES && buffer->dirty->len > 0; side++) {
            if (side != holder && round->needed[side] != NULL) {
                call->is_busy |= ranges_meet(buffer->dirty, round->needed[side]);
                if (!buffer_download_all(buffer, round->needed[side], &call->moved_bytes,
                                         &call->error)) {
                    call_exit(call);
                }
            }
        }
        for (size_t side = 0; side < MAX_SIDES; side++) {
            if (side != holder && round->written[side] != NULL) {
                ranges_remove_all(buffer->dirty, round->written[side]);
            }
        }
    }
    if (!call_wait(call, &call->error)) {
        call_exit(call);
    }
}

/* This comes after the round, whose uploads may have taken along bytes that were being written. */
static void invalidate(const Round *round, size_t holder, const BeCall *call)
{
    for (guint i = 0; i < call->buffers->len; i++) {
        for (size_t side = 0; side < MAX_SIDES; side++) {
            if (side != holder && round->written[side] != NULL) {
                buffer_invalidate_all(call->buffers->pdata[i], round->written[side]);
            }
        }
    }
}

static void make_partials(Round *round, BeSlice all)
{
    g_autofree BeArray *arrays = step_describe(round->step, all);

    for (size_t i = 0; i < round->step->n_arrays; i++) {
        Footprint footprint;

        if (arrays[i].reduction.op == BE_NO_REDUCTION) {
            continue;
        }
        footprint_locate(&arrays[i], &footprint);
        resident_return(round->call, footprint.whole);
        for (Part *part = &round->parts[HOST + 1]; part < round->parts + MAX_SIDES; part++) {
            if (has_work(part)) {
                part->partials = part->partials != NULL ? part->partials
                                                        : g_new0(Partial, round->step->n_arrays);
                part->partials[i] = partial_new(&arrays[i]);
            }
        }
    }
}

static void combine_partials(const Part *part)
{
    for (size_t i = 0; part->partials != NULL && i < part->step->n_arrays; i++) {
        resident_return(part->call, part->partials[i].range);
        partial_combine(&part->partials[i]);
    }
}

typedef struct {
    Part *part;
    GAsyncQueue *done;
} Errand;

static GThreadPool *managers;

static void manage(void *data, void *unused G_GNUC_UNUSED)
{
    const Errand *errand = data;
    g_autoptr(GAsyncQueue) done = g_async_queue_ref(errand->done);

    part_run(errand->part);
    g_async_queue_push(done, errand->part);
}

static void start_managers(void)
{
    managers = g_thread_pool_new(manage, NULL, -1, FALSE, NULL);
}

static void run_on_host(const Round *round, Part *part)
{
    int64_t start_ns = clock_ns();

    host_workers = round->workers;
    round->step->run_on_host(part->slice);
    part->elapsed_ns = clock_since_ns(start_ns);
}

static void run_together(Round *round)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    g_autoptr(GAsyncQueue) done = g_async_queue_new();
    Errand errands[MAX_SIDES];
    size_t n_errands = 0;

    pthread_once(&once, start_managers);
    for (size_t side = HOST + 1; side < MAX_SIDES; side++) {
        if (has_work(&round->parts[side])) {
            errands[n_errands] = (Errand){ &round->parts[side], done };
            g_thread_pool_push(managers, &errands[n_errands++], NULL);
        }
    }
    if (has_work(&round->parts[HOST])) {
        run_on_host(round, &round->parts[HOST]);
    }
    for (size_t i = 0; i < n_errands; i++) {
        g_async_queue_pop(done);
    }
}

static void run_parts(Round *round)
{
    BeSlice all = { round->parts[HOST].slice.context, round->parts[HOST + 1].slice.first,
                    round->parts[HOST].slice.end };

    if (count_parts(round) > 1) {
        make_partials(round, all);
        run_together(round);
        return;
    }
    for (Part *part = round->parts; part < round->parts + MAX_SIDES; part++) {
        if (has_work(part) && part->call != NULL) {
            part_run(part);
        } else if (has_work(part)) {
            run_on_host(round, part);
        }
    }
}

static bool finish_on_host(const Round *round, const Part *part)
{
    if (part->is_lost || (part->left != NULL && round->step->run_on_host == NULL)) {
        g_clear_error(&round->call->error);
        round->call->error = g_error_copy(part->failure);
        return false;
    }
    for (guint i = 0; part->left != NULL && i < part->left->len; i++) {
        BeSlice slice = g_array_index(part->left, BeSlice, i);
        g_auto(Round) rest = { .call = round->call,
                               .step = round->step,
                               .workers = round->workers };

        be_report(round->step->region.place, &round->step->region.has_reported,
                  "the device's share of this loop, or some of it,", part->failure->message);
        round_plan(&rest, slice, (long long[MAX_SIDES]){ [HOST] = slice.end - slice.first });
        round_run(&rest);
    }
    return true;
}

bool round_run(Round *round)
{
    bool ok = true;

    for (size_t side = HOST + 1; side < MAX_SIDES; side++) {
        BeCall *call = holder_at(round, side);

        if (call != NULL) {
            call->grain = MAX(round->grain, GRAIN_THRIFTY);
            surrender(round, side, call);
        }
    }
    run_parts(round);
    for (size_t side = HOST + 1; side < MAX_SIDES; side++) {
        if (holder_at(round, side) != NULL) {
            invalidate(round, side, holder_at(round, side));
        }
        if (!round->parts[side].is_lost) {
            combine_partials(&round->parts[side]);
        }
    }
    for (size_t side = HOST + 1; ok && side < MAX_SIDES; side++) {
        ok = finish_on_host(round, &round->parts[side]);
    }
    return ok;
}

void round_clear(Round *round)
{
    forget_sets(round);
    for (Part *part = round->parts; part < round->parts + MAX_SIDES; part++) {
        for (size_t i = 0; part->partials != NULL && i < round->step->n_arrays; i++) {
            partial_clear(&part->partials[i]);
        }
        g_free(part->partials);
        g_clear_pointer(&part->left, g_array_unref);
        g_clear_error(&part->failure);
    }
}
