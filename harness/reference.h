/* reference.h: one case's inputs and answers, computed once for all its variants. */
#pragma once

#include "harness/plan.h"

typedef struct Reference {
    const Plan *plan;
    const Subject *subject;
    const Size *size;
    int fd; /* the memory file; see worker/data.h */
    Status status;
    char *reason;
    GPtrArray *warnings; /* why the check may prove little, and what to do */
    double call_ns;
    Size *prelude_size; /* these two are made by reference_prelude() */
    struct Reference *prelude;
    enum { WIDENED_UNTRIED, WIDENED_PRESENT, WIDENED_FAILED } widened;
} Reference;

/* The caller looks at the status, and frees the result with reference_free(). */
Reference *reference_compute(const Plan *plan, const Subject *subject, const Size *size);

/* Adds the answers of the source widened to double, the first time. Returns whether they exist. */
bool reference_widen(Reference *reference);

/* Returns the same workload's at a somewhat smaller size, or NULL if there is none. */
const Reference *reference_prelude(Reference *reference);

void reference_free(Reference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)
