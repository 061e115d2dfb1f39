/* Applies a manifest to one source file: binds its placeholders, and runs its steps. */
#include "harness/build/recipe.h"

#include "devices/base/protocol.h"
#include "harness/base/log.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/platform/machine.h"
#include "harness/platform/offloaders.h"

#include "harness/rewrite/rewrite.h"
#include "signature/base/text.h"
#include "signature/entry.h"

#include <math.h>
#include <string.h>

#define EXIT_BAD_INPUT 2
#define EXIT_REFUSED 3

Verdict verdict_new(void)
{
    return (Verdict){ STATUS_OK, g_string_new(NULL), g_string_new(NULL), NAN, NAN, false };
}

void verdict_clear(Verdict *verdict)
{
    g_string_free(verdict->reason, TRUE);
    g_string_free(verdict->log, TRUE);
}

static char *source_path(const Recipe *recipe, const char *folder)
{
    g_autofree char *name = g_path_get_basename(recipe->path);

    if (recipe->files == NULL) {
        return *recipe->manifest->rewrites != NULL ? g_build_filename(folder, name, NULL)
                                                   : paths_absolute(recipe->path);
    }
    return g_build_filename(folder, ((const Setting *)recipe->files->pdata[0])->key, NULL);
}

static void bind_owned(Bindings *bindings, const char *name, char *word)
{
    bindings_set(bindings, name, word);
    g_free(word);
}

static void bind_flags(Bindings *bindings, const Recipe *recipe)
{
    g_autofree char *typed_folder = g_path_get_dirname(recipe->path);
    g_autofree char *folder = paths_absolute(typed_folder);
    g_autofree char *beside = g_strconcat("-I", folder, NULL); /* {source} is only a copy */
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) compiler = machine_compiler();
    g_auto(GStrv) cxx = machine_cxx_compiler();
    g_auto(GStrv) cflags = NULL;
    g_auto(GStrv) arguments = NULL;

    if (!recipe->is_in_users_build) {
        g_strv_builder_add(builder, beside);
    }
    g_strv_builder_addv(builder, (const char **)recipe->options->cppflags);
    g_auto(GStrv) cppflags = g_strv_builder_end(builder);
    g_shell_parse_argv(source_options_cflags(recipe->options), NULL, &cflags, NULL);
    if (recipe->options->arguments != NULL) {
        g_shell_parse_argv(recipe->options->arguments, NULL, &arguments, NULL);
    }
    bindings_set_words(bindings, "arguments", arguments);
    bindings_set_words(bindings, "user_cflags",
                       recipe->takes_user_cflags && recipe->options->cflags != NULL ? cflags
                                                                                    : NULL);
    bindings_set_words(bindings, "cc", compiler);
    bindings_set_words(bindings, "cxx", cxx);
    bindings_set_words(bindings, "cflags", cflags);
    bindings_set_words(bindings, "cppflags", cppflags);
    bindings_set_words(bindings, "extra_sources", recipe->extra_sources);
    bindings_set_words(bindings, "libs", recipe->options->libs);
}

Bindings *recipe_bind(const Recipe *recipe, const char *folder)
{
    Bindings *bindings = bindings_new();
    g_autofree char *manifest_dir = g_path_get_dirname(recipe->manifest->path);

    bindings_set(bindings, "root", recipe->manifest->root);
    bindings_set(bindings, "prefix", recipe->manifest->prefix);
    bind_owned(bindings, "source", source_path(recipe, folder));
    bind_owned(bindings, "host", recipe->host != NULL ? paths_absolute(recipe->host) : NULL);
    bind_owned(bindings, "output", g_strdup_printf("%s/%s.so", folder, recipe->stem));
    bind_owned(bindings, "threads", g_strdup_printf("%d", recipe->threads));
    bindings_set(bindings, "dir", folder);
    bind_owned(bindings, "workload",
               recipe->workload != NULL ? g_build_filename(folder, recipe->workload, NULL)
                                        : source_path(recipe, folder));
    bindings_set(bindings, "clang", "clang-" BREAKEVEN_LLVM_VERSION);
    bindings_set(bindings, "clang_prefix", offloaders_clang_prefix());
    if (recipe->manifest->needs_offloaders) {
        bindings_set(bindings, "clang_offload", offloaders_clang_flag());
        bindings_set(bindings, "gcc_offload", offloaders_gcc_flag());
    }
    bind_owned(bindings, "one_thread", paths_installed("lib/libbreakeven-one-thread.a"));
    bindings_set(bindings, "manifest_dir", manifest_dir);
    bindings_set(bindings, "stem", recipe->stem);
    bindings_set(bindings, "source_suffix", path_is_cpp(recipe->path) ? ".cpp" : ".c");
    bindings_set(bindings, "entry", recipe->entry);
    bindings_set(bindings, "measured", recipe->is_measured ? recipe->entry : "");
    bindings_set(bindings, "openblas_core", machine_openblas_core());
    bind_flags(bindings, recipe);
    for (guint i = 0; i < recipe->manifest->options->len; i++) {
        const Setting *option = recipe->manifest->options->pdata[i];

        /* An option's value may itself use the placeholders above. */
        bind_owned(bindings, option->key, template_fill(option->value, bindings));
    }
    return bindings;
}

