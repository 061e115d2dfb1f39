/* sample.h: what one process measured. */
#pragma once

#include "harness/job/job.h"

typedef struct {
    GArray *times_ns; /* of double, a round each */
    double first_ns;
    double resized_ns; /* NAN unless it was asked for */
    double load_ns;
    Consumption consumption; /* the mean of the rounds, since its counters move in steps */
    Round typical;           /* the round nearest the median */
    Round fresh; /* the one on data that the variant had not seen; else the typical one */
} Sample;

/* The caller ends with sample_clear(). */
Sample sample_take(const Report *report);

/*
 * Whether the fresh round took much longer than the others, as if they had been replayed. The
 * reference took `harder` times as long on its data.
 */
bool sample_looks_replayed(const Report *report, double harder);

/* Drops all rounds but the fresh one. */
void sample_keep_fresh(Sample *sample);

void sample_clear(void *sample);
