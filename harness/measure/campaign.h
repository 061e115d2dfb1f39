/* campaign.h: a plan being measured into a results folder. */
#pragma once

#include "harness/base/progress.h"
#include "harness/measure/cell.h"
#include "results/grid/grid.h"
#include "results/record/store.h"

typedef struct {
    Plan *plan;
    char *folder;
    Store *store;
    Results *results;     /* the lines of this campaign, and of those that it resumes */
    const char *place;    /* that of the current run */
    GHashTable *cells;    /* what campaign_find() finds */
    GHashTable *warnings; /* those that have been given */
    GRand *random;
    Progress progress;
} Campaign;

/* Takes the folder that the options name, or a new one. The caller ends with campaign_close(). */
Campaign *campaign_open(Plan *plan, GError **error);

/* Moves the plan to one of its setups, writes the run's line, and builds the variants. */
bool campaign_enter(Campaign *campaign, guint setup, GError **error);

/* Each appends to both the folder and the results. */
bool campaign_record(Campaign *campaign, json_t *line, GError **error);
bool campaign_record_cell(Campaign *campaign, const Cell *cell, GError **error);

/* Returns what has been recorded. The caller frees it with grid_free(). */
Grid *campaign_grid(const Campaign *campaign);

/* Returns the cell, if it has been recorded under the current setup. */
const Result *campaign_find(const Campaign *campaign, const Case *measured, guint variant);

/* Computes a case's answers, and gives its warnings. The caller frees the result. */
Reference *campaign_reference(Campaign *campaign, const Case *measured);

/*
 * Measures those of a case's cells that are not recorded yet, and that `skips`, unless NULL, does
 * not flag. After an interrupt it records the rest as not measured, and only a failure to
 * write is an error.
 */
bool campaign_measure(Campaign *campaign, const Case *measured, const bool *skips, GError **error);

void campaign_close(Campaign *campaign);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Campaign, campaign_close)
