/*
 * Builds a workload by one manifest, through the cache. An entry is a folder and, written last, a
 * stamp beside it that holds the object's digest. Failures are never cached.
 */
#include "harness/build/build.h"

#include "harness/base/log.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/build/cache.h"
#include "harness/build/fingerprint.h"
#include "harness/build/tools.h"
#include "harness/job/caller.h"
#include "harness/platform/machine.h"
#include "signature/base/text.h"

#include <fcntl.h>
#include <math.h>
#include <sys/file.h>
#include <unistd.h>
#include <utime.h>

/* The prepared C file, for a variant whose input is another. */
#define WORKLOAD_FILE "breakeven-workload.c"

/* Compilers share this lock; a translator holds it alone, so that its time is its own. */
static GRWLock cores;

Build *build_new(const Workload *workload, const Manifest *manifest)
{
    Build *build = g_new0(Build, 1);

    build->workload = workload;
    build->manifest = manifest;
    build->verdict = verdict_new();
    return build;
}

Build *build_new_own(const Workload *workload, const Manifest *manifest)
{
    Build *build = build_new(workload, manifest);

    build->is_own = true;
    return build;
}

void build_free(Build *build)
{
    if (build == NULL) {
        return;
    }
    verdict_clear(&build->verdict);
    json_decref(build->warnings);
    json_decref(build->tools);
    json_decref(build->steps);
    g_strfreev(build->environment);
    g_free(build->object);
    g_free(build->folder);
    g_free(build->target);
    g_free(build);
}

static bool give_up(Build *build, Status status, const char *reason)
{
    build->verdict.status = status;
    g_string_assign(build->verdict.reason, reason);
    return false;
}

/* Digests every shared object in the folder, since a step may make more than the one. */
static json_t *digest_objects(const char *folder)
{
    g_autoptr(GPtrArray) names = paths_list(folder);
    json_t *digests = json_array();

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *digest = g_str_has_suffix(path, ".so") ? fingerprint_file(path) : NULL;

        if (digest != NULL) {
            json_array_append_new(digests, json_string(digest));
        }
    }
    return digests;
}

static bool read_stamp(Build *build, const char *path)
{
    g_autoptr(json_t) stamp = json_load_file(path, 0, NULL);
    g_autoptr(json_t) digests = digest_objects(build->folder);
    const json_t *translate_ns = json_object_get(stamp, "translate_ns");

    if (!json_equal(digests, json_object_get(stamp, "objects")) ||
        !json_is_array(json_object_get(stamp, "tools"))) {
        return false;
    }
    build->tools = json_incref(json_object_get(stamp, "tools"));
    build->warnings = json_incref(json_object_get(stamp, "warnings"));
    g_string_assign(build->verdict.reason, json_text_at(stamp, "reason"));
    build->verdict.translate_ns =
        json_is_number(translate_ns) ? json_number_value(translate_ns) : NAN;
    return true;
}

static void write_stamp(const Build *build, const char *path)
{
    g_autoptr(json_t) stamp = json_pack(
        "{sO sO so so so}", "tools", build->tools, "warnings", build->warnings, "objects",
        digest_objects(build->folder), "reason", json_from_text(build->verdict.reason->str),
        "translate_ns", json_from_number(build->verdict.translate_ns));

    json_dump_file(stamp, path, 0);
}

static bool run_steps(Build *build, const Recipe *recipe)
{
    bool ok = true;

    paths_remove_tree(build->folder);
    g_mkdir_with_parents(build->folder, 0700);
    if (!recipe_write_files(recipe, build->folder, &build->verdict)) {
        return false;
    }
    if (build->manifest->steps[STEP_TRANSLATE]->len > 0) {
        g_rw_lock_writer_lock(&cores);
        ok = recipe_run(recipe, STEP_TRANSLATE, build->folder, &build->verdict);
        g_rw_lock_writer_unlock(&cores);
    }
    g_rw_lock_reader_lock(&cores);
    ok = ok && recipe_run(recipe, STEP_BUILD, build->folder, &build->verdict);
    g_rw_lock_reader_unlock(&cores);
    return ok && (g_file_test(build->object, G_FILE_TEST_IS_REGULAR) ||
                  give_up(build, STATUS_ERROR, "the build step did not write {output}"));
}

