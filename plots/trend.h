/* trend.h: each cell's time over commits, with its change points. */
#pragma once

#include "plots/look.h"
#include "results/history.h"

/* Returns the pages. */
GPtrArray *draw_trend(const History *history, const Look *look);