char *recipe_translated_path(const Recipe *recipe, const char *folder)
{
    g_autoptr(Bindings) bindings = recipe_bind(recipe, folder);
    g_autofree char *name = template_fill(recipe->manifest->translated, bindings);

    return g_canonicalize_filename(name, folder);
}

GStrv recipe_environment(const Recipe *recipe, const Bindings *bindings)
{
    GStrv environment = g_strdupv((char **)recipe->environment);

    for (guint i = 0; i < recipe->manifest->environment->len; i++) {
        const Setting *variable = recipe->manifest->environment->pdata[i];
        g_autofree char *value = template_fill(variable->value, bindings);

        environment = *value != '\0' ? g_environ_setenv(environment, variable->key, value, TRUE)
                                     : g_environ_unsetenv(environment, variable->key);
    }
    return environment;
}

static char *find_library(const char *name)
{
    g_auto(GStrv) compiler = machine_compiler();
    g_autofree char *flag = g_strconcat("-print-file-name=", name, NULL);
    g_autofree char *path = process_first_line((char *[]){ compiler[0], flag, NULL }, NULL);

    return path != NULL && g_path_is_absolute(path) ? g_steal_pointer(&path) : NULL;
}

static char *find_program(const char *name, const char *search_path)
{
    g_auto(GStrv) folders =
        g_strsplit(search_path != NULL ? search_path : "/usr/bin:/bin", ":", -1);

    for (char **folder = folders; *folder != NULL; folder++) {
        g_autofree char *path = g_build_filename(*folder, name, NULL);

        if (g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
            g_file_test(path, G_FILE_TEST_IS_EXECUTABLE)) {
            return g_canonicalize_filename(path, NULL);
        }
    }
    return NULL;
}

char *recipe_find_tool(const Recipe *recipe, const Bindings *bindings, const char *name)
{
    if (strchr(name, '/') != NULL) {
        g_autofree char *manifest_dir = g_path_get_dirname(recipe->manifest->path);
        g_autofree char *path = g_canonicalize_filename(name, manifest_dir);

        return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
    }
    if (g_str_has_suffix(name, ".so")) {
        return find_library(name);
    }
    g_auto(GStrv) environment = recipe_environment(recipe, bindings);
    return find_program(name, g_environ_getenv(environment, "PATH"));
}

/* The flag keeps a function's names apart from the worker's; but a program's files may each define
 * one, as they do C++'s inline variables. */
static void drop_symbolic(GStrv command)
{
    char **kept = command;

    for (char **word = command; *word != NULL; word++) {
        if (g_str_equal(*word, "-Wl,-Bsymbolic")) {
            g_free(*word);
        } else {
            *kept++ = *word;
        }
    }
    *kept = NULL;
}

GPtrArray *recipe_commands(const Recipe *recipe, Step step, const Bindings *bindings)
{
    const GPtrArray *templates = recipe->manifest->steps[step];
    GPtrArray *commands = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);

    for (guint i = 0; i < templates->len; i++) {
        GStrv command = template_fill_command(templates->pdata[i], bindings);
        /* What is not found may yet be made by an earlier command. */
        char *tool = *command != NULL ? recipe_find_tool(recipe, bindings, command[0]) : NULL;

        if (recipe->is_program) {
            drop_symbolic(command);
        }
        if (tool != NULL) {
            g_free(command[0]);
            command[0] = tool;
        }
        if (*command != NULL) {
            g_ptr_array_add(commands, g_steal_pointer(&command));
        }
        g_strfreev(command);
    }
    return commands;
}

static bool report_missing(const Recipe *recipe, const char *name, Verdict *verdict)
{
    g_autoptr(Bindings) bindings = recipe_bind(recipe, ".");
    g_autofree char *advice = template_fill(recipe->manifest->install, bindings);

    verdict->status = STATUS_UNAVAILABLE;
    g_string_printf(verdict->reason, "cannot find '%s'; %s", name,
                    *advice != '\0' ? advice : "install it, or add its folder to PATH");
    return false;
}

bool recipe_check_tools(const Recipe *recipe, const Bindings *bindings, Verdict *verdict)
{
    g_auto(GStrv) names = template_fill_command(recipe->manifest->required, bindings);

    for (char **name = names; *name != NULL; name++) {
        g_autofree char *path = recipe_find_tool(recipe, bindings, *name);

        if (path == NULL) {
            return report_missing(recipe, *name, verdict);
        }
    }
    return true;
}

