/* build.h: a workload built by one manifest, through the cache. */
#pragma once

#include "harness/build/additions.h"
#include "harness/build/recipe.h"
#include "harness/catalog/workload.h"
#include "harness/platform/platform.h"

/* What all builds of a run share. */
typedef struct {
    const Options *options;
    const Platform *platform;

    /* The harness's own, for a program's files that a variant does not take, and for linking. */
    Manifest *serial;
    Manifest *threads;
    Manifest *link;
} Site;

typedef struct {
    const Workload *workload;
    const Manifest *manifest;
    bool is_own;      /* it is one of the harness's recipes, so no record lists its tools */
    const char *path; /* NULL, unless it is built from some other file than the manifest's input */
    const char *text; /* NULL, or what to build in place of that file's */
    char *const *extra_sources;

    /* Set by build_make(). The strings are NULL unless the verdict is `ok`, apart from `target`. */
    bool is_made;
    Verdict verdict;
    char *target;
    bool adapts; /* what it offloads depends on timings */
    char *folder;
    char *object;
    GStrv environment;

    /* Of a program; see make.h. Its `object` is what is started. */
    GPtrArray *parts; /* a Build for each file */
    GStrv command;

    /* As in a Result; NULL if the build was not possible. */
    json_t *steps;
    json_t *tools;
    json_t *warnings;
} Build;

/* Returns a build that is yet to be made. The caller frees it with build_free(). */
Build *build_new(const Workload *workload, const Manifest *manifest);

/* Likewise, by one of the harness's own recipes. */
Build *build_new_own(const Workload *workload, const Manifest *manifest);

void build_free(Build *build);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Build, build_free)

/* Whether its files, tools and device are there. If not, the verdict says which is missing. */
bool build_is_possible(Build *build, const Site *site);

/* Finds the build in the cache, or runs its steps there. Thread-safe, and safe across processes. */
void build_make(Build *build, const Site *site);

/* Returns the key that it would be cached under, or NULL if it is not possible. The caller frees
 * it. */
char *build_key(Build *build, const Site *site);

/* Runs the translate step again, or the build step if there is none, uncached. Returns NAN if it
 * fails. */
double build_time_translation(Build *build, const Site *site);

/* Returns the paths of the programs and files that its manifest names, each once. */
GPtrArray *build_tools(const Build *build, const Site *site);

/* Returns the command line that starts `program`, by the `run` key of the build, which is made. */
GStrv build_command(const Build *build, const Site *site, const char *program);

/* Returns what the manifest of a build that is made adds to the flags. */
Additions build_additions(const Build *build, const Site *site);

/* Whether it shares its work among all the devices that it is given. */

static inline bool build_splits(const Build *build)
{
    return g_strcmp0(build->target, "split") == 0;
}
