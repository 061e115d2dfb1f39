/* breakeven translate and explain: each runs one step of a variant alone, and hands over the
 * result. */
#include "devices/base/protocol.h"
#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/build/recipe.h"
#include "harness/catalog/variant.h"
#include "harness/catalog/workload.h"
#include "harness/commands/commands.h"
#include "harness/platform/machine.h"
#include "signature/base/text.h"
#include "signature/entry.h"
#include "signature/prepare.h"

#include <stdio.h>
#include <string.h>

#define EXPLANATION "explanation.txt"

typedef struct {
    SourceOptions source;
    char *variant;
    char *output;
    gboolean strict;
    Step step;
    double timeout_s;
} Request;

static void request_clear(Request *request)
{
    source_options_clear(&request->source);
    g_free(request->variant);
    g_free(request->output);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Request, request_clear)

/* The step runs in another folder, so the paths among the compiler's flags are made absolute. */
static void add_compiler_flags(SourceOptions *source, char *const *flags)
{
    static const char *const take_path[] = { "-I",         "-isystem", "-iquote",
                                             "-idirafter", "-include", NULL };
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();

    g_strv_builder_addv(all, (const char **)source->cppflags);
    for (size_t i = 0; flags[i] != NULL; i++) {
        bool is_joined = g_str_has_prefix(flags[i], "-I") && flags[i][2] != '\0';
        bool follows = i > 0 && g_strv_contains(take_path, flags[i - 1]) &&
                       g_file_test(flags[i], G_FILE_TEST_EXISTS);
        g_autofree char *path = paths_absolute(flags[i] + (is_joined ? 2 : 0));
        g_autofree char *flag =
            g_strconcat(is_joined ? "-I" : "", is_joined || follows ? path : flags[i], NULL);

        g_strv_builder_add(all, flag);
    }
    g_strfreev(source->cppflags);
    source->cppflags = g_strv_builder_end(all);
}

/* Returns NULL, for the original itself, unless there are notes to write into a copy. */
static GPtrArray *prepare_copy(const char *path, const char *text, const GPtrArray *notes)
{
    g_autoptr(GString) prepared = g_string_new(text);
    g_autofree char *name = g_path_get_basename(path);

    prepare_append_notes(prepared, notes);
    if (g_str_equal(prepared->str, text)) {
        return NULL;
    }
    GPtrArray *files = settings_new();
    settings_put(files, name, prepared->str);
    return files;
}

static bool deliver(const Recipe *recipe, const char *folder, const Request *request,
                    GError **error)
{
    const char *output = request->output;
    const char *written =
        request->step == STEP_EXPLAIN ? "{dir}/" EXPLANATION : recipe->manifest->translated;
    g_autofree char *path = request->step == STEP_EXPLAIN
                                ? g_build_filename(folder, EXPLANATION, NULL)
                                : recipe_translated_path(recipe, folder);
    g_autofree char *text = NULL;
    size_t length = 0;

    if (!g_file_get_contents(path, &text, &length, NULL)) {
        return harness_fail(
            error, "%s: the %s step did not write '%s'%s", recipe->manifest->path,
            manifest_step_keys[request->step], written,
            request->step == STEP_TRANSLATE ? "; name its output with the key 'translated'" : "");
    }
    if (output == NULL || g_str_equal(output, "-")) {
        return fwrite(text, 1, length, stdout) == length ||
               harness_fail(error, "cannot write to standard output");
    }
    g_autofree char *target = paths_absolute(output);

    return text_save(target, text, length, error);
}