/* Overwrites {source}, which is a copy. */
static bool rewrite_source(const Recipe *recipe, const char *folder, Verdict *verdict)
{
    g_autoptr(Bindings) bindings = recipe_bind(recipe, folder);
    g_auto(GStrv) compiler = template_fill_command((char *[]){ "{cc}", NULL }, bindings);
    g_auto(GStrv) cppflags = template_fill_command((char *[]){ "{cppflags}", NULL }, bindings);
    g_autofree char *source = source_path(recipe, folder);
    g_autoptr(GError) error = NULL;
    g_autofree char *given = text_load(recipe->files != NULL ? source : recipe->path, &error);
    Rewriting job = { recipe->path, folder, recipe->is_measured ? recipe->entry : "", compiler,
                      cppflags };
    g_autofree char *text = given != NULL && !path_is_cpp(source)
                                ? rewrite(&job, given, recipe->manifest->rewrites, &error)
                                : NULL;
    bool lacks_scop = text != NULL &&
                      g_strv_contains((const char *const *)recipe->manifest->rewrites, "scop") &&
                      !g_regex_match_simple("#\\s*pragma\\s+scop", text, G_REGEX_RAW, 0);

    if (text != NULL && !lacks_scop && paths_write(source, text, &error)) {
        return true;
    }
    verdict->status = text != NULL && !lacks_scop ? STATUS_ERROR : STATUS_UNSUPPORTED;
    g_string_printf(verdict->reason, "%s: %s", recipe->path,
                    error != NULL ? error->message
                    : lacks_scop
                        ? "it has no '#pragma scop', and no loop nest that could be marked as one"
                        : "only C can be rewritten");
    g_string_append_printf(verdict->log, "%s\n", verdict->reason->str);
    return false;
}

bool recipe_write_files(const Recipe *recipe, const char *folder, Verdict *verdict)
{
    for (guint i = 0; recipe->files != NULL && i < recipe->files->len; i++) {
        const Setting *file = recipe->files->pdata[i];
        g_autofree char *path = g_build_filename(folder, file->key, NULL);
        g_autoptr(GError) error = NULL;

        if (!g_file_set_contents_full(path, file->value, -1, 0, 0666, &error)) {
            verdict->status = STATUS_ERROR;
            g_string_assign(verdict->reason, error->message);
            return false;
        }
    }
    return *recipe->manifest->rewrites == NULL || rewrite_source(recipe, folder, verdict);
}

static bool judge(const Recipe *recipe, const char *tool, const Outcome *outcome, const char *log,
                  Verdict *verdict)
{
    g_autofree char *end = outcome_describe(outcome);
    g_autofree char *name = g_path_get_basename(tool);

    if (outcome_succeeded(outcome)) {
        log_append_marked(verdict->reason, log, MARK_ON_HOST);
        log_append_marked(verdict->reason, log, MARK_REMARK);
        return true;
    }
    if (outcome->end == END_NOT_STARTED && strchr(tool, '/') == NULL) {
        return report_missing(recipe, tool, verdict);
    }
    bool is_refusal = outcome->end == END_EXITED && outcome->code == EXIT_REFUSED;
    verdict->is_bad_input = outcome->end == END_EXITED && outcome->code == EXIT_BAD_INPUT;
    verdict->status = is_refusal                      ? STATUS_UNSUPPORTED
                      : outcome->end == END_TIMED_OUT ? STATUS_TIMEOUT
                                                      : STATUS_ERROR;
    g_string_truncate(verdict->reason, 0);
    if (!is_refusal || *log == '\0') {
        g_string_printf(verdict->reason, "'%s' %s", name, end);
    }
    if (outcome->end == END_TIMED_OUT) {
        g_string_append_printf(verdict->reason, " after %g s; --build-timeout allows more",
                               recipe->timeout_s);
    }
    log_append_excerpt(verdict->reason, log);
    if (outcome->end == END_NOT_STARTED && g_str_has_prefix(tool, recipe->manifest->root)) {
        log_append_line(verdict->reason, "note: {root} is the git checkout that you are in, and "
                                         "{manifest_dir} the manifest's folder");
    }
    return false;
}

bool recipe_run(const Recipe *recipe, Step step, const char *folder, Verdict *verdict)
{
    g_autoptr(Bindings) bindings = recipe_bind(recipe, folder);
    g_autoptr(GPtrArray) commands = recipe_commands(recipe, step, bindings);
    g_auto(GStrv) environment = recipe_environment(recipe, bindings);
    g_autofree char *source = source_path(recipe, folder);
    /* A plain copy has the same line numbers. */
    g_autofree char *shown =
        g_strconcat(recipe->path, *recipe->manifest->rewrites != NULL ? " (rewritten)" : "", NULL);
    double total_ns = 0;

    for (guint i = 0; i < commands->len; i++) {
        char **argv = commands->pdata[i];
        g_autoptr(Outcome) outcome = process_run(&(Launch){ .argv = argv,
                                                            .folder = folder,
                                                            .environment = environment,
                                                            .timeout_s = recipe->timeout_s });
        g_autoptr(GString) log = g_string_new(*outcome->err != '\0' ? outcome->err : outcome->out);

        g_string_replace(log, source, shown, 0);
        g_string_append(verdict->log, log->str);
        if (!judge(recipe, argv[0], outcome, log->str, verdict)) {
            return false;
        }
        total_ns += (double)outcome->elapsed_ns;
        verdict->step_ns = total_ns;
        verdict->translate_ns = step == STEP_TRANSLATE ? total_ns : verdict->translate_ns;
    }
    return true;
}
