/* versions.h: the compiled forms of a nest that a process has. */
#pragma once

#include "translators/poly/jit/artefact.h"

#include <stdatomic.h>

/* In steps, it is split, or streamed through a device that is too small for it. */
typedef enum { ON_HOST, ON_DEVICE, IN_STEPS, N_SITES } Site;

typedef struct Version {
    struct Version *next;
    Site site;
    int range; /* -1 if it is for these sizes alone */
    Entry entry;
    double shared; /* on one thread there is no telling, so it is 1 */
    double launches;

    atomic_bool is_deferred; /* the three above are not known yet */
    struct Version *next_deferred;
    BeNest *nest;
    char *path;      /* in the cache, once it has been asked for */
    double spent_ns; /* at the least, as written */
    double next_look_ns;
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
    double least_ns; /* that it takes as written */
} Call;

State *versions_of(BeNest *nest);

/* Returns NULL if the process has none yet. */
Version *versions_look_up(const Call *call, Site site);

/* The result has no entry if the nest is to run as written, now or always. */
const Version *versions_obtain(const Call *call, Site site);

/* Says once why the nest runs as written, and returns false. */
int versions_fall_back(const Call *call, const char *reason);

/* Whether the user or the harness wants every call to have its version, whatever that takes. */
bool versions_are_awaited(void);

bool versions_are_forked(void);