/* A `note:` is about what the user chose to keep there. */
static bool leaves_work_to_host(const char *log)
{
    return g_regex_match_simple("^(?!.*: note: ).*" MARK_ON_HOST, log,
                                G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

static ExitStatus run_step(const Recipe *recipe, const Request *request, GError **error)
{
    g_autoptr(TemporaryFolder) folder = temporary_folder_new(error);
    g_auto(Verdict) verdict = verdict_new();

    if (folder == NULL) {
        return EXIT_USAGE;
    }
    g_autoptr(Bindings) bindings = recipe_bind(recipe, folder);
    bool ok = recipe_check_tools(recipe, bindings, &verdict) &&
              recipe_write_files(recipe, folder, &verdict) &&
              recipe_run(recipe, request->step, folder, &verdict);
    if (ok || verdict.status == STATUS_UNSUPPORTED) {
        fputs(verdict.log->str, stderr);

    } else {
        bool speaks_for_itself = verdict.is_bad_input && verdict.log->len > 0;

        harness_fail(error, "%s",
                     speaks_for_itself ? g_strchomp(verdict.log->str) : verdict.reason->str);
        return verdict.status == STATUS_UNAVAILABLE || verdict.is_bad_input ? EXIT_USAGE
                                                                            : EXIT_FAULT;
    }
    if (!ok || (request->strict && leaves_work_to_host(verdict.log->str))) {
        harness_fail(error, "'%s' refused '%s'%s", recipe->manifest->name, recipe->path,
                     ok ? ": --strict leaves nothing to the host" : "");
        return EXIT_REFUSAL;
    }
    return deliver(recipe, folder, request, error) ? EXIT_FINE : EXIT_USAGE;
}

static bool check_request(const Request *request, const GPtrArray *variants, const char *path,
                          GError **error)
{
    const Variant *variant = variants->pdata[0];
    g_autofree char *input = paths_absolute(path);
    g_autofree char *output = paths_absolute(request->output != NULL ? request->output : "-");

    if (variants->len > 1) {
        return harness_fail(error, "'%s' takes one variant, not %u",
                            manifest_step_keys[request->step], variants->len);
    }
    if (variant->manifest->steps[request->step]->len == 0) {
        return harness_fail(error, "the variant '%s' has no %s step", variant->label,
                            manifest_step_keys[request->step]);
    }
    return !g_str_equal(input, output) ||
           harness_fail(error, "the output would replace the input '%s'", path);
}

/* Naming a workload's C file means the file beside it that the variant reads. */
static char *input_for(const Variant *variant, const char *path)
{
    return g_str_has_suffix(path, ".c") && !g_str_has_suffix(path, variant->manifest->input->suffix)
               ? workload_companion(path, variant->manifest->input->suffix)
               : g_strdup(path);
}

static ExitStatus translate(const Request *request, const char *named, GError **error)
{
    g_autoptr(GPtrArray) variants =
        variants_parse(request->variant != NULL ? request->variant : "omp", error);
    g_autofree char *path = variants != NULL ? input_for(variants->pdata[0], named) : NULL;
    g_autofree char *text = variants != NULL ? text_load(path, error) : NULL;

    if (text == NULL || !check_request(request, variants, path, error)) {
        return EXIT_USAGE;
    }
    g_autoptr(GPtrArray) files = prepare_copy(path, text, request->source.notes);
    g_autofree char *stem = entry_stem(path);
    g_auto(GStrv) environment = g_get_environ();
    Recipe recipe = { .manifest = ((const Variant *)variants->pdata[0])->manifest,
                      .options = &request->source,
                      .environment = environment,
                      .threads = machine_cores(),
                      .timeout_s = request->timeout_s,
                      .extra_sources = request->source.extra_sources,
                      .path = path,
                      .stem = stem,
                      .entry = request->source.entry != NULL ? request->source.entry : "",
                      .files = files };
    return run_step(&recipe, request, error);
}

static ExitStatus run_request(Request *request, Invocation *invocation,
                              const GOptionEntry *own_entries, GError **error)
{
    const GOptionEntry entries[] = {
        { "variant", 0, 0, G_OPTION_ARG_FILENAME, (void *)&request->variant,
          "A name or a manifest, with any :key=value (omp)", "VARIANT" },
        { "build-timeout", 0, 0, G_OPTION_ARG_DOUBLE, &request->timeout_s,
          "Give up on a command of the translator after this long (600)", "SECONDS" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    invocation_add_flags(invocation, own_entries);
    source_options_register(&request->source, invocation);
    request->timeout_s = BUILD_TIMEOUT_S;
    if (!invocation_parse(invocation, 1, 1, error) ||
        !options_check_seconds("--build-timeout", request->timeout_s, error) ||
        !source_options_resolve(&request->source, NULL, error)) {
        return EXIT_USAGE;
    }
    add_compiler_flags(&request->source, invocation->rest);
    return translate(request, invocation->words[0], error);
}

ExitStatus cmd_translate(Invocation *invocation, GError **error)
{
    g_auto(Request) request = { .step = STEP_TRANSLATE };
    const GOptionEntry entries[] = {
        { "output", 'o', 0, G_OPTION_ARG_FILENAME, (void *)&request.output,
          "Write the translation here (standard output)", "FILE" },
        { "strict", 0, 0, G_OPTION_ARG_NONE, &request.strict,
          "Refuse rather than leave a loop on the host", NULL },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    return run_request(&request, invocation, entries, error);
}

ExitStatus cmd_explain(Invocation *invocation, GError **error)
{
    g_auto(Request) request = { .step = STEP_EXPLAIN };

    return run_request(&request, invocation,
                       (GOptionEntry[]){ { NULL, 0, 0, 0, NULL, NULL, NULL } }, error);
}
