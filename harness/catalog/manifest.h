/* manifest.h: the recipe that turns a workload's source into a shared object. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Which of a workload's files a variant starts from. */
typedef struct {
    const char *name;
    const char *suffix;      /* replaces the ".c" */
    const char *host_suffix; /* of {host} */
} Input;

/* The C file first. Ends with a NULL name. */
extern const Input manifest_inputs[];

typedef enum { STEP_TRANSLATE, STEP_BUILD, STEP_EXPLAIN, N_STEPS } Step;

extern const char *const manifest_step_keys[N_STEPS];

typedef struct {
    char *key;
    char *value;
} Setting;

/* Placeholders are not yet filled in. No member is NULL. */
typedef struct {
    char *path;   /* absolute */
    char *root;   /* {root} */
    char *prefix; /* {prefix} */
    char *name;
    char *summary;
    const Input *input;
    char *target;     /* "" if the meter is to tell */
    char *adaptive;   /* "yes" if what it offloads depends on timings */
    char *install;    /* how to get what it requires */
    char *translated; /* the file that the translate step writes */
    GStrv required;
    GStrv depends;
    GStrv rewrites;            /* of {source} */
    GStrv run;                 /* how to start a program; it may be empty */
    GPtrArray *steps[N_STEPS]; /* of commands, each a GStrv */
    GPtrArray *options;        /* of Setting, with their defaults */
    GPtrArray *environment;    /* of Setting */
    bool lists_its_tools;      /* it has `depends`, or runs only compilers */
    bool needs_host;           /* it uses {host} */
    bool needs_offloaders;     /* or {clang_offload} or {gcc_offload}, which take time to find */
} Manifest;

/* The caller frees the result with manifest_free(). */
Manifest *manifest_load(const char *path, GError **error);

/* Likewise for one that comes with Breakeven, such as "recipes/link". */
Manifest *manifest_load_own(const char *name, GError **error);

/* Has it build what it translates by the build step of `builder`, whose needs it takes on. */
void manifest_take_build(Manifest *manifest, const Manifest *builder);

/* Whether it can be applied to that file of a program. C's compilers take C++ too. */
bool manifest_takes(const Manifest *manifest, const char *path);

/* Whether a command of its build step has that word. */
bool manifest_builds_with(const Manifest *manifest, const char *flag);

void manifest_free(Manifest *manifest);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Manifest, manifest_free)

/* Returns an empty array of Setting pointers, which owns them. */
GPtrArray *settings_new(void);

/* Adds a setting, or replaces the value of the one with that key. */
void settings_put(GPtrArray *settings, const char *key, const char *value);

void settings_put_all(GPtrArray *settings, const GPtrArray *more);

/* Returns the keys, which belong to `settings`. */
GPtrArray *settings_keys(const GPtrArray *settings);
