/* Has the translated file pass for the user's own: in diagnostics, __FILE__ and dependency files.
 */
#include "harness/wrapper/translation.h"

#include "devices/base/protocol.h"
#include "harness/base/paths.h"
#include "harness/wrapper/compiler.h"
#include "harness/wrapper/fates.h"
#include "signature/entry.h"

#include <glib/gstdio.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    const Wrapper *wrapper;
    const CompilerArgument *source;
    const char *folder;
    const char *object;
    char *translated; /* it has the source's own name, in `folder` */
    char *source_folder;
    char *dependency_file;
    char *target;
    Additions additions;
} Compilation;

static void job_clear(Compilation *job)
{
    g_free(job->translated);
    g_free(job->source_folder);
    g_free(job->dependency_file);
    g_free(job->target);
    additions_clear(&job->additions);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Compilation, job_clear)

/* Does nothing, and returns false, if the file cannot be read. */
static bool replace_in_file(const char *from, const char *to, const char *old, const char *new)
{
    g_autofree char *text = NULL;
    bool ok = g_file_get_contents(from, &text, NULL, NULL);
    g_autoptr(GString) changed = g_string_new(text);

    g_string_replace(changed, old, new, 0);
    return ok && paths_write(to, changed->str, NULL);
}

static char *line_directive(const char *path)
{
    g_autofree char *escaped = g_strescape(path, NULL);

    return g_strdup_printf("#line 1 \"%s\"\n", escaped);
}

static bool adopt_output(const Compilation *job, const Recipe *recipe)
{
    g_autofree char *written = recipe_translated_path(recipe, job->folder);
    g_autofree char *name = g_path_get_basename(job->source->word);
    g_autofree char *by_name = line_directive(name);
    g_autofree char *as_typed = line_directive(job->source->word);

    return replace_in_file(written, job->translated, by_name, as_typed);
}

static char *escaped_for_make(const char *path)
{
    GString *text = g_string_new(path);

    g_string_replace(text, "$", "$$", 0);
    g_string_replace(text, " ", "\\ ", 0);
    g_string_replace(text, "#", "\\#", 0);
    return g_string_free(text, FALSE);
}

static bool mend_dependencies(const Compilation *job)
{
    g_autofree char *ours = escaped_for_make(job->translated);
    g_autofree char *theirs = escaped_for_make(job->source->word);

    return !job->wrapper->line->writes_dependencies ||
           replace_in_file(job->dependency_file, job->dependency_file, ours, theirs);
}

static void add_words(GPtrArray *command, char *const *words)
{
    for (; *words != NULL; words++) {
        g_ptr_array_add(command, *words);
    }
}

static void add_for(GPtrArray *command, const CommandLine *line, ArgumentKind kind)
{
    for (guint i = 0; i < line->arguments->len; i++) {
        if (g_array_index(line->arguments, CompilerArgument, i).kind == kind) {
            argument_add_to(&g_array_index(line->arguments, CompilerArgument, i), command);
        }
    }
}

/* The manifest's flags come first, so that the user's overrule them. */
static GPtrArray *command_for(const Compilation *job, const char *path)
{
    GPtrArray *command = compiler_command(job->wrapper->compiler);

    add_words(command, (char *[]){ "-iquote", job->source_folder, NULL });
    g_ptr_array_extend(command, job->additions.compiling, NULL, NULL);
    add_for(command, job->wrapper->line, ARGUMENT_FLAG);
    add_words(command, (char *[]){ "-x", job->source->is_cpp ? "c++" : "c", (char *)path, "-x",
                                   "none", NULL });
    g_ptr_array_set_size(command,
                         (gint)command->len -
                             (job->additions.sources->len > 0 && path == job->translated ? 0 : 2));
    return command;
}

static int compile(const Compilation *job, bool is_quiet, char **log)
{
    const CommandLine *line = job->wrapper->line;
    g_autoptr(GPtrArray) command = command_for(job, job->translated);
    g_autofree char *own_folder = g_path_get_dirname(job->translated);
    g_autofree char *map =
        g_strdup_printf("-ffile-prefix-map=%s=%s", own_folder, job->source_folder);

    add_for(command, line, ARGUMENT_DEPENDENCY);
    if (line->writes_dependencies && line->dependency_file == NULL) {
        add_words(command, (char *[]){ "-MF", job->dependency_file, NULL });
    }
    if (line->writes_dependencies && !line->names_target && !line->only_compiles) {
        add_words(command, (char *[]){ "-MQ", job->target, NULL });
    }
    g_ptr_array_extend(command, job->additions.sources, NULL, NULL);
    add_words(command, job->additions.sources->len > 0 ? (char *[]){ "-r", "-nostdlib", NULL }
                                                       : (char *[]){ "-c", NULL });
    add_words(command, (char *[]){ map, "-o", (char *)job->object, is_quiet ? "-w" : NULL, NULL });
    return compiler_run(command, log);
}

