/* Has one case's inputs and answers computed, and keeps them for its variants. */
#include "harness/check/reference.h"

#include "harness/base/error.h"
#include "harness/plan/sizes.h"
#include "harness/program/series.h"
#include "results/base/groups.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#define PRELUDE_SCALE 0.75

/* A call on other data may take this much more CPU time before it counts as endless. */
#define LIMIT_FACTOR 20
#define LIMIT_MARGIN_NS 5e7

static bool make_data_file(Reference *reference, GError **error)
{
    const GPtrArray *inputs = reference->subject->inputs;
    const Size *size = reference->size;
    bool ok = true;

    if (ftruncate(reference->fd, (off_t)data_file_bytes(size)) != 0 ||
        !data_map(&reference->data, reference->fd, size, true)) {
        return harness_fail(error, "cannot allocate the inputs: %s", g_strerror(errno));
    }
    if (reference->subject->captured != NULL) {
        packing_fill(reference->subject->captured, reference->data.inputs[SET_FIRST]);
    }
    for (guint i = 0; ok && i < inputs->len; i++) {
        const DataFile *file = inputs->pdata[i];
        int index = size_find_argument(size, file->name);

        /* A size that was made only to compare with has inputs of its own. */
        ok = !size->arguments[index].is_from_file ||
             datafile_read(file, &size->arguments[index], reference->data.inputs[SET_FIRST][index],
                           error);
    }
    return ok;
}

static const Build *find_build(Reference *reference, Helper helper)
{
    if (helper == HELPER_NONE) {
        return reference->subject->reference;
    }
    if (reference->helpers[helper] == NULL) {
        reference->helpers[helper] =
            build_new_own(reference->subject->workload, reference->plan->helpers[helper]);
        build_make(reference->helpers[helper], &reference->plan->site);
    }
    return reference->helpers[helper];
}

/* Returns NULL if the helper cannot be built. */
static Dispatch *run_task(Reference *reference, JobKind kind, Helper helper, const Task *task)
{
    const Site *site = &reference->plan->site;
    const Subject *subject = reference->subject;
    /* Wider floats would move every pointer of a captured call. */
    const Build *build = helper != HELPER_WIDENED || subject->captured == NULL
                             ? find_build(reference, helper)
                             : NULL;

    if (build == NULL || build->verdict.status != STATUS_OK) {
        return NULL;
    }
    Dispatch *dispatch = dispatch_new(kind, site, reference->size, NULL,
                                      kind == JOB_WIDENED ? build : subject->reference, build);
    Job *job = &dispatch->exchange->job;

    job->task = *task;
    if (kind != JOB_REFERENCE || task->set == SET_MIXED) {
        job->task.cpu_limit_ns = LIMIT_FACTOR * reference->call_ns + LIMIT_MARGIN_NS;
    }
    if (subject->workload->signature->init_kind != INIT_NONE) {
        g_strlcpy(job->init_object, (subject->init != NULL ? subject->init : build)->object,
                  sizeof job->init_object);
    }
    dispatch_run(dispatch, site, build, reference->fd);
    return dispatch;
}

static void fail(Reference *reference, Status status, const char *reason, const char *note)
{
    reference->status = status;
    reference->reason = g_strdup_printf(
        "the reference itself fails, so nothing can be checked: %s%s", reason, note);
}

static void take_warnings(Reference *reference)
{
    for (guint i = 0; i < reference->expected->warnings->len; i++) {
        reference_warn(reference, "%s", (const char *)reference->expected->warnings->pdata[i]);
    }
}

static void compute_output(Reference *reference)
{
    const Expected *expected = reference->expected =
        expected_new(&reference->plan->site, reference->subject->reference);

    reference->call_ns = expected->elapsed_ns;
    take_warnings(reference);
    if (expected->status != STATUS_OK) {
        fail(reference, expected->status, expected->reason->str, "");
    }
}

