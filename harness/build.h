/* build.h: a workload built by one manifest, through the cache. */
#pragma once

#include "harness/platform.h"
#include "harness/recipe.h"
#include "harness/workload.h"

/* What all builds of a run share. */
typedef struct {
    const Options *options;
    const Platform *platform;
} Site;

typedef struct {
    const Workload *workload;
    const Manifest *manifest;
    const char *path; /* NULL, unless it is built from some other file than the manifest's input */

    /* Set by build_make(). The strings are NULL unless the verdict is `ok`, apart from `target`. */
    Verdict verdict;
    char *target;
    char *folder;
    char *object;
    GStrv environment;
} Build;

/* Returns a build that is yet to be made. The caller frees it with build_free(). */
Build *build_new(const Workload *workload, const Manifest *manifest);

void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* Fails unless the cache can be written. */
bool build_check_cache(GError **error);

/* Whether its files, tools and device are there. If not, the verdict says which is missing. */
bool build_is_possible(Build *build, const Site *site);

/* Finds the build in the cache, or runs its steps there. Thread-safe, and safe across processes. */
void build_make(Build *build, const Site *site);

/* Makes all `builds`, on every core. Only translate steps, which are timed, run alone. */
void build_make_all(const GPtrArray *builds, const Site *site);
