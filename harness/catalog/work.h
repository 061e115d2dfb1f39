/* work.h: what the words of a command line, and the lines of its suites, ask to have measured. */
#pragma once

#include "harness/options/source_options.h"

typedef struct {
    GStrv files; /* one, unless it is a program */
    bool is_program;
    SourceOptions *source;
} Work;

/*
 * Returns the Works that `words` and the programs of `source` stand for, without repeats. A word is
 * a workload, a suite or `all`, or the path of a C file, of a workload's folder or of a suite file.
 * `source` may be NULL.
 */
GPtrArray *work_expand(char *const *words, const SourceOptions *source, GError **error);

/* Returns what results call it, unless another has that name. The caller frees it. */
char *work_name(const Work *work);