static json_t *describe_steps(const Recipe *recipe, const Bindings *bindings)
{
    json_t *steps = json_object();

    for (Step step = STEP_TRANSLATE; step <= STEP_BUILD; step++) {
        g_autoptr(GPtrArray) commands = recipe_commands(recipe, step, bindings);
        json_t *list = json_array();

        for (guint i = 0; i < commands->len; i++) {
            json_t *words = json_array();

            for (char **word = commands->pdata[i]; *word != NULL; word++) {
                json_array_append_new(words, json_from_text(*word));
            }
            json_array_append_new(list, words);
        }
        json_object_set_new(steps, manifest_step_keys[step], list);
    }
    return steps;
}

static void describe_outcome(Build *build, const Recipe *recipe)
{
    g_autoptr(GPtrArray) paths = build->is_own ? g_ptr_array_new() : recipe_tools(recipe);

    g_rw_lock_reader_lock(&cores);
    build->tools = tools_describe(paths);
    g_rw_lock_reader_unlock(&cores);
    build->warnings = json_array();
    log_list_warnings(build->warnings, build->verdict.log->str);
}

static void fill_entry(Build *build, const Recipe *recipe)
{
    g_autofree char *cache = cache_of_builds();
    g_autofree char *key = fingerprint_recipe(recipe);

    build->folder = g_build_filename(cache, key, NULL);
    g_autoptr(Bindings) bindings = recipe_bind(recipe, build->folder);
    build->object = template_fill("{output}", bindings);
    build->environment = recipe_environment(recipe, bindings);
    build->steps = describe_steps(recipe, bindings);

    /* The stamp is also the lock, so it is emptied rather than removed. */
    g_autofree char *stamp = g_strconcat(build->folder, ".json", NULL);
    int lock = open(stamp, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    flock(lock, LOCK_EX);
    if (!read_stamp(build, stamp)) {
        cache_note_growth();
        bool is_built =
            ftruncate(lock, 0) == 0
                ? run_steps(build, recipe)
                : give_up(build, STATUS_ERROR, "cannot write the cache; set BREAKEVEN_CACHE_DIR");

        describe_outcome(build, recipe);
        if (is_built && process_interrupt() == 0) {
            write_stamp(build, stamp);
        }
    }
    /* The cache drops what has gone unused for longest. */
    utime(stamp, NULL);
    utime(build->folder, NULL);
    if (lock >= 0) {
        close(lock);
    }
}

static bool check_exists(Build *build, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *reason = g_strdup_printf("there is no '%s' beside the workload", name);

    return g_file_test(path, G_FILE_TEST_EXISTS) || give_up(build, STATUS_UNSUPPORTED, reason);
}

/* The recipe borrows `paths`, which holds the input and the host file. */
static Recipe recipe_of(const Build *build, const Site *site, GPtrArray *paths)
{
    const Signature *signature = build->workload->signature;

    g_ptr_array_add(paths, workload_companion(signature->path, build->manifest->input->suffix));
    g_ptr_array_add(paths,
                    workload_companion(signature->path, build->manifest->input->host_suffix));
    return (Recipe){ .manifest = build->manifest,
                     .options = &site->options->source,
                     .environment = site->platform->environment,
                     .threads = site->platform->threads,
                     .timeout_s = site->options->build_timeout_s,
                     .is_measured = true,
                     .path = build->path != NULL ? build->path : paths->pdata[0],
                     .stem = build->workload->stem,
                     .entry = signature->entry,
                     .host = build->manifest->needs_host ? paths->pdata[1] : NULL,
                     .workload =
                         g_str_equal(build->manifest->input->suffix, ".c") ? NULL : WORKLOAD_FILE,
                     .includes = signature->includes };
}

bool build_is_possible(Build *build, const Site *site)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    Recipe recipe = recipe_of(build, site, paths);
    g_autoptr(Bindings) bindings = recipe_bind(&recipe, ".");

    g_free(build->target);
    build->target = template_fill(build->manifest->target, bindings);
    g_autofree char *adaptive = template_fill(build->manifest->adaptive, bindings);
    build->adapts = g_strv_contains((const char *[]){ "yes", "true", NULL }, adaptive) ||
                    g_strv_contains((const char *[]){ "auto", "split", NULL }, build->target);
    return check_exists(build, recipe.path) &&
           (recipe.host == NULL || check_exists(build, recipe.host)) &&
           recipe_check_tools(&recipe, bindings, &build->verdict) &&
           (!g_str_equal(build->target, "opencl") || site->platform->device != NULL ||
            give_up(build, STATUS_UNAVAILABLE, site->platform->problem));
}