static void compute_answers(Reference *reference)
{
    g_autoptr(Dispatch) dispatch =
        run_task(reference, JOB_REFERENCE, HELPER_NONE, &(Task){ .set = SET_FIRST });

    if (dispatch->status == STATUS_OK) {
        reference->call_ns = dispatch->exchange->report.first_ns;
        reference->exceptions = dispatch->exchange->report.exceptions;
    } else {
        fail(reference, dispatch->status, dispatch->reason->str,
             dispatch->status != STATUS_WRONG && dispatch->status != STATUS_CRASH ? ""
             : reference->size->is_captured
                 ? "\nnote: a captured call cannot free or resize its memory, or follow a pointer "
                   "that hides in a union, an integer or a void *"
                 : "\nnote: see that the shapes are right, and the inputs valid (--range, --init)");
    }
}

Reference *reference_compute(const Plan *plan, const Subject *subject, const Size *size)
{
    const Subject *instance = subject_at(subject, size, &plan->site);
    Reference *reference = g_new0(Reference, 1);
    g_autoptr(GError) error = NULL;

    *reference =
        (Reference){ plan,
                     instance,
                     instance->captured != NULL ? &instance->captured->size : size,
                     memfd_create("breakeven-data", MFD_CLOEXEC),
                     .warnings = g_ptr_array_new_with_free_func(g_free),
                     .freshness = workload_has_main(subject->workload) ? FRESH_NEVER : FRESH_PART };
    if (instance->problem != NULL || !make_data_file(reference, &error)) {
        reference->status = STATUS_ERROR;
        reference->reason =
            g_strdup((instance->problem != NULL ? instance->problem : error)->message);
    } else if (instance->workload->files != NULL) {
        compute_output(reference);
    } else {
        compute_answers(reference);
    }
    return reference;
}

bool reference_dispatch(Reference *reference, Dispatch *dispatch, const Build *build)
{
    if (reference->expected == NULL) {
        return dispatch_run(dispatch, &reference->plan->site, build, reference->fd);
    }
    bool ok = series_run(dispatch, &reference->plan->site, build, reference->expected);

    take_warnings(reference);
    return ok;
}

static void forget_reruns(Reference *reference, DataSet set)
{
    for (int i = 0; i < MAX_PARAMS; i++) {
        g_clear_pointer(&reference->sensitivities[set][i], sensitivity_free);
    }
    reference->n_reruns[set] = 0;
}

bool reference_make_set(Reference *reference, Helper helper, const Task *task, int *raised)
{
    g_autoptr(Dispatch) dispatch = run_task(reference, JOB_REFERENCE, helper, task);

    forget_reruns(reference, task->set);
    if (dispatch == NULL || dispatch->status != STATUS_OK) {
        return false;
    }
    if (task->set == SET_FRESH) {
        reference->fresh_call_ns = dispatch->exchange->report.first_ns;
    }
    *raised = dispatch->exchange->report.exceptions;
    return true;
}

bool reference_rerun(Reference *reference, Helper helper, const Task *task)
{
    g_autoptr(Dispatch) dispatch =
        run_task(reference, helper == HELPER_WIDENED ? JOB_WIDENED : JOB_RERUN, helper, task);

    return dispatch != NULL && dispatch->status == STATUS_OK;
}

bool reference_repeats(const Reference *reference, DataSet set, DataSet other, int index)
{
    const Argument *argument = &reference->size->arguments[index];
    const Data *data = &reference->data;

    FOR_PLACES (place, argument, 0, role_is_checked(argument->role) ? argument->count : 0) {
        if (!compare_is_near(argument, place, data->answers[other][index],
                             data->answers[set][index]) &&
            (compare_distance(place, data->inputs[set][index], data->answers[set][index]) > 0 ||
             compare_distance(place, data->inputs[other][index], data->answers[other][index]) >
                 0)) {
            return false;
        }
    }
    return true;
}

