/* drawing.h: where `plot` and `history` put figures, in what format, and how wide. */
#pragma once

#include "harness/options/invocation.h"
#include "plots/chart/look.h"

typedef struct {
    char *format;
    char *width;
    char *output;

    /* Derived by drawing_resolve(). */
    double width_pt;
    char *stem;      /* if -o names a file rather than a folder, that without its suffix */
    GError *trouble; /* with gnuplot; the data and scripts are written all the same */
} Drawing;

void drawing_register(Drawing *drawing, Invocation *invocation);
bool drawing_resolve(Drawing *drawing, GError **error);

/* Writes the pages as -o says, or else as `name` in `folder`, and prints each picture's path. */
bool drawing_write(Drawing *drawing, const GPtrArray *pages, const char *folder, const char *name,
                   GError **error);

/* Fails if gnuplot did. */
bool drawing_finish(Drawing *drawing, GError **error);

void drawing_clear(Drawing *drawing);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drawing, drawing_clear)
