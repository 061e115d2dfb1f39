/* trend.h: each cell's time over commits, with its change points. */
#pragma once

#include "plots/chart/look.h"
#include "results/grid/history.h"

/* Returns the pages. */
GPtrArray *draw_trend(const History *history, const Look *look);
