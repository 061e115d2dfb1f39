/* dispatch.h: has a fresh worker process do one job, and finds out what became of it. */
#pragma once

#include "harness/plan.h"

typedef struct {
    Exchange *exchange; /* fill in its job; read its report once `status` is `ok` */
    int fd;
    int prelude_fd; /* if the job has a prelude */
    Status status;
    GString *reason;
    bool has_report; /* the worker completed it, whatever the status */
    double elapsed_ns;
} Dispatch;

/*
 * Prepares a job on `size` of the subject. `reference` is the build that holds the caller, and
 * `build` the one to call. The caller frees the result with dispatch_free().
 */
Dispatch *dispatch_new(JobKind kind, const Site *site, const Size *size, const Build *reference,
                       const Build *build);

/* Runs the job, on the memory file `data_fd`. Returns whether the status is `ok`. */
bool dispatch_run(Dispatch *dispatch, const Site *site, const Build *build, int data_fd);

void dispatch_free(Dispatch *dispatch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dispatch, dispatch_free)

/* Returns the environment that a build runs in. `empty_cache` is a folder for all caches, or NULL.
 */
GStrv dispatch_environment(const Site *site, const Build *build, const char *empty_cache);
