/* Runs a nest: chooses between the host, the device and the source as it is written. */
#include "translators/poly/jit/versions.h"

#include "devices/base/error.h"

#include <math.h>

#define MAX_BRIEF_LAUNCHES 1000 /* in a row; each takes far longer than its work */

/* A parametric version serves a range of work of 2 to this power. */
#define RANGE_BITS 8

/* A device is for nests that are parallel throughout, and it would have an iteration for so few. */
#define LEAST_SHARED 0.99
#define OPERATIONS_AN_ITERATION 16

/* The most that one core does. */
#define OPERATIONS_PER_NS 40.0
#define SLOW_OPERATIONS_PER_NS 2.0
#define BYTES_PER_NS 32.0
#define CHAINED_PER_NS 2.0

static bool may_ask_scheduler(const Call *call)
{
    static atomic_bool may;
    static _Atomic double spent_in_process_ns; /* threads may lose one another's additions */

    if (!may) {
        spent_in_process_ns = spent_in_process_ns + call->least_ns;
        may = versions_are_awaited() || call->nest->has_slow_original ||
              be_choice_may_pay(spent_in_process_ns);
    }
    return may;
}

static bool suits_device(const Version *version)
{
    return version->site != ON_HOST ? version->entry != NULL && version->shared >= LEAST_SHARED
                                    : version->shared >= 0.5;
}

/* The host's version shows how parallel the nest is, before OpenCL is set up to ask for another. */
static const Version *choose(const Call *call, BeWork work)
{
    const Version *on_host = versions_obtain(call, ON_HOST);
    const Version *on_device = versions_look_up(call, ON_DEVICE);
    const Version *guide = on_device != NULL ? on_device : on_host;

    work.launches = fmax(guide->launches, 1);
    work.iterations = work.operations / OPERATIONS_AN_ITERATION / work.launches;
    work.needs |= BE_OPTIMISED_HOST;
    work.kernel = &call->state->kernel;
    if (!suits_device(guide) || !may_ask_scheduler(call) ||
        be_choose(NULL, &work, call->nest->n_arrays, call->arrays) != BE_ON_DEVICE) {
        return on_host;
    }
    on_device = versions_obtain(call, ON_DEVICE);
    return suits_device(on_device) ? on_device : on_host;
}

static Site site_of(const Call *call)
{
    const BeNest *nest = call->nest;

    return nest->target == BE_NEST_CPU                                               ? ON_HOST
           : nest->target == BE_NEST_OPENCL && be_fits(nest->n_arrays, call->arrays) ? ON_DEVICE
                                                                                     : IN_STEPS;
}

static int run(const Call *call, const BeWork *work)
{
    const BeNest *nest = call->nest;
    const char *obstacle = versions_are_forked() ? "threads cannot be used after fork()"
                                                 : be_find_overlap(nest->n_arrays, call->arrays);

    if (obstacle != NULL) {
        return versions_fall_back(call, obstacle);
    }
    const Version *version =
        nest->target == BE_NEST_AUTO ? choose(call, *work) : versions_obtain(call, site_of(call));
    int outcome =
        version->entry != NULL ? version->entry(call->scope, call->arrays, call->scalars) : 0;

    if (outcome > 0) {
        be_chosen_done(&call->state->kernel);
    }
    return outcome >= 0
               ? outcome
               : versions_fall_back(call, "at these sizes, two subscripts may name one element");
}

static double estimate_least_ns(const BeNest *nest, const BeWork *work, const BeArray *arrays)
{
    double size_bytes = 0;

    for (const BeArray *array = arrays; array < arrays + nest->n_arrays; array++) {
        size_bytes += array->flags & BE_IN_BOUNDS
                          ? fmax(fmax((double)array->read.end - (double)array->read.first,
                                      (double)array->written.end - (double)array->written.first),
                                 0)
                          : 0;
    }
    return fmax(work->operations / OPERATIONS_PER_NS +
                    work->slow_operations / SLOW_OPERATIONS_PER_NS,
                fmax(work->chained / CHAINED_PER_NS,
                     fmin(size_bytes, work->accessed_bytes) / BYTES_PER_NS));
}

int be_nest_run(BeCall *call, BeNest *nest, const BeWork *work, const BeArray *arrays,
                const long long *sizes, const void *const *scalars)
{
    KEEP_ERRNO;
    const Call own = { call,
                       nest,
                       versions_of(nest),
                       arrays,
                       sizes,
                       scalars,
                       ilogb(fmax(work->operations, 1)) / RANGE_BITS,
                       estimate_least_ns(nest, work, arrays) };
    bool is_brief = nest->target == BE_NEST_OPENCL && work->operations < BE_NEST_LEAST_OPERATIONS;
    int has_run = be_count_brief(call, is_brief) > MAX_BRIEF_LAUNCHES
                      ? versions_fall_back(&own, "it is too brief to be launched so often")
                      : run(&own, work);

    if (!has_run && call != NULL) {
        be_host_anything(call);
    }
    return has_run;
}
