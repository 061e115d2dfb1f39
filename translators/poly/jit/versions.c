/* Finds the version of a nest for a call: in the process, on disk, or else by having it made. */
#include "translators/poly/jit/versions.h"

#include "devices/base/error.h"
#include "devices/base/protocol.h"
#include "devices/model/calibration.h"
#include "translators/poly/jit/background.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* After so many, further sizes share a version for each range of work. */
#define MAX_SPECIALISED 3

/*
 * A nest runs as written until the least time that its calls can have taken, this one included,
 * would repay looking for its version; starting the compiler beside it; and waiting for that.
 */
#define WORTH_LOOKING_NS 5e5
#define WORTH_STARTING_NS 2.5e7
#define WORTH_WAITING_NS 2.5e8

#define SUBJECT "this nest, as it was written,"

static GMutex lock;
static int is_forked;

/* Under the lock. */
static Version *deferred;
static double deferred_ns;
static double next_start_ns = WORTH_STARTING_NS;

static atomic_bool is_warm;

/* OpenMP's threads do not survive fork(), and another thread may have held the lock. */
static void note_fork(void)
{
    is_forked = true;
}

static void watch_for_fork(void)
{
    pthread_atfork(NULL, NULL, note_fork);
}

State *versions_of(BeNest *nest)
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

int versions_fall_back(const Call *call, const char *reason)
{
    be_report(call->nest->place, &call->state->has_reported, SUBJECT, reason);
    return false;
}

Version *versions_look_up(const Call *call, Site site)
{
    Version *general = NULL;

    for (Version *version = g_atomic_pointer_get(&call->state->versions); version != NULL;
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
    Artefact *artefact = path != NULL ? artefact_find(call->nest, path) : NULL;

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
        versions_fall_back(call, artefact->note);
    }
}

static unsigned liberties_of(const BeNest *nest)
{
    unsigned built = nest->liberties != NULL ? nest->liberties() : 0;

    return strstr(nest->options, "reassociate=yes") != NULL  ? BE_MAY_CONTRACT | BE_MAY_REASSOCIATE
           : strstr(nest->options, "reassociate=no") != NULL ? built & BE_MAY_CONTRACT
                                                             : built;
}

/* `device` is left for the caller to fill. */
static Request request_for(const Version *version, const BeDevice *device)
{
    return (Request){ version->nest,
                      version->sizes,
                      version->range >= 0,
                      version->site == ON_DEVICE ? device : NULL,
                      (int)calibration_threads(),
                      0,
                      version->site == IN_STEPS,
                      liberties_of(version->nest) };
}

static void fill_in(const Call *call, Version *version)
{
    BeDevice device = { 0 };
    Request request = request_for(version, &device);
    g_autoptr(GError) error = NULL;
    g_autoptr(Artefact) artefact =
        version->path != NULL ? artefact_find(call->nest, version->path) : NULL;

    if (artefact == NULL &&
        (version->site != ON_DEVICE || be_describe_device(call->nest->place, &device))) {
        artefact = obtain(call, &request, &error);
    }
    if (artefact != NULL) {
        version->entry =
            g_bytes_get_size(artefact->library) > 0 ? artefact_load(artefact, &error) : NULL;
        version->shared = request.threads > 1 || version->site != ON_HOST ? artefact->shared : 1;
        version->launches = artefact->launches;
        pass_on(call, version, artefact);
    }
    if (error != NULL) {
        versions_fall_back(call, error->message);
    }
}

char *be_nest_compile(const BeNest *nest, const long long *sizes)
{
    BeNest own = *nest;
    Request request = { .nest = nest,
                        .sizes = sizes,
                        .threads = (int)calibration_threads(),
                        .liberties = liberties_of(nest) };
    g_autofree char *compiler = build_find_compiler(NULL);
    g_autofree char *path = compiler != NULL ? artefact_path(&request, compiler) : NULL;
    g_autoptr(Artefact) artefact =
        path != NULL ? obtain(&(Call){ .nest = &own }, &request, NULL) : NULL;

    return artefact != NULL ? artefact_to_text(artefact, path) : NULL;
}

