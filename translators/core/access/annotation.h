/* annotation.h: what a user says of how a loop uses an array, where that cannot be derived. */
#pragma once

#include "translators/core/access/access.h"

#define UNSAID G_MININT

/* Each of the terms is UNSAID, or has a count of 0, if it is left open. */
typedef struct {
    unsigned line;
    guint param; /* the array */
    int pattern;
    int reads;
    int writes;
    int frequency;
    int border;
    int n_strides;
    int64_t strides[IR_MAX_RANK];
    int n_reaches;
    int64_t reaches[IR_MAX_RANK];

    /* An iteration's first subscripts lie from one up to the other. Both are i64, or both NULL. */
    const Expr *range[2];
} Annotation;

/*
 * Fails if the analysis has proved otherwise. Else it adds the terms to `access`, and gives the
 * annotation the range that they imply, unless it has one or needs none. `loop` is the parallel
 * one.
 */
bool annotation_reconcile(Module *module, const Stmt *loop, Annotation *annotation,
                          ArrayAccess *access, GError **error);

/* Whether any of these, which may be NULL, has a range. */
bool annotations_have_range(const GPtrArray *annotations);

/*
 * Makes the loop of `copy` keep to the ranges. What would leave one is skipped, and raises
 * `verdict[0]` to `code`, or to the annotation's line if that is 0. The annotations are of
 * `original`, which has the same first parameters and counter.
 */
void annotations_enforce(Module *copy, const Function *original, const GPtrArray *annotations,
                         Var *verdict, int code);

/* Narrows the footprints of that loop to the ranges. Their ends may read arrays. */
void annotations_narrow(Module *copy, const Function *original, const GPtrArray *annotations,
                        const GPtrArray *footprints);
