/* review.h: decides whether rounding explains the misses of a process. */
#pragma once

#include "harness/check/reference.h"

typedef struct {
    bool is_wrong;
    bool is_excused; /* a value is beyond the tolerance, and rounding explains it */
    bool is_weak;    /* it would explain a wrong one as well */
    double max_error;
    GString *reason; /* why it is wrong, or else excused */
} Review;

/* Reruns the reference as often as it takes. `misses` is as in misses.h. */
Review review_misses(Reference *reference, char *misses);

/* Returns what a reason should add about a call on that data set, which may be "". */
const char *review_describe_set(const Size *size, DataSet set);

void review_clear(Review *review);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Review, review_clear)