bool versions_are_awaited(void)
{
    return is_warm || g_strcmp0(g_getenv(ENV_WAIT), "yes") == 0;
}

/* A version that may reorder sums has to be there from the start, or answers would change. */
static bool may_defer(const BeNest *nest, Site site)
{
    return site == ON_HOST && nest->target == BE_NEST_AUTO && !versions_are_awaited() &&
           !nest->tunes && !nest->has_slow_original && !(liberties_of(nest) & BE_MAY_REASSOCIATE) &&
           strstr(nest->options, "trace=yes") == NULL;
}

/* Asks for it, unless it is in the cache. Returns false if there is no use in putting it off. */
static bool ask_for(Version *version)
{
    Request request = request_for(version, NULL);
    g_autofree char *compiler = build_find_compiler(NULL);

    version->path = compiler != NULL ? artefact_path(&request, compiler) : NULL;
    if (version->path == NULL || artefact_find_carried(version->nest, version->path) != NULL ||
        g_file_test(version->path, G_FILE_TEST_EXISTS) || !background_is_possible()) {
        return false;
    }
    background_add(&request, compiler, version->path);
    return true;
}

/* Starts come ever more seldom, so that a program of many nests has few processes waiting. */
static bool stays_deferred(Version *version, double least_ns)
{
    version->spent_ns += least_ns;
    deferred_ns += least_ns;
    if (version->spent_ns >= WORTH_WAITING_NS) {
        return false;
    }
    if (version->spent_ns >= version->next_look_ns) {
        version->next_look_ns = version->spent_ns + WORTH_LOOKING_NS;
        if (version->path != NULL ? g_file_test(version->path, G_FILE_TEST_EXISTS)
                                  : !ask_for(version)) {
            return false;
        }
    }
    if (deferred_ns >= next_start_ns) {
        next_start_ns = 2 * deferred_ns;
        background_start();
    }
    return true;
}

/* A version that could not be made is kept too, so that there is no attempt at every call. */
static Version *add_version(const Call *call, Site site)
{
    size_t size_bytes = call->nest->n_sizes * sizeof *call->sizes;
    Version *version = g_malloc0(sizeof *version + size_bytes);

    version->next = call->state->versions;
    version->site = site;
    version->range = call->state->n_specialised[site]++ < MAX_SPECIALISED ? -1 : call->range;
    version->nest = call->nest;
    version->next_look_ns = WORTH_LOOKING_NS;
    memcpy(version->sizes, call->sizes, size_bytes);
    version->is_deferred = may_defer(call->nest, site);
    if (version->is_deferred) {
        version->next_deferred = deferred;
        deferred = version;
    } else {
        fill_in(call, version);
    }
    g_atomic_pointer_set(&call->state->versions, version);
    return version;
}

const Version *versions_obtain(const Call *call, Site site)
{
    static const Version as_written = { .site = ON_HOST };
    Version *found = versions_look_up(call, site);

    if (found != NULL && !found->is_deferred) {
        return found;
    }
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    found = versions_look_up(call, site);
    found = found != NULL ? found : add_version(call, site);
    if (found->is_deferred && !stays_deferred(found, call->least_ns)) {
        fill_in(call, found);
        found->is_deferred = false;
    }
    return found->is_deferred ? &as_written : found;
}

int breakeven_warm_up(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    bool has_changed = false;

    is_warm = true;
    if (deferred != NULL) {
        be_device_may_pay();
    }

    for (; deferred != NULL; deferred = deferred->next_deferred) {
        if (deferred->path != NULL) {
            background_wait(deferred->path);
        }
        if (deferred->is_deferred) {
            fill_in(&(Call){ .nest = deferred->nest, .state = versions_of(deferred->nest) },
                    deferred);
            deferred->is_deferred = false;
            has_changed = true;
        }
    }
    return has_changed;
}

/* What a brief program has asked for is there for its next run. */
__attribute__((destructor)) static void start_the_rest(void)
{
    if (!is_forked && g_mutex_trylock(&lock)) {
        background_start();
        g_mutex_unlock(&lock);
    }
}

bool versions_are_forked(void)
{
    return is_forked;
}
