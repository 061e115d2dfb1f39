/* unmeasured.h: the cells that an interrupt left without a result. */
#pragma once

#include "results/record/results.h"

/* Returns the line that says so of one cell. It borrows its arguments. */
json_t *unmeasured_describe(const char *workload, json_t *size, const char *variant);

/* Returns the names of those that have not been measured since, each once. */
GPtrArray *unmeasured_names(const Results *results);
