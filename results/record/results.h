/* results.h: the lines of a results folder, in memory. */
#pragma once

#include "results/record/record.h"

#define RESULTS_FILE "results.jsonl"

/* A line that is neither a run nor a cell. */
typedef struct {
    json_t *line;
    const Origin *origin;
} Finding;

typedef struct {
    json_t *runs;        /* the "run" lines, in order */
    GPtrArray *origins;  /* one for cells before any run, then one for each */
    GPtrArray *cells;    /* of Result, in order */
    GPtrArray *findings; /* of Finding, in order */
    char *warning;       /* NULL, unless the last line was cut off */
} Results;

/* The caller frees each result with results_free(). */
Results *results_new(void);

/* Fails on a folder that holds no cell. */
Results *results_load(const char *folder, GError **error);

/* Does not, and appends each line to `lines` too, unless that is NULL. */
Results *results_read(const char *folder, json_t *lines, GError **error);

/* Adds a line of any type, as if it had been read. */
bool results_add(Results *results, json_t *line, GError **error);

/* Returns the baseline that the last run named, or else "serial". */
const char *results_baseline(const Results *results);

void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)

/* `purpose` is the subcommand that wrote a run's line. */
bool run_has_purpose(const json_t *run, const char *purpose);

/* Returns NULL if there is none. */
const json_t *results_last_run(const Results *results, const char *purpose);
