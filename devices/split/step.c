/* Takes a step through one turn, and measures each round of it. */
#include "devices/split/turn.h"

#include "devices/base/clock.h"
#include "devices/base/metered.h"
#include "devices/memory/twin.h"
#include "devices/model/calibration.h"
#include "devices/offload/overlap.h"
#include "devices/offload/region.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Until a kernel has been seen to take less. */
#define ASSUMED_LAUNCH_NS 4e4

static int host_threads;

static void count_threads(void)
{
    host_threads = (int)calibration_threads();
}

int step_workers(const long long counts[MAX_SIDES])
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    bool needs_manager = false;

    pthread_once(&once, count_threads);
    for (size_t side = HOST + 1; side < MAX_SIDES; side++) {
        const Runtime *runtime = counts[side] > 0 ? runtime_at(side - 1, NULL) : NULL;

        needs_manager |= runtime != NULL && !g_str_equal(runtime->device->kind, "cpu");
    }
    return balance_workers(host_threads, needs_manager);
}

BeCall *turn_prepare_device(StepTurn *turn, size_t index)
{
    BeRegion *region = &turn->step->region;

    if (turn->measures.devices[index].has_failed || !be_has_device(region->place)) {
        return NULL;
    }
    BeCall *call = call_for_device(turn->call, index);
    const Runtime *before = call->runtime;

    call_use_program(call, region->program);
    if (call->error == NULL) {
        return call;
    }
    be_report(region->place, &region->has_reported,
              runtime_count() > 1 ? "one device's share of this loop" : "this loop",
              call->error->message);
    g_clear_error(&call->error);
    call->runtime = before;
    turn->measures.devices[index].has_failed = true;
    return NULL;
}

static double needed_bytes(const Round *round, size_t side)
{
    return (double)MAX(ranges_size(round->needed[side]), 1);
}

/* The first turn may have compiled the kernel, and the first of a run has had to bring all inputs.
 */
static void measure_device(StepTurn *turn, const Round *round, size_t side, size_t moved_bytes)
{
    const Part *part = &round->parts[side];
    DeviceMeasures *profile = &turn->measures.devices[side - 1];
    double count = (double)(part->slice.end - part->slice.first);

    profile->has_failed |= part->failure != NULL && part->failure->code == DEVICE_ERROR_FAILED;
    if (profile->n_turns++ > 0 && part->left == NULL) {
        profile->launch_ns = fmin(profile->launch_ns > 0 ? profile->launch_ns : ASSUMED_LAUNCH_NS,
                                  0.9 * part->elapsed_ns);
        rate_add(&profile->rate, part->elapsed_ns - profile->launch_ns, count * turn->operations);
    }
    if (profile->n_run_turns++ > 0) {
        profile->recurring +=
            (fmin((double)moved_bytes / needed_bytes(round, side), 1) - profile->recurring) / 4;
    }
    profile->last_ns = part->elapsed_ns;
    profile->idle_ns = 0;
    turn->offloaded += part->slice.end - part->slice.first;
    for (guint i = 0; part->left != NULL && i < part->left->len; i++) {
        turn->offloaded -=
            g_array_index(part->left, BeSlice, i).end - g_array_index(part->left, BeSlice, i).first;
    }
}

static void measure_round(StepTurn *turn, const long long counts[MAX_SIDES], double host_ns,
                          double elapsed_ns)
{
    Measures *measures = &turn->measures;
    long long count = 0;

    for (size_t side = 0; side < MAX_SIDES; side++) {
        count += counts[side];
    }
    if (counts[HOST] == count) {
        rate_add(&measures->alone, host_ns, (double)count * turn->operations);
        measures->backoff_ns -= elapsed_ns;
    } else if (counts[HOST] > 0) {
        rate_add(&measures->together, elapsed_ns, (double)count * turn->operations);
        measures->n_shared_turns += measures->n_shared_turns < G_MAXINT;
    }
}

bool turn_run(StepTurn *turn, const long long counts[MAX_SIDES])
{
    g_auto(Round) round = { .call = turn->call,
                            .step = turn->step,
                            .workers = step_workers(counts) };
    size_t moved_bytes[MAX_SIDES] = { 0 };

    if (!round_plan(&round, turn->left, counts)) {
        return false;
    }
    for (size_t side = HOST + 1; side < MAX_SIDES; side++) {
        moved_bytes[side] = counts[side] > 0 ? round.parts[side].call->moved_bytes : 0;
    }
    int64_t start_ns = clock_ns();

    turn->has_failed |= !round_run(&round);
    measure_round(turn, counts, round.parts[HOST].elapsed_ns, clock_since_ns(start_ns));
    turn->left.first = turn->has_failed ? turn->left.end : round.parts[HOST].slice.end;
    if (counts[HOST] > 0) {
        rate_add(&turn->measures.host,
                 round.parts[HOST].elapsed_ns * (double)MIN(round.workers, counts[HOST]),
                 (double)counts[HOST] * turn->operations);
    }
    for (size_t side = HOST + 1; side < MAX_SIDES; side++) {
        turn->measures.devices[side - 1].idle_ns += round.parts[HOST].elapsed_ns;
        if (counts[side] > 0) {
            measure_device(turn, &round, side,
                           round.parts[side].call->moved_bytes - moved_bytes[side]);
        }
    }
    return true;
}

