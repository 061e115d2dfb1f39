/* dispatch.h: has a fresh worker process do one job, and finds out what became of it. */
#pragma once

#include "harness/build/build.h"

typedef struct {
    Exchange *exchange; /* fill in its job; read its report once `status` is `ok` */
    size_t size_bytes;
    int fd;
    int prelude_fd; /* if the job has a prelude */
    Status status;
    GString *reason;
    json_t *warnings; /* that the worker printed */
    bool has_report;  /* the worker completed it, whatever the status */
    bool is_sanitizer_finding;
    double elapsed_ns;
} Dispatch;

/*
 * Prepares a job on `size` of the subject, after a call at the size `prelude` unless that is NULL.
 * `reference` is the build that holds the caller, and `build` the one to call. The caller frees
 * the result with dispatch_free().
 */
Dispatch *dispatch_new(JobKind kind, const Site *site, const Size *size, const Size *prelude,
                       const Build *reference, const Build *build);

/* Runs the job, on the memory file `data_fd`. Returns whether the status is `ok`. */
bool dispatch_run(Dispatch *dispatch, const Site *site, const Build *build, int data_fd);

void dispatch_free(Dispatch *dispatch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Dispatch, dispatch_free)

/* Returns the environment that a build runs in. `empty_cache` is a folder for all caches, or NULL.
 */
GStrv dispatch_environment(const Site *site, const Build *build, const char *empty_cache);

/* Describes what in that environment was set for the build, or steers drivers and run times. */
json_t *dispatch_describe_environment(const Site *site, const Build *build);
