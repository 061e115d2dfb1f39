/* recipe.h: a manifest applied to one source file: the commands to run, and running them. */
#pragma once

#include "harness/base/template.h"
#include "harness/catalog/manifest.h"
#include "harness/options/options.h"

/* The harness's side of the bargain: what the placeholders will stand for. All is borrowed. */
typedef struct {
    const Manifest *manifest;
    const SourceOptions *options;
    char *const *environment; /* before the manifest's */
    int threads;
    double timeout_s; /* for each command */
    const char *path; /* of the original input, as the user knows it */
    const char *stem;
    const char *entry;
    bool is_measured;       /* so it is the harness that allocates the entry's arrays */
    bool is_program;        /* or one of its files, which share their symbols */
    bool is_in_users_build; /* whose flags are all that it gets */
    bool takes_user_cflags; /* so {user_cflags} is what --cflags gave */
    char *const *extra_sources;
    const char *host;          /* NULL unless the manifest needs one */
    const char *workload;      /* the name, among `files`, of the prepared C file; or NULL */
    const GPtrArray *includes; /* those that are known already, or NULL */
    const GPtrArray *files;    /* Settings: what to write into {dir}; the first is {source} */
} Recipe;

/* How a recipe turned out. */
typedef struct {
    Status status;
    GString *reason; /* for `ok`, what the translator left on the host */
    GString *log;    /* all that the steps printed */
    double translate_ns;
    double step_ns;    /* of the step that ran last */
    bool is_bad_input; /* a step exited with 2, blaming its source or its options */
} Verdict;

Verdict verdict_new(void);
void verdict_clear(Verdict *verdict);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Verdict, verdict_clear)

/* Without `files`, {source} is the original itself. */
Bindings *recipe_bind(const Recipe *recipe, const char *folder);

/* Returns where the translate step writes its result. */
char *recipe_translated_path(const Recipe *recipe, const char *folder);

/* Returns the environment of the steps and of the workers. */
GStrv recipe_environment(const Recipe *recipe, const Bindings *bindings);

/* Returns the commands of `step`, each a GStrv. */
GPtrArray *recipe_commands(const Recipe *recipe, Step step, const Bindings *bindings);

/*
 * Returns where the program or, if it ends in ".so", the library `name` is, or NULL. A relative
 * path starts from the manifest's folder.
 */
char *recipe_find_tool(const Recipe *recipe, const Bindings *bindings, const char *name);

/*
 * Returns the paths of what the manifest requires and depends on, of its commands' programs, and of
 * the other files that it names outside {dir}, such as scripts.
 */
GPtrArray *recipe_tools(const Recipe *recipe);

/* Each returns whether `verdict` is still `ok`. */
bool recipe_check_tools(const Recipe *recipe, const Bindings *bindings, Verdict *verdict);
bool recipe_write_files(const Recipe *recipe, const char *folder, Verdict *verdict);
bool recipe_run(const Recipe *recipe, Step step, const char *folder, Verdict *verdict);