static void run_all_on(StepTurn *turn, size_t side)
{
    long long counts[MAX_SIDES] = { 0 };

    counts[side] = turn->iterations;
    turn_run(turn, counts);
}

/* Once a chunk has run, there is no leaving the rest to the host. */
static bool can_be_streamed(const StepTurn *turn, GError **error)
{
    for (const BeArray *array = turn->arrays; array < turn->arrays + turn->step->n_arrays;
         array++) {
        g_autoptr(Ranges) sure = footprint_sure(array, false, GRAIN_HULL);
        Footprint footprint;

        footprint_locate(array, &footprint);
        if (range_size(ranges_first_outside(sure, footprint.used)) > 0 &&
            !twin_probe(footprint.used, error)) {
            return false;
        }
    }
    return true;
}

/* Returns NULL, or why the caller has to run the loop. */
static char *stream(StepTurn *turn)
{
    Part part = { .step = turn->step, .call = turn->call, .slice = turn->left };

    call_use_program(turn->call, turn->step->region.program);
    if (turn->call->error != NULL || !part_fits(&part, &turn->call->error) ||
        !can_be_streamed(turn, &turn->call->error)) {
        g_autoptr(GError) cause = g_steal_pointer(&turn->call->error);

        return g_strdup(cause->message);
    }
    run_all_on(turn, HOST + 1);
    return NULL;
}

static void join_run(BeCall *call, StepProfile *profile)
{
    call->step_profiles =
        call->step_profiles != NULL
            ? call->step_profiles
            : g_ptr_array_new_with_free_func((GDestroyNotify)step_profile_end_run);
    if (!g_ptr_array_find(call->step_profiles, profile, NULL)) {
        g_ptr_array_add(call->step_profiles, profile);
    }
}

static void split(StepTurn *turn)
{
    StepProfile *profile = step_profile_of(turn->step);

    turn->measures = step_profile_read(profile);
    turn->measures.n_run_turns++;
    join_run(turn->call, profile);
    turn_divide(turn);
    step_profile_write(profile, &turn->measures);
    if (turn->step->balance != BE_ON_FIRST_DEVICE) {
        metered_share(turn->step->region.place, (double)turn->offloaded / (double)turn->iterations);
    }
}

/* The rounds keep no buffer in the host's memory, and do not expect one. */
static void return_shared(BeCall *call)
{
    if (call->runtime != NULL && call->runtime->shares_memory && call->buffers->len > 0) {
        resident_return_all(call);
    }
}

/* Returns NULL, or why the caller has to run the loop. */
static char *take_turn(StepTurn *turn)
{
    BeStep *step = turn->step;
    const char *overlap = step->is_apart ? overlap_find_unknown(step->n_arrays, turn->arrays)
                                         : overlap_find_for_device(step->n_arrays, turn->arrays);

    if (overlap != NULL && !(step->is_apart && step->run_on_host != NULL)) {
        return g_strdup(overlap);
    }
    if (overlap != NULL) {
        be_report(step->region.place, &step->region.has_reported, "this loop", overlap);
        be_host_anything(turn->call);
        run_all_on(turn, HOST);
        return NULL;
    }
    return_shared(turn->call);
    region_note_ends(turn->call, step->n_arrays, turn->arrays);
    resident_claim(turn->call, step->n_arrays, turn->arrays);
    if (step->run_on_host == NULL) {
        return stream(turn);
    }
    split(turn);
    return NULL;
}

static bool conclude(const StepTurn *turn, const char *reason)
{
    BeCall *call = turn->call;
    BeRegion *region = &turn->step->region;

    if (turn->has_failed && !call->is_quiet) {
        call_exit(call);
    }
    call->has_launched = reason == NULL;
    if (reason != NULL && call->is_quiet) {
        device_fail(&call->error, DEVICE_ERROR_FAILED, "%s", reason);
    } else if (reason != NULL) {
        be_host_anything(call);
        be_report(region->place, &region->has_reported, "this loop", reason);
    } else if (!turn->has_failed) {
        region_fetch(call, turn->step->n_arrays, turn->arrays);
    }
    if (call->is_one_region) {
        be_end(call);
    }
    return reason == NULL && !turn->has_failed;
}

int be_step(BeCall *call, BeStep *step, const char *obstacle, const void *context,
            long long iterations, double operations)
{
    KEEP_ERRNO;
    if (iterations <= 0 && obstacle == NULL) {
        return true;
    }
    BeSlice all = { context, 0, iterations };
    g_autofree BeArray *arrays = obstacle == NULL ? step_describe(step, all) : NULL;
    StepTurn turn = { .call = call != NULL ? call : be_begin(NULL),
                      .step = step,
                      .left = all,
                      .iterations = iterations,
                      .operations = fmax(operations / (double)MAX(iterations, 1), 1),
                      .arrays = arrays };

    turn.call->is_one_region = call == NULL;
    g_autofree char *reason = obstacle != NULL ? g_strdup(obstacle) : take_turn(&turn);

    return conclude(&turn, reason);
}

void be_refute(const BeStep *step, int line)
{
    const char *place = step->region.place;
    const char *colon = strrchr(place, ':');

    fprintf(stderr,
            "%.*s:%d: error: this annotation is false: the loop uses an element outside its range, "
            "or the range does not move one way\n",
            (int)(colon != NULL ? (size_t)(colon - place) : strlen(place)), place, line);
    exit(EXIT_FAILURE);
}
