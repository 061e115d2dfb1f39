/* worker.h: the state of a worker process, which its jobs share. */
#pragma once

#include "harness/job/job.h"
#include "harness/worker/arena.h"

/* Calls `function` once for each of `count` lists of arguments; see harness/job/caller.h. */
typedef void (*Caller)(void *function, void **arguments, int count);
typedef void (*InitCaller)(void *function, void **arguments, unsigned data_set);
typedef void (*HookCaller)(void *function, void **arguments);

typedef struct {
    const Job *job;
    Report *report;
    int64_t start_ns;
    Data data;
    char *misses;
    Arena *arena;
    void *entry;
    Caller call;
    HookCaller call_hook;
    void *marshal_in; /* what a variant may export beside its entry; or NULL */
    void *marshal_out;
    /* NULL, unless the call is a captured one. They move its globals, and make its pointers real.
     */
    void (*restore)(void **arguments);
    void (*collect)(void **arguments);
} Worker;

/* Lets the variant finish what its first call has left to the background. Returns whether it has
 * new code, which has yet to have a first call. */
bool worker_warm_up(Worker *worker);

/* Each does one kind of job. It returns false after worker_fail(). */
bool job_reference(Worker *worker);
bool job_rerun(Worker *worker);
bool job_widened(Worker *worker);
bool job_measure(Worker *worker);

/* Puts the outcome into the report, and returns false. */
bool worker_fail(Worker *worker, Status status, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* Tells the harness what is going on, and restarts its timeout. */
void worker_enter(Worker *worker, Stage stage);

/* Returns the function of the variant that is called like its entry and then `suffix`, or NULL. */
void *worker_find_hook(const Worker *worker, const char *suffix);

/* Loads the shared object at `path`, and finds `name` in it. Returns NULL after worker_fail(). */
void *worker_load(Worker *worker, const char *path, const char *name);

/* Tells the caller of a captured call where the globals of what was built are. */
bool worker_bind_capture(Worker *worker);

/* Replaces the arena. `size` must outlive it. */
bool worker_make_arena(Worker *worker, const Size *size, int copies);

/* Calls the entry on the first `copies` of the arena, and returns the time that they took. */
int64_t worker_call(Worker *worker, int copies);

/* Likewise for a hook, which may be NULL. */
int64_t worker_call_hook(Worker *worker, void *hook, int copies);

/* Calls the reference once, within the task's limit. It cannot write to the data meanwhile. */
void worker_call_reference(Worker *worker);

/* Returns false, with a reason, if the call on `copy` wrote to a const array of data set `set`. */
bool worker_check_inputs(const Worker *worker, int copy, DataSet set, GString *reason);
