/* workload.h: a C file to be measured, and the files that stand beside it. */
#pragma once

#include "harness/options/options.h"

typedef struct {
    char *name; /* in results */
    char *word; /* what names it on a command line, from any folder */
    char *stem;
    Signature *signature;
} Workload;

/* `options` must outlive the result, which the caller frees with workload_free(). */
Workload *workload_load(const char *path, const SourceOptions *options, GError **error);

void workload_free(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

/* Whether the file's text has an OpenMP directive that is about more than vectors or declarations.
 */
bool workload_has_openmp(const char *path);

/* Returns `path` with `suffix` in place of its ".c". The caller frees the result with g_free(). */
char *workload_companion(const char *path, const char *suffix);