/* Where the compiler speaks of generated code, the user hears what it says of the source instead.
 */
static bool compile_for_user(const Compilation *job, char **complaint)
{
    g_autofree char *log = NULL;
    g_autofree char *plain_log = NULL;
    g_autoptr(GPtrArray) check = command_for(job, job->source->word);
    bool ok = compile(job, false, &log) == 0;

    g_ptr_array_add(check, "-fsyntax-only");
    if (!ok || strstr(log, job->folder) != NULL) {
        g_clear_pointer(&log, g_free);
        if (compiler_run(check, &plain_log) != 0) {
            return false;
        }
        ok = ok || compile(job, true, &log) == 0;
    }
    if (ok) {
        fprintf(stderr, "%s", plain_log != NULL ? plain_log : log);
    } else {
        const char *error = strstr(log, "error");

        error = error != NULL ? error : log;
        *complaint = g_strdup_printf("its translation does not compile: %.*s",
                                     (int)strcspn(error, "\n"), error);
    }
    return ok;
}

static char *with_suffix(const char *path, const char *suffix)
{
    const char *dot = strrchr(path, '.');
    bool has_suffix = dot != NULL && strchr(dot, '/') == NULL;

    return g_strdup_printf("%.*s%s", (int)(has_suffix ? (size_t)(dot - path) : strlen(path)), path,
                           suffix);
}

static Compilation job_new(const Wrapper *wrapper, const Recipe *recipe,
                           const CompilerArgument *source, const char *folder, const char *object)
{
    const CommandLine *line = wrapper->line;
    g_autofree char *name = g_path_get_basename(source->word);
    char *target = line->output != NULL ? g_strdup(line->output) : with_suffix(name, ".o");
    Compilation job = { wrapper,
                        source,
                        folder,
                        object,
                        g_build_filename(folder, "as-named", name, NULL),
                        g_path_get_dirname(source->word),
                        line->dependency_file != NULL ? g_strdup(line->dependency_file)
                                                      : with_suffix(target, ".d"),
                        target,
                        additions_find(recipe, folder) };

    g_ptr_array_add(job.additions.compiling, g_strconcat("-iquote", folder, NULL));
    return job;
}

/* The notes on loops that are taken are for `breakeven loops`. */
static void print_log(const char *log)
{
    g_autoptr(GRegex) taken = g_regex_new("^.*: note: .* " TRANSLATED_PATTERN "\\n",
                                          G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *rest = g_regex_replace_literal(taken, log, -1, 0, "", 0, NULL);

    fputs(rest, stderr);
}

/* Returns NULL if the translator has only found nothing to do. */
static char *explain_failure(const Verdict *verdict)
{
    const char *text =
        verdict->is_bad_input && verdict->log->len > 0 ? verdict->log->str : verdict->reason->str;

    return verdict->status == STATUS_UNSUPPORTED ? NULL : g_strndup(text, strcspn(text, "\n"));
}

bool translation_compile(const Wrapper *wrapper, const CompilerArgument *source, const char *folder,
                         const char *object, char **note)
{
    g_autofree char *stem = entry_stem(source->word);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(Verdict) verdict = verdict_new();
    g_autofree char *reason = NULL;
    SourceOptions options = *wrapper->recipe.options;
    Recipe recipe = wrapper->recipe;

    g_strv_builder_addv(builder, (const char **)options.cppflags);
    if (source->is_cpp != path_is_cpp(source->word)) {
        g_strv_builder_add(builder, source->is_cpp ? "-xc++" : "-xc");
    }
    g_auto(GStrv) flags = options.cppflags = g_strv_builder_end(builder);

    recipe.options = &options;
    recipe.path = source->word;
    recipe.stem = stem;
    g_auto(Compilation) job = job_new(wrapper, &recipe, source, folder, object);
    bool ok = recipe_write_files(&recipe, folder, &verdict) &&
              recipe_run(&recipe, STEP_TRANSLATE, folder, &verdict);

    if (!ok) {
        reason = explain_failure(&verdict);
    } else if (wrapper->line->obstacle != NULL) {
        reason = g_strdup_printf("kernels cannot follow %s", wrapper->line->obstacle);
    } else if (!adopt_output(&job, &recipe)) {
        reason =
            g_strdup_printf("the translate step did not write '%s'", recipe.manifest->translated);
    }
    ok = ok && reason == NULL && compile_for_user(&job, &reason) && mend_dependencies(&job);
    if (reason == NULL) {
        print_log(verdict.log->str);
    }
    fates_record(source->word, verdict.log->str, reason);
    *note = reason != NULL ? g_strdup_printf("%s: note: '%s' compiles this file as it is: %s\n",
                                             source->word, recipe.manifest->name, reason)
                           : NULL;
    return ok;
}
