/* replay.h: runs many gates on the pairs that one recorded, to count how they end. */
#pragma once

#include "results/gate/verdict.h"
#include "results/record/results.h"

typedef struct {
    GArray *cells;
    double check_ns; /* before the first pair */
    guint n_pairs;
} Pool;

/* Reads the last gate of `results`, which must outlive the pool. The caller ends with pool_free().
 */
Pool *pool_new(const Results *results, GError **error);

void pool_free(Pool *pool);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pool, pool_free)

typedef struct {
    guint counts[N_GATE_VERDICTS];
    double median_ns;
    double longest_ns;
} Replays;

/* In each gate, the ratios of one cell, drawn at random, are multiplied by `slowdown`. */
Replays pool_replay(const Pool *pool, Terms terms, double slowdown, guint n_gates, guint32 seed);
