/* workload.h: a function or a program to be measured, and the files that stand beside it. */
#pragma once

#include "harness/catalog/work.h"
#include "signature/size.h"

typedef struct {
    char *name;  /* in results */
    char *words; /* what names it to a shell, from any folder */
    char *stem;
    SourceOptions *source;
    GStrv files;           /* of a program; else NULL */
    GStrv all_files;       /* those, and then its extra sources */
    bool has_placeholders; /* so each size makes another workload of it */
    Signature *signature;  /* of a captured call, it has only the placeholders */
    char *caller;          /* the text of CALLER_FILE, or NULL */
} Workload;

/* The caller frees the result with workload_free(). */
Workload *workload_load(const Work *work, GError **error);

/* Returns the workload that it is at one size, which has no placeholders. */
Workload *workload_at(const Workload *workload, const Size *size);

void workload_free(Workload *workload);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workload, workload_free)

/* Whether it is a program, or a call that is captured from one. */
static inline bool workload_has_main(const Workload *workload)
{
    return workload->files != NULL || workload->source->captures;
}

/* Returns the value of a --tolerance for one with a main(), or -1 if it is none. */
double workload_tolerance(const Workload *workload, const Note *note, GError **error);

/* Fails, saying why, unless the note is about something that it has. */
bool workload_check_note(const Workload *workload, const Note *note, GError **error);

/* Whether the file's text has an OpenMP directive that is about more than vectors or declarations.
 */
bool workload_has_openmp(const char *path);

/* Returns `path` with `suffix` in place of its ".c". The caller frees the result with g_free(). */
char *workload_companion(const char *path, const char *suffix);