static bool repeats_all(const Reference *reference, DataSet set, DataSet other)
{
    for (int i = 0; i < reference->size->n_arguments; i++) {
        if (!reference_repeats(reference, set, other, i)) {
            return false;
        }
    }
    return true;
}

/* Whole sets share an answer only by chance, unless files or an init function decide it. */
static bool is_new(const Reference *reference, const Task *task)
{
    const Subject *subject = reference->subject;
    bool is_random =
        subject->workload->signature->init_kind == INIT_NONE && subject->inputs->len == 0;

    return (!task->is_partial && (is_random || task->number > 1)) ||
           !repeats_all(reference, SET_SECOND, SET_FRESH);
}

/*
 * A fresh set that is mostly an old one takes in a variant that knows its inputs by a few of their
 * values. But where the answer hardly changes by that, all of it is drawn anew.
 */
unsigned reference_refresh(Reference *reference, unsigned seen)
{
    const Signature *signature = reference->subject->workload->signature;
    int raised = 0;

    while (reference->fresh_number <= seen && reference->freshness != FRESH_NEVER) {
        Task task = { SET_FRESH, seen + 1, .is_partial = reference->freshness == FRESH_PART };
        bool is_made = reference_make_set(reference, HELPER_NONE, &task, &raised);

        if (is_made && is_new(reference, &task)) {
            reference->fresh_number = task.number;
        } else if (++reference->freshness == FRESH_NEVER &&
                   !repeats_all(reference, SET_FIRST, SET_SECOND)) {
            reference_warn(
                reference,
                "no third data set with another answer could be made, so a variant that "
                "remembers two would pass; have '%s' make valid inputs from the random ones",
                signature->init);
        }
    }
    return reference->freshness != FRESH_NEVER ? reference->fresh_number : 0;
}

void reference_warn(Reference *reference, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    reference->is_weak |= g_str_has_prefix(text, MARK_WEAK);
    if (!texts_contain(reference->warnings, text)) {
        g_ptr_array_add(reference->warnings, g_steal_pointer(&text));
    }
}

/* It takes over `size`, which may be NULL. Random data need not be valid in place of a file's. */
static Reference *compute_beside(const Reference *reference, Size *size)
{
    if (size == NULL || size->total_bytes == reference->size->total_bytes ||
        reference->subject->inputs->len > 0) {
        g_free(size);
        return NULL;
    }
    return reference_compute(reference->plan, reference->subject, size);
}

static Reference *if_ok(Reference *reference)
{
    return reference != NULL && reference->status == STATUS_OK ? reference : NULL;
}

Reference *reference_smaller(Reference *reference)
{
    if (reference->smaller == NULL && !workload_has_main(reference->subject->workload)) {
        reference->smaller = compute_beside(
            reference, sizes_smaller(reference->subject->workload->signature, reference->size));
    }
    return if_ok(reference->smaller);
}

Reference *reference_prelude(Reference *reference)
{
    if (reference->prelude == NULL && !workload_has_main(reference->subject->workload)) {
        reference->prelude =
            compute_beside(reference, sizes_scaled(reference->subject->workload->signature,
                                                   reference->size, PRELUDE_SCALE));
    }
    return if_ok(reference->prelude);
}

static void free_with_size(Reference *reference)
{
    g_autofree Size *size = reference != NULL ? (Size *)reference->size : NULL;

    reference_free(reference);
}

void reference_free(Reference *reference)
{
    if (reference == NULL) {
        return;
    }
    for (DataSet set = SET_FIRST; set < N_DATA_SETS; set++) {
        forget_reruns(reference, set);
    }
    for (Helper helper = 0; helper < N_HELPERS; helper++) {
        build_free(reference->helpers[helper]);
    }
    g_clear_pointer(&reference->expected, expected_free);
    data_unmap(&reference->data);
    close(reference->fd);
    g_ptr_array_unref(reference->warnings);
    g_free(reference->reason);
    free_with_size(reference->prelude);
    free_with_size(reference->smaller);
    g_free(reference);
}
