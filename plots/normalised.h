/* normalised.h: each cell's time as a multiple of the baseline's, in bars grouped by workload. */
#pragma once

#include "plots/gnuplot.h"
#include "results/grid.h"

/* Fails if `baseline` has no timing at all. The caller frees the result with figure_free(). */
Figure *plot_normalised(const Grid *grid, const char *baseline, GError **error);
