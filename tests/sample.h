/* sample.h: made-up results with known values, for the tests of what reads them. */
#pragma once

#include "results/record/results.h"

/* Returns a run's line for the machine `host`. */
json_t *sample_run(const char *host, int threads);

/*
 * Returns an `ok` cell whose six processes lie within 2.5% of `median_ns`, and whose first call
 * takes a millisecond longer. Any variant but `serial` and `threads` uses the device.
 */
Result *sample_cell(const char *workload, const char *variant, int64_t n, double median_ns);

/* Turns a cell into one with that status, and returns it. */
Result *sample_fail(Result *cell, Status status);

/* Each appends to the results of a folder in the scratch folder, and frees its argument. */
void sample_write(const char *folder, json_t *line);
void sample_write_cell(const char *folder, Result *cell);
