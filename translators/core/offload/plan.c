/*
 * Plans transfers in two sweeps. Going forwards, it finds where the device may hold the only
 * current copy, and puts a download before host code there. Going backwards, it finds where the
 * device's copy will be needed, by a kernel or by one of those downloads, and puts an upload after
 * a host write there.
 */
#include "translators/core/offload/plan.h"

#define HOST_USES (USE_READS | USE_WRITES)

typedef struct {
    int object;
    bool is_optional; /* the steps here may be skipped, so none decides anything */
} Sweep;

Step *step_add(Step *parent, StepKind kind, void *source)
{
    Step *step = g_new(Step, 1);

    *step = (Step){ kind, g_ptr_array_new_with_free_func((GDestroyNotify)step_free), false,
                    g_hash_table_new(NULL, NULL), source };
    if (parent != NULL) {
        g_ptr_array_add(parent->children, step);
    }
    return step;
}

void step_free(Step *step)
{
    if (step != NULL) {
        g_ptr_array_unref(step->children);
        g_hash_table_unref(step->marks);
        g_free(step);
    }
}

unsigned step_marks(const Step *step, int object)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(step->marks, GINT_TO_POINTER(object)));
}

void step_mark(Step *step, int object, unsigned marks)
{
    if (marks != 0) {
        g_hash_table_insert(step->marks, GINT_TO_POINTER(object),
                            GUINT_TO_POINTER(step_marks(step, object) | marks));
    }
}

/* Returns the uses by all kernels within `step`, or by all else. */
static unsigned uses_within(const Step *step, int object, bool by_kernels)
{
    unsigned uses =
        (step->kind == STEP_KERNEL) == by_kernels ? step_marks(step, object) & HOST_USES : 0;

    for (guint i = 0; i < step->children->len; i++) {
        uses |= uses_within(step->children->pdata[i], object, by_kernels);
    }
    return uses;
}

/* Whether it is one range of host code, as far as the object goes. */
static bool is_host_code(const Step *step, int object)
{
    return step->kind == STEP_HOST ||
           (step->kind == STEP_LOOP && uses_within(step, object, true) == 0);
}

static bool sweep_forwards(Step *step, Sweep sweep, bool is_dirty);

static bool children_forwards(Step *step, Sweep sweep, bool is_dirty)
{
    for (guint i = 0; i < step->children->len; i++) {
        is_dirty = sweep_forwards(step->children->pdata[i], sweep, is_dirty);
    }
    return is_dirty;
}

/* Returns whether the device may hold the only current copy afterwards. */
static bool sweep_forwards(Step *step, Sweep sweep, bool is_dirty)
{
    unsigned uses = step_marks(step, sweep.object) & HOST_USES;

    if (is_host_code(step, sweep.object)) {
        bool downloads = is_dirty && uses_within(step, sweep.object, false) != 0;

        step_mark(step, sweep.object, downloads ? PLAN_DOWNLOAD : 0);
        return is_dirty && (!downloads || sweep.is_optional);
    }
    if (step->kind == STEP_KERNEL) {
        step_mark(step, sweep.object, is_dirty && uses != 0 ? PLAN_FROM_DEVICE : 0);
        return is_dirty || (uses & USE_WRITES) != 0;
    }
    sweep.is_optional |= step->has_jumps;
    if (step->kind == STEP_BRANCH) {
        bool after = is_dirty && step->children->len < 2;

        for (guint i = 0; i < step->children->len; i++) {
            after |= sweep_forwards(step->children->pdata[i], sweep, is_dirty);
        }
        return after;
    }
    bool after = children_forwards(step, sweep, is_dirty);

    if (step->kind == STEP_LOOP && after && !is_dirty) {
        children_forwards(step, sweep, true);
    }
    return after || (step->kind == STEP_LOOP && is_dirty);
}

static bool sweep_backwards(Step *step, Sweep sweep, bool is_needed);

static bool children_backwards(Step *step, Sweep sweep, bool is_needed)
{
    for (guint i = step->children->len; i-- > 0;) {
        is_needed = sweep_backwards(step->children->pdata[i], sweep, is_needed);
    }
    return is_needed;
}

/* Returns whether the device's copy has to be current beforehand. */
static bool sweep_backwards(Step *step, Sweep sweep, bool is_needed)
{
    unsigned marks = step_marks(step, sweep.object);
    bool downloads = marks & PLAN_DOWNLOAD;

    if (is_host_code(step, sweep.object)) {
        bool uploads = is_needed && (uses_within(step, sweep.object, false) & USE_WRITES);

        step_mark(step, sweep.object, uploads ? PLAN_UPLOAD : 0);
        return downloads || (is_needed && (!uploads || sweep.is_optional));
    }
    if (step->kind == STEP_KERNEL) {
        bool replaces = marks & USE_REPLACES;

        return (marks & USE_READS) || ((marks & USE_WRITES) && !replaces) ||
               (is_needed && (!replaces || sweep.is_optional));
    }
    sweep.is_optional |= step->has_jumps;
    if (step->kind == STEP_BRANCH) {
        bool before = is_needed && step->children->len < 2;

        for (guint i = 0; i < step->children->len; i++) {
            before |= sweep_backwards(step->children->pdata[i], sweep, is_needed);
        }
        return before;
    }
    bool before = children_backwards(step, sweep, is_needed);

    if (step->kind == STEP_LOOP && before && !is_needed) {
        children_backwards(step, sweep, true);
    }
    return before || (step->kind == STEP_LOOP && is_needed);
}

void plan_object(Step *root, int object)
{
    Sweep sweep = { object, false };

    sweep_forwards(root, sweep, false);
    sweep_backwards(root, sweep, false);
}