static bool gather_files(Build *build, const char *path, GPtrArray *files)
{
    const Signature *signature = build->workload->signature;
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *caller = caller_source(signature);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = g_str_equal(path, signature->path) ? g_strdup(signature->prepared)
                                                               : text_load(path, &error);

    if (error != NULL) {
        return give_up(build, STATUS_ERROR, error->message);
    }
    settings_put(files, name, text);
    settings_put(files, CALLER_FILE, caller);
    if (!g_str_equal(path, signature->path)) {
        settings_put(files, WORKLOAD_FILE, signature->prepared);
    }
    return true;
}

/* A Recipe with its files, and what it borrows. */
typedef struct {
    Recipe recipe;
    GPtrArray *paths;
    GPtrArray *files;
} Draft;

static void draft_clear(Draft *draft)
{
    g_ptr_array_unref(draft->files);
    g_ptr_array_unref(draft->paths);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Draft, draft_clear)

static bool draft_fill(Draft *draft, Build *build, const Site *site)
{
    draft->paths = g_ptr_array_new_with_free_func(g_free);
    draft->files = settings_new();
    draft->recipe = recipe_of(build, site, draft->paths);
    draft->recipe.files = draft->files;
    return build_is_possible(build, site) && gather_files(build, draft->recipe.path, draft->files);
}

void build_make(Build *build, const Site *site)
{
    g_auto(Draft) draft = { 0 };

    if (draft_fill(&draft, build, site)) {
        fill_entry(build, &draft.recipe);
    }
}

char *build_key(Build *build, const Site *site)
{
    g_auto(Draft) draft = { 0 };

    return draft_fill(&draft, build, site) ? fingerprint_recipe(&draft.recipe) : NULL;
}

double build_time_translation(Build *build, const Site *site)
{
    Step step = build->manifest->steps[STEP_TRANSLATE]->len > 0 ? STEP_TRANSLATE : STEP_BUILD;
    g_autoptr(TemporaryFolder) folder = temporary_folder_new(NULL);
    g_auto(Verdict) verdict = verdict_new();
    g_auto(Draft) draft = { 0 };

    if (!draft_fill(&draft, build, site) || folder == NULL ||
        !recipe_write_files(&draft.recipe, folder, &verdict) ||
        !recipe_run(&draft.recipe, step, folder, &verdict)) {
        g_string_assign(build->verdict.reason, verdict.reason->str);
        return NAN;
    }
    return verdict.step_ns;
}

GPtrArray *build_tools(const Build *build, const Site *site)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    Recipe recipe = recipe_of(build, site, paths);

    return recipe_tools(&recipe);
}

static void make_queued(void *build, void *site)
{
    build_make(build, site);
}

void build_make_all(const GPtrArray *builds, const Site *site)
{
    GThreadPool *pool = g_thread_pool_new(make_queued, (Site *)site, machine_cores(), TRUE, NULL);

    for (guint i = 0; i < builds->len; i++) {
        g_thread_pool_push(pool, builds->pdata[i], NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
}
