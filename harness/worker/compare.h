/* compare.h: the rule by which a call is right or wrong. docs/measuring.md states it. */
#pragma once

#include "harness/worker/data.h"

/* What one argument should hold. */
typedef struct {
    const char *answer;
    const char *widened; /* NULL unless a miss may be excused */
    const Scale *scales; /* one for each field */
} Expected;

/* Accumulates over arguments and calls. */
typedef struct {
    size_t compared;  /* values */
    double max_error; /* |got - ref| / (|ref| + rms) */
    bool excused;
    bool is_float_miss; /* the last failure was a finite `float` out of tolerance */
} Tally;

/* Returns false, with the place and both values in `reason`, if a value of `got` is wrong. */
bool compare_output(const Argument *argument, const char *got, const Expected *expected,
                    Tally *tally, GString *reason);

/* Returns false, likewise, if any bit of a const array has changed. */
bool compare_input(const Argument *argument, const char *got, const char *input, GString *reason);

/* Sets each field's `rms`, over its finite values. Returns whether all values are finite. */
bool compare_find_scales(const Argument *argument, const char *answer, Scale *scales);

/* Sets each field's `reference_error`. */
void compare_find_reference_errors(const Argument *argument, const char *answer,
                                   const char *widened, Scale *scales);
