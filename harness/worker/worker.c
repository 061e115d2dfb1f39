/* What all of a worker's jobs do: load code, call it, and tell the harness how it goes. */
#include "harness/worker/worker.h"

#include "devices/base/clock.h"
#include "devices/base/protocol.h"
#include "harness/job/caller.h"
#include "harness/job/compare.h"

#include <dlfcn.h>
#include <fenv.h>
#include <sys/time.h>

bool worker_fail(Worker *worker, Status status, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_vsnprintf(worker->report->reason, sizeof worker->report->reason, format, args);
    va_end(args);
    worker->report->status = status;
    return false;
}

void worker_enter(Worker *worker, Stage stage)
{
    worker->report->stage_start_ns = clock_ns();
    worker->report->stage = stage;
}

void *worker_load(Worker *worker, const char *path, const char *name)
{
    worker_enter(worker, STAGE_LOADING);
    void *object = dlopen(path, RTLD_NOW);
    if (object == NULL) {
        /* A `main` beside the entry may call functions that are nowhere, and never be run. */
        object = dlopen(path, RTLD_LAZY);
    }
    worker_enter(worker, STAGE_PREPARING);
    if (object == NULL) {
        worker_fail(worker, STATUS_ERROR, "cannot load what was built: %s", dlerror());
        return NULL;
    }
    void *symbol = dlsym(object, name);
    if (symbol == NULL) {
        worker_fail(worker, STATUS_ERROR, "what was built does not export '%s'", name);
    }
    return symbol;
}

void *worker_find_hook(const Worker *worker, const char *suffix)
{
    g_autofree char *name = g_strconcat(worker->job->entry, suffix, NULL);

    return dlsym(dlopen(worker->job->object, RTLD_LAZY | RTLD_NOLOAD), name);
}

bool worker_warm_up(Worker *worker)
{
    int (*warm_up)(void) =
        (int (*)(void))dlsym(dlopen(worker->job->object, RTLD_LAZY | RTLD_NOLOAD), WARM_UP_HOOK);

    worker_enter(worker, STAGE_LOADING);
    bool has_changed = warm_up != NULL && warm_up() != 0;

    worker_enter(worker, STAGE_PREPARING);
    return has_changed;
}

bool worker_bind_capture(Worker *worker)
{
    const Job *job = worker->job;
    int (*bind)(void *list) =
        (int (*)(void *))worker_load(worker, job->caller, CALLER_BIND_FUNCTION);

    worker->restore = (void (*)(void **))worker_load(worker, job->caller, CALLER_RESTORE_FUNCTION);
    worker->collect = (void (*)(void **))worker_load(worker, job->caller, CALLER_COLLECT_FUNCTION);
    return bind != NULL &&
           (bind(dlsym(dlopen(job->object, RTLD_LAZY | RTLD_NOLOAD), ADDRESSES_FUNCTION)) ||
            worker_fail(worker, STATUS_UNSUPPORTED,
                        "it is not built from the source that has the call's globals"));
}

bool worker_make_arena(Worker *worker, const Size *size, int copies)
{
    g_clear_pointer(&worker->arena, arena_free);
    worker->arena = arena_new(size, copies, worker->job->seed);
    return worker->arena != NULL ||
           worker_fail(worker, STATUS_ERROR, "there is no memory for %zu bytes of arrays",
                       size->total_bytes);
}

int64_t worker_call(Worker *worker, int copies)
{
    void **arguments = arena_arguments(worker->arena, 0);

    if (worker->restore != NULL) {
        worker->restore(arguments);
    }
    worker->report->calls += copies;
    worker_enter(worker, STAGE_CALLING);
    int64_t start_ns = clock_ns();
    worker->call(worker->entry, arguments, copies);
    int64_t elapsed_ns = clock_ns() - start_ns;
    worker_enter(worker, STAGE_PREPARING);
    if (worker->collect != NULL) {
        worker->collect(arguments);
    }
    return elapsed_ns;
}

int64_t worker_call_hook(Worker *worker, void *hook, int copies)
{
    if (hook == NULL) {
        return 0;
    }
    worker_enter(worker, STAGE_CALLING);
    int64_t start_ns = clock_ns();
    for (int copy = 0; copy < copies; copy++) {
        worker->call_hook(hook, arena_arguments(worker->arena, copy));
    }
    int64_t elapsed_ns = clock_ns() - start_ns;
    worker_enter(worker, STAGE_PREPARING);
    return elapsed_ns;
}

/* The timer's signal ends the process. It counts CPU time, so other work cannot set it off. */
static void limit_cpu_time(double limit_ns)
{
    time_t limit_us = (time_t)(limit_ns / 1000);

    setitimer(ITIMER_VIRTUAL,
              &(struct itimerval){ .it_value = { limit_us / 1000000, limit_us % 1000000 } }, NULL);
}

/* A program that imports this function reads its flags, so a faithful variant would not offload. */
static int raised_exceptions(void)
{
    return ((int (*)(int))dlsym(RTLD_DEFAULT, "fetestexcept"))(FE_ALL_EXCEPT);
}

void worker_call_reference(Worker *worker)
{
    const Task *task = &worker->job->task;

    data_protect(&worker->data, false);
    limit_cpu_time(task->cpu_limit_ns);
    feclearexcept(FE_ALL_EXCEPT);
    fesetround(task->change == CHANGE_ROUND_UP     ? FE_UPWARD
               : task->change == CHANGE_ROUND_DOWN ? FE_DOWNWARD
                                                   : FE_TONEAREST);
    int64_t elapsed_ns = worker_call(worker, 1);
    worker->report->exceptions |= raised_exceptions();
    fesetround(FE_TONEAREST);
    limit_cpu_time(0);
    data_protect(&worker->data, true);
    worker->report->first_ns = (double)elapsed_ns;
}

bool worker_check_inputs(const Worker *worker, int copy, DataSet set, GString *reason)
{
    const Size *size = &worker->job->size;

    for (int i = 0; i < size->n_arguments; i++) {
        if (size->arguments[i].role == ROLE_INPUT &&
            !compare_input(&size->arguments[i], arena_arguments(worker->arena, copy)[i],
                           worker->data.inputs[set][i], reason)) {
            return false;
        }
    }
    return true;
}
