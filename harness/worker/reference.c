/* The jobs that make a case's inputs and answers, and that compute the answers again. */
#include "harness/job/caller.h"
#include "harness/job/compare.h"
#include "harness/job/fill.h"
#include "harness/worker/worker.h"

#include <float.h>
#include <string.h>
#include <sys/mman.h>

/* How far CHANGE_DISTURB moves an input. */
#define ULPS 4

/* Streams of random numbers: one for each standing set, one for each set of fences, and these. */
#define MIXED_STREAM (2 * N_STANDING_SETS)
#define FRESH_STREAM(number) (MIXED_STREAM + (number))

static bool run_init(Worker *worker, DataSet set)
{
    const Job *job = worker->job;
    g_autoptr(GString) reason = g_string_new(NULL);
    InitCaller call = (InitCaller)worker_load(worker, job->caller, CALLER_INIT_FUNCTION);
    void *init = call != NULL ? worker_load(worker, job->init_object, job->init) : NULL;

    if (init == NULL) {
        return false;
    }
    worker_enter(worker, STAGE_INIT);
    call(init, arena_arguments(worker->arena, 0), MIN(set, SET_SECOND));
    worker_enter(worker, STAGE_PREPARING);
    return arena_check_fences(worker->arena, reason) ||
           worker_fail(worker, STATUS_WRONG, "in '%s', %s", job->init, reason->str);
}

static void draw(char *memory, const Job *job, int index, DataSet set)
{
    const Argument *argument = &job->size.arguments[index];
    const Task *task = &job->task;
    unsigned stream = set == SET_MIXED   ? MIXED_STREAM
                      : set != SET_FRESH ? set
                      : task->is_partial ? SET_SECOND
                                         : FRESH_STREAM(task->number);

    fill_random(memory, argument->count, argument, job->seed, stream);
    if (set == SET_MIXED) {
        fill_traits(memory, argument, job->seed, task->traits[index]);
    } else if (set == SET_FRESH && task->is_partial) {
        fill_part(memory, argument, job->seed, FRESH_STREAM(task->number));
    }
}

static void vary_captured(const Worker *worker)
{
    const Size *size = &worker->job->size;

    for (int i = 0; i < size->n_arguments; i++) {
        char *varied = memcpy(worker->data.inputs[SET_MIXED][i], worker->data.inputs[SET_FIRST][i],
                              size->arguments[i].size_bytes);

        if (size->arguments[i].rank > 0) {
            fill_vary(varied, &size->arguments[i], worker->job->seed,
                      worker->job->task.moves_whole_numbers);
        }
    }
}

/* The init function sees what came from a file, but cannot change it. */
static bool make_inputs(Worker *worker, DataSet set)
{
    const Job *job = worker->job;
    void **arguments = arena_arguments(worker->arena, 0);

    if (job->size.is_captured && set == SET_MIXED) {
        vary_captured(worker);
    }
    arena_raise_fences(worker->arena, (int)(set % N_STANDING_SETS));
    for (int i = 0; i < job->size.n_arguments; i++) {
        const Argument *argument = &job->size.arguments[i];

        if (argument->is_from_file) {
            memcpy(arguments[i], worker->data.inputs[set][i], argument->size_bytes);
        } else {
            draw(arguments[i], job, i, set);
        }
    }
    if (*job->init_object != '\0' && !run_init(worker, set)) {
        return false;
    }
    for (int i = 0; i < job->size.n_arguments; i++) {
        const Argument *argument = &job->size.arguments[i];
        char *kept = worker->data.inputs[set][i];

        memcpy(argument->is_from_file ? arguments[i] : kept,
               argument->is_from_file ? kept : arguments[i], argument->size_bytes);
    }
    return true;
}

static void keep_answers(const Worker *worker, char *const *answers)
{
    const Size *size = &worker->job->size;

    for (int i = 0; i < size->n_arguments; i++) {
        if (role_is_checked(size->arguments[i].role)) {
            memcpy(answers[i], arena_arguments(worker->arena, 0)[i], size->arguments[i].size_bytes);
        }
    }
}

/* A captured call has one standing set, so its second answers must be its first. */
static bool check_repeats(Worker *worker)
{
    const Size *size = &worker->job->size;

    for (int i = 0; i < size->n_arguments; i++) {
        if (role_is_checked(size->arguments[i].role) &&
            !compare_are_near(&size->arguments[i], arena_arguments(worker->arena, 0)[i],
                              worker->data.answers[SET_FIRST][i])) {
            return worker_fail(worker, STATUS_ERROR,
                               "two calls on the same data leave '%s' different, so it depends on "
                               "something that is not captured, such as rand() or the time",
                               size->arguments[i].name);
        }
    }
    return true;
}

static bool make_set(Worker *worker, DataSet set)
{
    g_autoptr(GString) reason = g_string_new(NULL);

    if (!make_inputs(worker, set)) {
        return false;
    }
    worker_call_reference(worker);
    if (!arena_check_fences(worker->arena, reason) ||
        !worker_check_inputs(worker, 0, set, reason)) {
        return worker_fail(worker, STATUS_WRONG, "%s", reason->str);
    }
    if (set == SET_SECOND && worker->job->size.is_captured) {
        return check_repeats(worker);
    }
    keep_answers(worker, worker->data.answers[set]);
    return true;
}

bool job_reference(Worker *worker)
{
    DataSet set = worker->job->task.set;

    return worker_make_arena(worker, &worker->job->size, 1) && make_set(worker, set) &&
           (set != SET_FIRST || make_set(worker, SET_SECOND));
}

static void change_inputs(const Worker *worker)
{
    const Job *job = worker->job;
    const Task *task = &job->task;
    void **arguments = arena_arguments(worker->arena, 0);
    uint64_t seed = fill_mix(job->seed, task->number);

    for (int i = 0; i < job->size.n_arguments; i++) {
        const Argument *argument = &job->size.arguments[i];

        if (task->change == CHANGE_SHIFT) {
            fill_disturb(arguments[i], argument, seed, SHIFT, SHIFT);
        } else if (task->change == CHANGE_DISTURB) {
            fill_disturb(arguments[i], argument, seed, ULPS * FLT_EPSILON, ULPS * DBL_EPSILON);
        } else if (task->change == CHANGE_REPLACE && i == (int)task->number) {
            memcpy(arguments[i], worker->data.inputs[SET_SECOND][i], argument->size_bytes);
        } else if (task->change == CHANGE_WITHHOLD && i == (int)task->number) {
            arguments[i] = mmap(NULL, argument->size_bytes, PROT_NONE,
                                MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        }
    }
}

bool job_rerun(Worker *worker)
{
    const Task *task = &worker->job->task;

    if (!worker_make_arena(worker, &worker->job->size, 1)) {
        return false;
    }
    arena_raise_fences(worker->arena, (int)((task->set + 1) % N_STANDING_SETS));
    arena_restore(worker->arena, 0, &worker->data, task->set);
    change_inputs(worker);
    worker_call_reference(worker);
    if (task->change != CHANGE_WITHHOLD) {
        keep_answers(worker, worker->data.rerun);
    }
    return true;
}
