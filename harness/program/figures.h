/* figures.h: a printed line, as its numbers and the text between them. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *start;
    int length;
    double value;
    double unit;  /* what its last digit stands for */
    int n_digits; /* the significant ones */
    bool is_real; /* it has a point or an exponent, or is not finite */
} Figure;

typedef struct {
    GString *text;   /* with a mark for each number and the blanks that pad it */
    GArray *figures; /* which point into the line */
} Figures;

/* The caller ends with figures_clear(). */
Figures figures_read(const char *line);

static inline const Figure *figures_at(const Figures *figures, guint index)
{
    return &g_array_index(figures->figures, Figure, index);
}

/* Never NaN; and never 0 for integers whose digits differ. */
double figure_distance(const Figure *figure, const Figure *other);

void figures_clear(Figures *figures);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Figures, figures_clear)
