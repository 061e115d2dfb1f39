/* Finds the version of a nest for a call: in the process, on disk, or else by making it. */
#include "translators/poly/jit/artefact.h"

#include "devices/base/error.h"
#include "devices/model/calibration.h"

#include <math.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* After so many, further sizes share a version for each range of work, of 2 to this power. */
#define MAX_SPECIALISED 3
#define MAX_BRIEF_LAUNCHES 1000 /* in a row; each takes far longer than its work */
#define RANGE_BITS 8

/* A device is for nests that are parallel throughout, and it would have an iteration for so few. */
#define LEAST_SHARED 0.99
#define OPERATIONS_AN_ITERATION 16

#define SUBJECT "this nest, as it was written,"

/* In steps, it is split, or streamed through a device that is too small for it. */
typedef enum { ON_HOST, ON_DEVICE, IN_STEPS, N_SITES } Site;

typedef struct Version {
    struct Version *next;
    Site site;
    int range; /* -1 if it is for these sizes alone */
    Entry entry;
    double shared; /* on one thread there is no telling, so it is 1 */
    double launches;
    long long sizes[];
} Version;

typedef struct {
    Version *versions; /* read without the lock */
    int n_specialised[N_SITES];
    int has_reported;
    int has_noted;
    BeKernel kernel;
} State;

typedef struct {
    BeCall *scope;
    BeNest *nest;
    State *state;
    const BeArray *arrays;
    const long long *sizes;
    const void *const *scalars;
    int range;
} Call;

static GMutex lock;
static int is_forked;

/* OpenMP's threads do not survive fork(), and another thread may have held the lock. */
static void note_fork(void)
{
    is_forked = true;
}

static void watch_for_fork(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

static State *state_of(BeNest *nest)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    if (g_atomic_pointer_get(&nest->state) == NULL) {
        State *state = g_new0(State, 1);

        state->kernel.key = nest->ir;
        pthread_once(&once, watch_for_fork);
        if (!g_atomic_pointer_compare_and_exchange(&nest->state, NULL, state)) {
            g_free(state);
        }
    }
    return g_atomic_pointer_get(&nest->state);
}

static int fall_back(const Call *call, const char *reason)
{
    be_report(call->nest->place, &call->state->has_reported, SUBJECT, reason);
    return false;
}

static const Version *look_up(const Call *call, Site site)
{
    const Version *general = NULL;

    for (const Version *version = g_atomic_pointer_get(&call->state->versions); version != NULL;
         version = version->next) {
        if (version->site == site && version->range < 0 &&
            memcmp(version->sizes, call->sizes, call->nest->n_sizes * sizeof *call->sizes) == 0) {
            return version;
        }
        general = version->site == site && version->range == call->range ? version : general;
    }
    return general;
}

static Artefact *obtain(const Call *call, const Request *request, GError **error)
{
    g_autofree char *compiler = build_find_compiler(error);
    g_autofree char *path = compiler != NULL ? artefact_path(request, compiler) : NULL;
    Artefact *artefact = path != NULL ? artefact_read(path) : NULL;

    if (artefact == NULL && path != NULL) {
        bool tunes = call->nest->tunes && !request->is_in_steps;

        be_host_anything(tunes ? call->scope : NULL); /* tuning copies from the host */
        artefact = tunes ? tune_artefact(request, compiler, call->arrays, call->scalars, error)
                         : build_artefact(request, compiler, NULL, error);
        if (artefact != NULL) {
            artefact_write(artefact, path);
        }
    }
    return artefact;
}

static void pass_on(const Call *call, const Version *version, const Artefact *artefact)
{
    if (*artefact->trace != '\0') {
        fprintf(stderr, "%s: a version for %s sizes, on the %s:\n%s", call->nest->place,
                version->range < 0 ? "these" : "any", version->site != ON_HOST ? "device" : "host",
                artefact->trace);
    }
    if (*artefact->note != '\0' && version->entry != NULL && !call->state->has_noted++) {
        fprintf(stderr, "%s: warning: %s\n", call->nest->place, artefact->note);
    } else if (*artefact->note != '\0' && version->entry == NULL &&
               !(version->site != ON_HOST && call->nest->target == BE_NEST_AUTO)) {
        fall_back(call, artefact->note);
    }
}

