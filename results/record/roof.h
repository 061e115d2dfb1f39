/* roof.h: the line that holds a place's measured limits: memory bandwidth and peak arithmetic. */
#pragma once

#include "results/record/results.h"

#define TYPE_ROOF "roof"

/* Each is NAN where it is not known. */
typedef struct {
    double bytes_per_s;
    double float_flops_per_s;
    double double_flops_per_s;
} Roof;

json_t *roof_to_json(Roof roof);

/* `measured` holds "on_host" and "on_device". The line names its place itself, as a run's does. */
json_t *roof_describe(const json_t *measured, const json_t *run);

/* Returns the last roof line for `origin`'s place, or NULL. */
const json_t *roof_find(const Results *results, const Origin *origin);

Roof roof_read(const json_t *line, bool on_device);
