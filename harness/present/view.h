/* view.h: a results folder as `plot`, `report`, `compare`, `export` and `history` open it. */
#pragma once

#include "harness/options/invocation.h"
#include "plots/chart/look.h"
#include "results/grid/grid.h"

/* Which cells to show, and how to name them. */
typedef struct {
    char *baseline;
    GStrv variant_texts;
    GStrv workload_texts;
    GStrv label_texts;
} ViewOptions;

typedef enum { VIEW_SELECTION = 1, VIEW_BASELINE = 2, VIEW_LABELS = 4 } ViewFlags;

/* Adds the flags that `which` names. */
void view_options_register(ViewOptions *options, ViewFlags which, Invocation *invocation);

void view_options_clear(ViewOptions *options);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ViewOptions, view_options_clear)

typedef struct {
    Results *results;
    GPtrArray *variants; /* NULL for all */
    GPtrArray *workloads;
    Grid *grid;
    Look look;
} View;

typedef enum {
    OPEN_ALONE,     /* the folder must have every name that the flags give */
    OPEN_BESIDE,    /* another folder may have them instead */
    OPEN_IN_SERIES, /* likewise, and a cell that was measured again is no cause for a warning */
} Opening;

/* Prints the folder's warnings. The caller ends with view_free(). */
View *view_open(const char *folder, const ViewOptions *options, Opening opening, GError **error);

void view_free(View *view);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(View, view_free)
