/*
 * sensitivity.h: how far rounding may move each value of one answer, as reruns of the reference
 * show it, and the verdict on a value that follows. docs/checking.md states the rule.
 */
#pragma once

#include "harness/job/compare.h"

typedef enum {
    EVIDENCE_SHIFTED,   /* the inputs were moved by SHIFT: how large the value's terms are */
    EVIDENCE_ROUNDED,   /* the same inputs were rounded in another way */
    EVIDENCE_WIDENED,   /* so too, but more exactly */
    EVIDENCE_DISTURBED, /* the inputs were moved by a few ulps */
    N_EVIDENCES,
} Evidence;

typedef struct {
    const Argument *argument;
    const char *answer;
    char *farthest[N_EVIDENCES]; /* from the answer, at each place; NULL before any rerun */
    double rms[ELEMENT_MAX_FIELDS];
    double reference_error[ELEMENT_MAX_FIELDS]; /* its largest, against the widened answer */
    bool is_lenient;     /* the data is of the harness's choosing, so doubt favours the variant */
    bool feels_rounding; /* rounding alone moves some value by a good part of the tolerance */
    size_t n_strays;     /* values of honest reruns that the rule would have refused */
} Sensitivity;

/* From the best to the worst. */
typedef enum {
    STANDING_RIGHT,
    STANDING_NEAR_WIDENED, /* excused: the reference is about as far from the widened answer */
    STANDING_SENSITIVE,    /* excused: rounding moves the reference as far */
    STANDING_UNEXPLAINED,  /* so far */
    STANDING_HOPELESS,     /* no further rerun could explain it */
} Standing;

/* It borrows both. The caller frees the result with sensitivity_free(). */
Sensitivity *sensitivity_new(const Argument *argument, const char *answer);

void sensitivity_free(Sensitivity *sensitivity);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sensitivity, sensitivity_free)

/* Takes in the output of a rerun. */
void sensitivity_add(Sensitivity *sensitivity, Evidence evidence, const char *values);

/* Tries the rule on a rerun that it has not taken in yet, and adds to `n_strays`. */
void sensitivity_count_strays(Sensitivity *sensitivity, const char *values);

/* Whether the same inputs, however they were rounded, gave a value within the tolerance. */
bool sensitivity_is_firm(const Sensitivity *sensitivity, Place place);

/* Sets `error` to the distance from the answer, over the size of the value or of its terms. */
Standing sensitivity_judge(const Sensitivity *sensitivity, Place place, const char *got,
                           double *error);
