/* The job that makes a case's inputs, and the answers that all variants are held to. */
#include "harness/caller.h"
#include "harness/worker/compare.h"
#include "harness/worker/fill.h"
#include "harness/worker/worker.h"

#include <string.h>

static bool run_init(Worker *worker, int set)
{
    const Job *job = worker->job;
    g_autoptr(GString) reason = g_string_new(NULL);
    InitCaller call = (InitCaller)worker_load(worker, job->caller, CALLER_INIT_FUNCTION);
    void *init = call != NULL ? worker_load(worker, job->init_object, job->init) : NULL;

    if (init == NULL) {
        return false;
    }
    worker_enter(worker, STAGE_INIT);
    call(init, arena_arguments(worker->arena, 0), (unsigned)set);
    worker_enter(worker, STAGE_PREPARING);
    return arena_check_fences(worker->arena, reason) ||
           worker_fail(worker, STATUS_WRONG, "in '%s', %s", job->init, reason->str);
}

/* The init function sees what came from a file, but cannot change it. */
static bool make_inputs(Worker *worker, int set)
{
    const Job *job = worker->job;
    void **arguments = arena_arguments(worker->arena, 0);

    arena_raise_fences(worker->arena, set);
    for (int i = 0; i < job->size.n_arguments; i++) {
        const Argument *argument = &job->size.arguments[i];

        if (argument->is_from_file) {
            memcpy(arguments[i], worker->data.parts[set][i][DATA_INPUT], argument->size_bytes);
        } else {
            fill_random(arguments[i], argument->count, argument, job->seed, (unsigned)set);
        }
    }
    if (*job->init_object != '\0' && !run_init(worker, set)) {
        return false;
    }
    for (int i = 0; i < job->size.n_arguments; i++) {
        const Argument *argument = &job->size.arguments[i];
        char *kept = worker->data.parts[set][i][DATA_INPUT];

        memcpy(argument->is_from_file ? arguments[i] : kept,
               argument->is_from_file ? kept : arguments[i], argument->size_bytes);
    }
    return true;
}

static bool make_answers(Worker *worker, int set)
{
    const Size *size = &worker->job->size;
    g_autoptr(GString) reason = g_string_new(NULL);

    worker->report->first_ns = (double)worker_call(worker, 1);
    if (!arena_check_fences(worker->arena, reason) ||
        !worker_check_inputs(worker, 0, set, reason)) {
        return worker_fail(worker, STATUS_WRONG, "%s", reason->str);
    }
    for (int i = 0; i < size->n_arguments; i++) {
        const Argument *argument = &size->arguments[i];
        char *answer = worker->data.parts[set][i][DATA_ANSWER];

        if (role_is_checked(argument->role)) {
            memcpy(answer, arena_arguments(worker->arena, 0)[i], argument->size_bytes);
            if (!compare_find_scales(argument, answer, worker->data.scales[set][i])) {
                worker->report->doubts.not_finite = i;
            }
        }
    }
    return true;
}

/* Whether a variant would pass on data set `set` by leaving `part` of `other_set` in its outputs.
 */
static bool would_pass(const Worker *worker, int set, int other_set, DataPart part)
{
    const Size *size = &worker->job->size;
    g_autoptr(GString) reason = g_string_new(NULL);
    Tally tally = { 0 };

    for (int i = 0; i < size->n_arguments; i++) {
        Expected expected = { .answer = worker->data.parts[set][i][DATA_ANSWER],
                              .scales = worker->data.scales[set][i] };

        if (role_is_checked(size->arguments[i].role) &&
            !compare_output(&size->arguments[i], worker->data.parts[other_set][i][part], &expected,
                            &tally, reason)) {
            return false;
        }
    }
    return true;
}

bool job_reference(Worker *worker)
{
    Doubts *doubts = &worker->report->doubts;

    doubts->not_finite = -1;
    if (!worker_make_arena(worker, &worker->job->size, 1)) {
        return false;
    }
    for (int set = 0; set < N_DATA_SETS; set++) {
        if (!make_inputs(worker, set) || !make_answers(worker, set)) {
            return false;
        }
    }
    doubts->same_answers = would_pass(worker, 1, 0, DATA_ANSWER);
    doubts->unchanged =
        would_pass(worker, 0, 0, DATA_INPUT) && would_pass(worker, 1, 1, DATA_INPUT);
    return true;
}
