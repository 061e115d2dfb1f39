/* replica.h: a paper being reproduced in a folder. */
#pragma once

#include "harness/options/invocation.h"
#include "harness/paper/paper.h"
#include "harness/present/drawing.h"

typedef struct {
    const Paper *paper;
    const char *folder;
    bool is_quick;
    char *const *flags; /* for every experiment */
    Drawing *drawing;
    GHashTable *failures; /* by Experiment, why it could not be run */
    ExitStatus (*run_command)(char **argv, GError **error);
} Replica;

/* experiments.c: the caller frees the result with g_free(). */
char *replica_results_folder(const Replica *replica, const Experiment *experiment);

/* Measures what the folder lacks. One that cannot be run costs only its own figures. */
ExitStatus replica_measure(Replica *replica);

/* exhibits.c: writes the figures, their tables and the report. What is missing is said there. */
ExitStatus replica_write(const Replica *replica, GError **error);

/* accesses.c: returns what `explain` derives for the arrays of some workloads. */
Columns *accesses_tabulate(const char *workloads, GError **error);