static unsigned liberties_of(const BeNest *nest)
{
    unsigned built = nest->liberties != NULL ? nest->liberties() : 0;

    return strstr(nest->options, "reassociate=yes") != NULL  ? BE_MAY_CONTRACT | BE_MAY_REASSOCIATE
           : strstr(nest->options, "reassociate=no") != NULL ? built & BE_MAY_CONTRACT
                                                             : built;
}

static void fill_in(const Call *call, Version *version)
{
    BeDevice device;
    Request request = { call->nest,
                        call->sizes,
                        version->range >= 0,
                        version->site == ON_DEVICE ? &device : NULL,
                        (int)calibration_threads(),
                        0,
                        version->site == IN_STEPS,
                        liberties_of(call->nest) };
    g_autoptr(GError) error = NULL;
    g_autoptr(Artefact) artefact =
        version->site != ON_DEVICE || be_describe_device(call->nest->place, &device)
            ? obtain(call, &request, &error)
            : NULL;

    if (artefact != NULL) {
        version->entry =
            g_bytes_get_size(artefact->library) > 0 ? artefact_load(artefact, &error) : NULL;
        version->shared = request.threads > 1 || version->site != ON_HOST ? artefact->shared : 1;
        version->launches = artefact->launches;
        pass_on(call, version, artefact);
    }
    if (error != NULL) {
        fall_back(call, error->message);
    }
}

/* A version that could not be made is kept too, so that there is no attempt at every call. */
static const Version *version_for(const Call *call, Site site)
{
    const Version *found = look_up(call, site);

    if (found != NULL) {
        return found;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    found = look_up(call, site);
    if (found != NULL) {
        return found;
    }
    size_t size_bytes = call->nest->n_sizes * sizeof *call->sizes;
    Version *version = g_malloc0(sizeof *version + size_bytes);

    version->next = call->state->versions;
    version->site = site;
    version->range = call->state->n_specialised[site]++ < MAX_SPECIALISED ? -1 : call->range;
    memcpy(version->sizes, call->sizes, size_bytes);
    fill_in(call, version);
    g_atomic_pointer_set(&call->state->versions, version);
    return version;
}

static bool suits_device(const Version *version)
{
    return version->site != ON_HOST ? version->entry != NULL && version->shared >= LEAST_SHARED
                                    : version->shared >= 0.5;
}

/* The host's version shows how parallel the nest is, before OpenCL is set up to ask for another. */
static const Version *choose(const Call *call, BeWork work)
{
    const Version *on_host = version_for(call, ON_HOST);
    const Version *on_device = look_up(call, ON_DEVICE);
    const Version *guide = on_device != NULL ? on_device : on_host;

    work.launches = fmax(guide->launches, 1);
    work.iterations = work.operations / OPERATIONS_AN_ITERATION / work.launches;
    work.needs |= BE_OPTIMISED_HOST;
    work.kernel = &call->state->kernel;
    if (!suits_device(guide) ||
        be_choose(NULL, &work, call->nest->n_arrays, call->arrays) != BE_ON_DEVICE) {
        return on_host;
    }
    on_device = version_for(call, ON_DEVICE);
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
    const char *obstacle = is_forked ? "threads cannot be used after fork()"
                                     : be_find_overlap(nest->n_arrays, call->arrays);

    if (obstacle != NULL) {
        return fall_back(call, obstacle);
    }
    const Version *version =
        nest->target == BE_NEST_AUTO ? choose(call, *work) : version_for(call, site_of(call));
    int outcome =
        version->entry != NULL ? version->entry(call->scope, call->arrays, call->scalars) : 0;

    if (outcome > 0) {
        be_chosen_done(&call->state->kernel);
    }
    return outcome >= 0 ? outcome
                        : fall_back(call, "at these sizes, two subscripts may name one element");
}

int be_nest_run(BeCall *call, BeNest *nest, const BeWork *work, const BeArray *arrays,
                const long long *sizes, const void *const *scalars)
{
    KEEP_ERRNO;
    const Call own = { call,
                       nest,
                       state_of(nest),
                       arrays,
                       sizes,
                       scalars,
                       ilogb(fmax(work->operations, 1)) / RANGE_BITS };
    bool is_brief = nest->target == BE_NEST_OPENCL && work->operations < BE_NEST_LEAST_OPERATIONS;
    int has_run = be_count_brief(call, is_brief) > MAX_BRIEF_LAUNCHES
                      ? fall_back(&own, "it is too brief to be launched so often")
                      : run(&own, work);

    if (!has_run && call != NULL) {
        be_host_anything(call);
    }
    return has_run;
}
