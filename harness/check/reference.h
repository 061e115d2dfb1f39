/* reference.h: one case's inputs and answers, computed once for all its variants. */
#pragma once

#include "harness/check/sensitivity.h"
#include "harness/dispatch/dispatch.h"
#include "harness/plan/plan.h"
#include "harness/program/expected.h"

typedef struct Reference {
    const Plan *plan;
    const Subject *subject;
    const Size *size;
    int fd; /* the memory file; see worker/data.h */
    Data data;
    Expected *expected; /* a program has this in place of data */
    Status status;
    char *reason;
    double call_ns;
    int exceptions; /* the floating-point ones that the standing sets raise */

    GPtrArray *warnings; /* why the check may prove little, and what to do */
    bool is_weak;        /* one of them starts with MARK_WEAK */
    bool has_tried_mixed;
    bool has_mixed;
    bool defers; /* the mixed set is that of the smaller size, where each cell is checked too */

    unsigned fresh_number; /* from 1 on; 0 while there is no fresh set */
    enum { FRESH_PART, FRESH_WHOLE, FRESH_NEVER } freshness;
    double fresh_call_ns;

    /* What reviews have found out. */
    Sensitivity *sensitivities[N_DATA_SETS][MAX_PARAMS];
    unsigned n_reruns[N_DATA_SETS];

    Build *helpers[N_HELPERS]; /* each is made when it is first needed */
    struct Reference *smaller; /* and so are these two, which own their sizes */
    struct Reference *prelude;
} Reference;

/* Makes the standing sets. The caller looks at the status, and ends with reference_free(). */
Reference *reference_compute(const Plan *plan, const Subject *subject, const Size *size);

/* Has a variant do a JOB_MEASURE on this case. Returns whether the status is `ok`. */
bool reference_dispatch(Reference *reference, Dispatch *dispatch, const Build *build);

/* Makes one of the other sets. Sets `raised` to its call's floating-point exceptions. */
bool reference_make_set(Reference *reference, Helper helper, const Task *task, int *raised);

/* Fills `data.rerun`. Returns false if the call fails, or takes many times as long as usual. */
bool reference_rerun(Reference *reference, Helper helper, const Task *task);

/* Sees that the fresh set is a later one than `seen`. Returns its number, or 0 if there is none. */
unsigned reference_refresh(Reference *reference, unsigned seen);

/* Whether all that the reference writes to that output in one data set, it also writes in the
 * other. */
bool reference_repeats(const Reference *reference, DataSet set, DataSet other, int index);

/* Adds a warning, unless it is there. */
void reference_warn(Reference *reference, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Each returns the same workload's at a much, or a somewhat, smaller size; or NULL if there is
 * none. */
Reference *reference_smaller(Reference *reference);
Reference *reference_prelude(Reference *reference);

void reference_free(Reference *reference);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reference, reference_free)
