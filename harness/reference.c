/* Has one case's inputs and answers computed, and keeps them for its variants. */
#include "harness/reference.h"

#include "harness/dispatch.h"
#include "harness/error.h"
#include "harness/sizes.h"
#include "harness/worker/data.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#define PRELUDE_SCALE 0.75

static void add_warnings(Reference *reference, const Doubts *doubts)
{
    const char *init = reference->subject->workload->signature->init;

    if (doubts->not_finite >= 0 && doubts->not_finite < reference->size->n_arguments) {
        g_ptr_array_add(
            reference->warnings,
            g_strdup_printf("the reference leaves NaN or infinity in '%s', so the check "
                            "proves little; make the inputs valid with --range, --set, "
                            "or a function '%s' (--init)",
                            reference->size->arguments[doubts->not_finite].name, init));
    }
    if (doubts->unchanged) {
        g_ptr_array_add(reference->warnings,
                        g_strdup("the reference's output equals its input, so the check proves "
                                 "little; choose sizes (--set) and inputs (--range, --init) that "
                                 "make it do its work"));
    } else if (doubts->same_answers && reference->subject->inputs->len > 0) {
        g_ptr_array_add(reference->warnings,
                        g_strdup("with --input every call has the same answer, so a variant that "
                                 "replays it would pass; check once without"));
    } else if (doubts->same_answers) {
        g_ptr_array_add(
            reference->warnings,
            g_strdup_printf("both data sets have the same answer, so a variant that "
                            "replays it would pass; vary the inputs with --range, or by "
                            "'data_set' in '%s'",
                            init));
    }
}

static bool make_data_file(const Reference *reference, GError **error)
{
    const GPtrArray *inputs = reference->subject->inputs;
    const Size *size = reference->size;
    bool ok = true;
    Data data;

    if (ftruncate(reference->fd, (off_t)data_file_bytes(size)) != 0 ||
        !data_map(&data, reference->fd, size, true)) {
        return harness_fail(error, "cannot allocate the inputs: %s", g_strerror(errno));
    }
    for (guint i = 0; ok && i < inputs->len; i++) {
        const DataFile *file = inputs->pdata[i];
        int index = size_find_argument(size, file->name);

        /* A size that was made only to compare with has inputs of its own. */
        ok = !size->arguments[index].is_from_file ||
             datafile_read(file, &size->arguments[index], data.parts[0][index][DATA_INPUT], error);
    }
    data_unmap(&data, size);
    return ok;
}

Reference *reference_compute(const Plan *plan, const Subject *subject, const Size *size)
{
    Reference *reference = g_new0(Reference, 1);
    const Build *build = subject->reference;
    g_autoptr(Dispatch) dispatch = dispatch_new(JOB_REFERENCE, &plan->site, size, build, build);
    Job *job = &dispatch->exchange->job;
    g_autoptr(GError) error = NULL;

    *reference = (Reference){ plan, subject, size, memfd_create("breakeven-data", MFD_CLOEXEC),
                              .warnings = g_ptr_array_new_with_free_func(g_free) };
    if (!make_data_file(reference, &error)) {
        reference->status = STATUS_ERROR;
        reference->reason = g_strdup(error->message);
        return reference;
    }
    if (subject->workload->signature->init_kind != INIT_NONE) {
        g_strlcpy(job->init_object, (subject->init != NULL ? subject->init : build)->object,
                  sizeof job->init_object);
    }
    if (dispatch_run(dispatch, &plan->site, build, reference->fd)) {
        reference->call_ns = dispatch->exchange->report.first_ns;
        add_warnings(reference, &dispatch->exchange->report.doubts);
    } else {
        reference->status = dispatch->status;
        reference->reason = g_strdup_printf(
            "the reference itself fails, so nothing can be checked: %s%s", dispatch->reason->str,
            dispatch->status == STATUS_WRONG || dispatch->status == STATUS_CRASH
                ? "\nnote: see that the shapes are right, and the inputs valid (--range, --init)"
                : "");
    }
    return reference;
}

bool reference_widen(Reference *reference)
{
    const Site *site = &reference->plan->site;

    if (reference->widened != WIDENED_UNTRIED) {
        return reference->widened == WIDENED_PRESENT;
    }
    g_autoptr(Build) build = build_new(reference->subject->workload, reference->plan->widened);
    reference->widened = WIDENED_FAILED;
    build_make(build, site);
    if (build->verdict.status != STATUS_OK) {
        return false;
    }
    g_autoptr(Dispatch) dispatch = dispatch_new(JOB_WIDENED, site, reference->size, build, build);
    if (dispatch_run(dispatch, site, build, reference->fd)) {
        reference->widened = WIDENED_PRESENT;
    }
    return reference->widened == WIDENED_PRESENT;
}

const Reference *reference_prelude(Reference *reference)
{
    const Subject *subject = reference->subject;

    if (reference->prelude_size == NULL && subject->inputs->len == 0) {
        const Size *size = reference->prelude_size =
            sizes_scaled(subject->workload->signature, reference->size, PRELUDE_SCALE);

        reference->prelude = size != NULL && size->total_bytes != reference->size->total_bytes
                                 ? reference_compute(reference->plan, subject, size)
                                 : NULL;
    }
    return reference->prelude != NULL && reference->prelude->status == STATUS_OK
               ? reference->prelude
               : NULL;
}

void reference_free(Reference *reference)
{
    if (reference == NULL) {
        return;
    }
    close(reference->fd);
    g_ptr_array_unref(reference->warnings);
    g_free(reference->reason);
    g_clear_pointer(&reference->prelude, reference_free);
    g_free(reference->prelude_size);
    g_free(reference);
}
