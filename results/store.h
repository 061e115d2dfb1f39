/* store.h: a results folder, written a line at a time and read whole. */
#pragma once

#include "results/record.h"

#define RESULTS_FILE "results.jsonl"

typedef struct Store Store;

/*
 * Makes `folder` if need be, and opens its file for appending. Fails while another process has it
 * open so. The caller ends with store_close().
 */
Store *store_open(const char *folder, GError **error);

/* Appends a whole line, or nothing. */
bool store_append(Store *store, const json_t *line, GError **error);

void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)

typedef struct {
    json_t *runs;     /* the "run" lines, in order */
    GPtrArray *cells; /* of Result, in order */
    char *warning;    /* NULL, unless the last line was cut off */
} Results;

/* The caller frees each result with results_free(). */
Results *results_new(void);
Results *results_load(const char *folder, GError **error);

void results_free(Results *results);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Results, results_free)
