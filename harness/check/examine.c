/* Examines a case at its own size or, where that would cost too much, at a smaller one. */
#include "harness/check/examine.h"

#include "harness/check/doubts.h"
#include "harness/check/mixed.h"

/* Beyond this, the further calls would be felt beside a cell's budget. */
#define SLOW_CALL_NS 5e8

static void make_mixed(Reference *reference)
{
    if (reference->status == STATUS_OK && !reference->has_tried_mixed && mixed_applies(reference)) {
        reference->has_tried_mixed = true;
        mixed_make(reference);
    }
}

Reference *examine_smaller(Reference *reference)
{
    Reference *smaller = reference_smaller(reference);

    if (smaller != NULL) {
        make_mixed(smaller);
    }
    return smaller;
}

void examine_reference(Reference *reference)
{
    bool is_costly = reference->size->total_bytes > MIXED_MAX_BYTES ||
                     (reference->call_ns > SLOW_CALL_NS && reference->plan->site.options->is_timed);
    Reference *smaller =
        reference->status == STATUS_OK && is_costly ? examine_smaller(reference) : NULL;

    if (reference->expected != NULL) {
        return;
    }
    if (smaller == NULL) {
        make_mixed(reference);
    }
    reference->defers = smaller != NULL && smaller->has_mixed;
    if (reference->status == STATUS_OK) {
        doubts_raise(reference, smaller != NULL ? smaller : reference);
    }
}
