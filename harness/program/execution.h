/* execution.h: one run of a program, in a folder of its own. */
#pragma once

#include "harness/build/build.h"
#include "harness/program/meter_log.h"

/* A run's outputs are these, and then each --result. */
enum { OUTPUT_STDOUT, OUTPUT_STDERR, N_STREAMS };

#define MAX_OUTPUT_BYTES ((size_t)256 << 20)

typedef struct {
    Status status;   /* `ok` if it exited, with whatever status */
    GString *reason; /* why not */
    int code;
    double elapsed_ns;
    GPtrArray *outputs; /* of GBytes; NULL for a file that it did not write */
    char *unchecked; /* a file that it has left in its folder, and that is no --result; or NULL */
    Metered metered;
    Consumption consumption;
} Execution;

typedef struct {
    const Site *site;
    const Build *build; /* ../STEM leads to its object, from where it runs */
    char *const *environment;
    bool fixes_addresses; /* as in a Launch */
    const char *meter;    /* NULL to run unmetered */
    double expected_ns;   /* 0 if that is not known */
} Start;

/* Nothing of it outlives the call. The caller frees the result with execution_free(). */
Execution *execution_new(const Start *start);

/* Returns a digest of the command line, and of the files that a run is given. The caller frees it.
 */
char *execution_fingerprint(const SourceOptions *source);

/* Returns the last lines that it printed. The caller frees them with g_free(). */
char *execution_last_words(const Execution *run, guint output);

void execution_free(Execution *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Execution, execution_free)
