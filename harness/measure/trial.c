/* Makes quick, unrecorded timings. */
#include "harness/measure/trial.h"

#include "harness/build/make.h"
#include "harness/check/reference.h"
#include "harness/dispatch/dispatch.h"
#include "harness/plan/sizes.h"

#include <math.h>

/* A size that takes this long is too large for any trial's purpose. */
#define TRIAL_TIMEOUT_S 10

/* A call this long is past fixed costs, and says how the time grows. */
#define TELLING_NS 1e7
#define LADDER_RUNGS 16

double trial_call_ns(const Plan *plan, const Subject *subject, const Size *size, const Build *build)
{
    Options options = *plan->site.options;
    Plan hasty = *plan;

    options.timeout_s = fmin(options.timeout_s, TRIAL_TIMEOUT_S);
    hasty.site.options = &options;
    g_autoptr(Reference) reference = reference_compute(&hasty, subject, size);
    if (reference->status != STATUS_OK || build == NULL) {
        return reference->status == STATUS_OK ? reference->call_ns : NAN;
    }
    g_autoptr(Build) own = subject->workload->has_placeholders
                               ? build_new(reference->subject->workload, build->manifest)
                               : NULL;

    if (own != NULL) {
        make_build(own, &plan->site);
        build = own;
    }
    if (build->verdict.status != STATUS_OK) {
        return NAN;
    }
    g_autoptr(Dispatch) dispatch = dispatch_new(JOB_MEASURE, &hasty.site, reference->size, NULL,
                                                reference->subject->reference, build);
    dispatch->exchange->job.schedule = (Schedule){ .processes = 1, .rounds = 1, .batch = 1 };
    return reference_dispatch(reference, dispatch, build)
               ? dispatch->exchange->report.rounds[0].elapsed_ns
               : NAN;
}

/* Climbs towards `size` until a call takes long enough, then follows the power law of the last
 * step. */
double trial_extrapolate_ns(const Plan *plan, const Subject *subject, const Size *size)
{
    double below_ns = NAN;

    for (int rung = LADDER_RUNGS; rung >= 0 && !workload_has_main(subject->workload); rung--) {
        g_autofree Size *smaller =
            sizes_scaled(subject->workload->signature, size, pow(M_SQRT2, -rung));
        double call_ns = smaller != NULL ? trial_call_ns(plan, subject, smaller, NULL) : NAN;

        if (rung == 0 || (call_ns > TELLING_NS && below_ns > 0)) {
            return call_ns * pow(fmax(call_ns / below_ns, 1), rung);
        }
        below_ns = call_ns;
    }
    return NAN;
}
