/* history.h: the same cells over many commits. */
#pragma once

#include "results/base/columns.h"
#include "results/grid/grid.h"
#include "results/stats/changes.h"
#include "results/stats/ratio.h"

/* One cell on one kind of machine. CI's machines come and go, so the host's name is no part of it.
 */
typedef struct {
    const Result *example;
    char *setting;        /* the size, the processor and the conditions */
    const Result **cells; /* by stage; NULL where it was not measured */
    Ratio *values;        /* by stage: the time in ns, or over the baseline's, with its interval */
    GArray *changes;
} Track;

typedef struct {
    GPtrArray *stages; /* their labels, oldest first */
    GPtrArray *tracks;
    const char *baseline; /* or NULL */
} History;

/*
 * A stage is what one folder holds of one commit. `grids` come from `folders`, and must outlive the
 * result, which the caller frees with history_free().
 */
History *history_new(const GPtrArray *grids, char *const *folders, const char *baseline);

void history_free(History *history);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(History, history_free)

/* A row for each change point. */
Columns *history_table(const History *history);
