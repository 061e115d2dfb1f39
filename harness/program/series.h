/* series.h: what a worker's process is to a function: a first run, warm-ups and timed rounds, each
 * a process. */
#pragma once

#include "harness/dispatch/dispatch.h"
#include "harness/program/expected.h"

/* Does the dispatch's job with a program, and fills in its report. Returns whether the status is
 * `ok`. */
bool series_run(Dispatch *dispatch, const Site *site, const Build *build, Expected *expected);

/* Returns the median time of a program that does nothing, or NAN. */
double series_time_empty_program(const Site *site);
