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
#include "signature/base/text.h"
#include "signature/entry.h"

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
    build->extra_sources = workload->source->extra_sources;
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
    g_clear_pointer(&build->parts, g_ptr_array_unref);
    g_strfreev(build->command);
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
    g_autofree char *known = fingerprint_recipe(recipe);
    /* A script may call or import anything, so what an earlier run built with it may be stale. */
    g_autofree char *key =
        build->manifest->lists_its_tools ? g_strdup(known) : cache_key_for_this_run(known);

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

/* The recipe borrows `paths`, which holds the input, the host file and the stem. */
static Recipe recipe_of(const Build *build, const Site *site, GPtrArray *paths)
{
    const Workload *workload = build->workload;
    const Signature *signature = workload->signature;
    const Input *input = build->manifest->input;
    bool is_program = workload->files != NULL;

    g_ptr_array_add(paths, is_program ? g_strdup(signature->path)
                                      : workload_companion(signature->path, input->suffix));
    g_ptr_array_add(paths, workload_companion(signature->path, input->host_suffix));
    g_ptr_array_add(paths, is_program && build->path != NULL ? entry_stem(build->path)
                                                             : g_strdup(workload->stem));
    return (Recipe){ .manifest = build->manifest,
                     .options = workload->source,
                     .environment = site->platform->environment,
                     .threads = site->platform->threads,
                     .timeout_s = site->options->build_timeout_s,
                     .is_measured = !workload_has_main(workload),
                     .is_program = is_program,
                     .takes_user_cflags = workload_has_main(workload),
                     .extra_sources = build->extra_sources,
                     .path = build->path != NULL ? build->path : paths->pdata[0],
                     .stem = paths->pdata[2],
                     .entry = signature->entry,
                     .host = build->manifest->needs_host ? paths->pdata[1] : NULL,
                     .workload =
                         is_program || g_str_equal(input->suffix, ".c") ? NULL : WORKLOAD_FILE,
                     .includes = signature->includes };
}

Additions build_additions(const Build *build, const Site *site)
{
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    Recipe recipe = recipe_of(build, site, paths);

    return additions_find(&recipe, build->folder);
}

static bool check_takes_program(Build *build)
{
    bool takes = false;

    for (char **file = build->workload->files; *file != NULL; file++) {
        takes |= manifest_takes(build->manifest, *file);
    }
    return takes ||
           give_up(build, STATUS_UNSUPPORTED,
                   "its input is a file that stands beside a function's, and a program has none");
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
    return (!recipe.is_program || check_takes_program(build)) && check_exists(build, recipe.path) &&
           (recipe.host == NULL || check_exists(build, recipe.host)) &&
           recipe_check_tools(&recipe, bindings, &build->verdict) &&
           (!g_str_equal(build->target, "opencl") || site->platform->device != NULL ||
            give_up(build, STATUS_UNAVAILABLE, site->platform->problem));
}

static bool gather_files(Build *build, const char *path, GPtrArray *files)
{
    const Workload *workload = build->workload;
    const char *prepared = workload->signature->prepared;
    bool is_prepared = prepared != NULL && g_str_equal(path, workload->signature->path);
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = build->text != NULL ? g_strdup(build->text)
                            : is_prepared       ? g_strdup(prepared)
                                                : text_load(path, &error);

    if (error != NULL) {
        return give_up(build, STATUS_ERROR, error->message);
    }
    settings_put(files, name, text);
    if (workload->caller != NULL) {
        settings_put(files, CALLER_FILE, workload->caller);
    }
    if (prepared != NULL && !is_prepared) {
        settings_put(files, WORKLOAD_FILE, prepared);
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

static bool mentions(char *const *words, const char *pattern)
{
    g_autofree char *line = g_strjoinv(" ", (char **)words);

    return g_regex_match_simple(pattern, line, G_REGEX_RAW, 0);
}

GStrv build_command(const Build *build, const Site *site, const char *program)
{
    char *const *run = build->manifest->run;
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    Recipe recipe = recipe_of(build, site, paths);
    g_autoptr(Bindings) bindings = recipe_bind(&recipe, build->folder);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_addv(builder, (const char **)run);
    if (!mentions(run, "\\{(output|source|dir)\\}")) {
        g_strv_builder_add(builder, "{output}");
    }
    if (!mentions(run, "\\{arguments\\}")) {
        g_strv_builder_add(builder, "{arguments}");
    }
    g_auto(GStrv) words = g_strv_builder_end(builder);

    bindings_set(bindings, "output", program);
    GStrv command = template_fill_command(words, bindings);
    char *tool = *command != NULL && !g_str_equal(*command, program)
                     ? recipe_find_tool(&recipe, bindings, *command)
                     : NULL;

    if (tool != NULL) {
        g_free(command[0]);
        command[0] = tool;
    }
    return command;
}
