/* The flags that say how to read, compile and start a workload. */
#include "harness/options/source_options.h"

#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "results/base/groups.h"
#include "signature/notes.h"

/* Without the last flag, -fPIC would keep a file's external helpers from being inlined. */
#define DEFAULT_CFLAGS "-O3 -march=native -fno-semantic-interposition"

void source_options_register(SourceOptions *options, Invocation *invocation)
{
    /* GLib leaves file names as they are, but would recode strings by the locale. */
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg list = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[] = {
        { "entry", 0, 0, text, (void *)&options->entry,
          "The function to measure, or a pattern such as 'kernel_*'", "NAME" },
        { "set", 0, 0, list, (void *)&options->sets, "Set scalars, as in n=100,dt=0.01", "N=V" },
        { "shape", 0, 0, list, (void *)&options->shapes, "Give a pointer its extents",
          "'a[n][m]'" },
        { "scratch", 0, 0, list, (void *)&options->scratches, "Do not check this array", "NAME" },
        { "range", 0, 0, list, (void *)&options->ranges, "Draw an input from this range",
          "NAME=LO:HI" },
        { "tolerance", 0, 0, list, (void *)&options->tolerances,
          "Allow this error in floats (1e-4) and doubles (1e-10)", "[NAME=]TOL" },
        { "init", 0, 0, text, (void *)&options->init,
          "Make inputs valid with this file's ENTRY_init", "FILE.c" },
        { "include", 'I', 0, list, (void *)&options->includes, "Look for headers here", "DIR" },
        { "define", 'D', 0, list, (void *)&options->defines, "Define a macro", "NAME[=VALUE]" },
        { "extra-source", 0, 0, list, (void *)&options->extra_sources,
          "Compile this file with the workload", "FILE.c" },
        { "library", 'l', 0, list, (void *)&options->libraries, "Link this library", "NAME" },
        { "library-path", 'L', 0, list, (void *)&options->library_folders,
          "Look for libraries here", "DIR" },
        { "cflags", 0, 0, text, (void *)&options->cflags,
          "Optimise every variant with these (-O3 -march=native)", "FLAGS" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
}

void source_options_register_program(SourceOptions *options, Invocation *invocation)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg list = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[] = {
        { "program", 0, 0, list, (void *)&options->programs,
          "Measure the whole program that these C or C++ files make", "FILE..." },
        { "capture", 0, 0, G_OPTION_ARG_NONE, &options->captures,
          "Take the function's arguments and globals from a run of the file's own main()", NULL },
        { "invocation", 0, 0, G_OPTION_ARG_INT, &options->invocation, "Capture this call of it (1)",
          "K" },
        { "arguments", 0, 0, text, (void *)&options->arguments,
          "The command line of main(), in which {n} is the size", "'{n} 5'" },
        { "stdin", 0, 0, text, (void *)&options->stdin_path, "Feed the program this file", "FILE" },
        { "input-file", 0, 0, list, (void *)&options->input_files,
          "Copy this file or folder to where the program runs", "FILE" },
        { "result", 0, 0, list, (void *)&options->results,
          "Check this file, which the program writes", "FILE" },
        { "ignore", 0, 0, list, (void *)&options->ignores, "Do not compare the lines that match",
          "REGEX" },
        { "time", 0, 0, text, (void *)&options->time,
          "Take the time from the line of output that matches", "REGEX" },
        { "name", 0, 0, text, (void *)&options->name, "Call the workload this in the results",
          "NAME" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
}

/* Steps run in another folder, so every path is made absolute. A link keeps its own name. */
static bool resolve_path(char **path, const char *folder, const char *flag, GFileTest test,
                         GError **error)
{
    if (*path == NULL || (**path == '\0' && g_str_equal(flag, "--program"))) {
        return true;
    }
    g_autofree char *typed = *path;
    g_autofree char *joined = folder != NULL && !g_path_is_absolute(typed)
                                  ? g_build_filename(folder, typed, NULL)
                                  : g_strdup(typed);
    g_autofree char *parent = g_path_get_dirname(joined);
    g_autofree char *absolute = paths_absolute(parent);
    g_autofree char *name = g_path_get_basename(joined);

    *path = test == G_FILE_TEST_EXISTS ? g_canonicalize_filename(name, absolute)
                                       : paths_absolute(joined);
    return g_file_test(*path, test) ||
           harness_fail(error, "%s: there is no %s '%s'", flag,
                        test == G_FILE_TEST_IS_DIR ? "folder" : "file", joined);
}

static bool resolve_paths(GStrv paths, const char *folder, const char *flag, GFileTest test,
                          GError **error)
{
    for (; paths != NULL && *paths != NULL; paths++) {
        if (!resolve_path(paths, folder, flag, test, error)) {
            return false;
        }
    }
    return true;
}

static bool check_patterns(const char *flag, char *const *patterns, GError **error)
{
    for (; patterns != NULL && *patterns != NULL; patterns++) {
        g_autoptr(GRegex) regex = g_regex_new(*patterns, G_REGEX_RAW, 0, error);

        if (regex == NULL) {
            g_prefix_error(error, "%s: ", flag);
            return false;
        }
    }
    return true;
}

static bool resolve_program(SourceOptions *options, const char *folder, GError **error)
{
    for (char **result = options->results; result != NULL && *result != NULL; result++) {
        if (g_regex_match_simple("^/|(^|/)\\.\\.(/|$)|^$", *result, G_REGEX_RAW, 0)) {
            return harness_fail(
                error, "--result takes a path within the program's working folder, not '%s'",
                *result);
        }
    }
    if (options->invocation < 0 || (options->invocation > 0 && !options->captures)) {
        return harness_fail(error, "--invocation goes with --capture, and counts calls from 1");
    }
    if (options->arguments != NULL && *g_strstrip(options->arguments) != '\0' &&
        !g_shell_parse_argv(options->arguments, NULL, NULL, error)) {
        g_prefix_error(error, "--arguments: ");
        return false;
    }
    return resolve_paths(options->programs, folder, "--program", G_FILE_TEST_IS_REGULAR, error) &&
           resolve_path(&options->stdin_path, folder, "--stdin", G_FILE_TEST_IS_REGULAR, error) &&
           resolve_paths(options->input_files, folder, "--input-file", G_FILE_TEST_EXISTS, error) &&
           check_patterns("--ignore", options->ignores, error) &&
           check_patterns("--time", (char *[]){ options->time, NULL }, error);
}

static void add_prefixed(GStrvBuilder *flags, const char *prefix, char *const *words)
{
    for (; words != NULL && *words != NULL; words++) {
        g_autofree char *flag = g_strconcat(prefix, *words, NULL);

        g_strv_builder_add(flags, flag);
    }
}

static bool add_notes(GPtrArray *notes, NoteKind kind, const char *flag, char *const *texts,
                      GError **error)
{
    for (; texts != NULL && *texts != NULL; texts++) {
        if (!notes_parse(notes, kind, *texts, flag, error)) {
            return false;
        }
    }
    return true;
}

static void derive_flags(SourceOptions *options)
{
    g_autoptr(GStrvBuilder) cppflags = g_strv_builder_new();
    g_autoptr(GStrvBuilder) libs = g_strv_builder_new();

    add_prefixed(cppflags, "-I", options->includes);
    add_prefixed(cppflags, "-D", options->defines);
    options->cppflags = g_strv_builder_end(cppflags);
    add_prefixed(libs, "-L", options->library_folders);
    add_prefixed(libs, "-Wl,-rpath,", options->library_folders);
    add_prefixed(libs, "-l", options->libraries);
    g_strv_builder_add(libs, "-lm");
    options->libs = g_strv_builder_end(libs);
}

bool source_options_resolve(SourceOptions *options, const char *folder, GError **error)
{
    if (!resolve_paths(options->includes, folder, "-I", G_FILE_TEST_IS_DIR, error) ||
        !resolve_paths(options->library_folders, folder, "-L", G_FILE_TEST_IS_DIR, error) ||
        !resolve_paths(options->extra_sources, folder, "--extra-source", G_FILE_TEST_IS_REGULAR,
                       error) ||
        !resolve_path(&options->init, folder, "--init", G_FILE_TEST_IS_REGULAR, error) ||
        !resolve_program(options, folder, error)) {
        return false;
    }
    derive_flags(options);
    options->notes = notes_new();
    return add_notes(options->notes, NOTE_SET, "--set", options->sets, error) &&
           add_notes(options->notes, NOTE_SHAPE, "--shape", options->shapes, error) &&
           add_notes(options->notes, NOTE_SCRATCH, "--scratch", options->scratches, error) &&
           add_notes(options->notes, NOTE_RANGE, "--range", options->ranges, error) &&
           add_notes(options->notes, NOTE_TOLERANCE, "--tolerance", options->tolerances, error);
}

const char *source_options_cflags(const SourceOptions *options)
{
    return options->cflags != NULL ? options->cflags : DEFAULT_CFLAGS;
}

void shell_append(GString *command, const char *word)
{
    bool is_plain =
        g_regex_match_simple("^[-\\w./:,=+@%]+$", word, G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0);
    g_autofree char *quoted = is_plain ? g_strdup(word) : g_shell_quote(word);

    g_string_append_printf(command, "%s%s", command->len > 0 ? " " : "", quoted);
}

void shell_append_flag(GString *command, const char *flag, const char *value)
{
    if (value != NULL) {
        shell_append(command, flag);
        shell_append(command, value);
    }
}

static void append_each(GString *command, const char *flag, char *const *values)
{
    for (; values != NULL && *values != NULL; values++) {
        shell_append_flag(command, flag, *values);
    }
}

void source_options_append_flags(const SourceOptions *options, GString *command)
{
    shell_append_flag(command, "--entry", options->entry);
    shell_append_flag(command, "--init", options->init);
    shell_append_flag(command, "--cflags", options->cflags);
    append_each(command, "-I", options->includes);
    append_each(command, "-D", options->defines);
    append_each(command, "-L", options->library_folders);
    append_each(command, "-l", options->libraries);
    append_each(command, "--extra-source", options->extra_sources);
    shell_append_flag(command, "--arguments", options->arguments);
    shell_append_flag(command, "--stdin", options->stdin_path);
    append_each(command, "--input-file", options->input_files);
    append_each(command, "--result", options->results);
    append_each(command, "--ignore", options->ignores);
    shell_append_flag(command, "--time", options->time);
    shell_append_flag(command, "--name", options->name);
    g_string_append(command, options->captures ? " --capture" : "");
    if (options->invocation > 0) {
        g_string_append_printf(command, " --invocation %d", options->invocation);
    }
}

static void add_words_of(GStrvBuilder *builder, const SourceOptions *options)
{
    g_autoptr(GString) flags = g_string_new(NULL);
    g_auto(GStrv) words = NULL;

    source_options_append_flags(options, flags);
    append_each(flags, "--set", options->sets);
    append_each(flags, "--shape", options->shapes);
    append_each(flags, "--scratch", options->scratches);
    append_each(flags, "--range", options->ranges);
    append_each(flags, "--tolerance", options->tolerances);
    append_each(flags, "--size", options->sizes);
    if (g_shell_parse_argv(flags->str, NULL, &words, NULL)) {
        g_strv_builder_addv(builder, (const char **)words);
    }
}

SourceOptions *source_options_extend(const SourceOptions *outer, char *const *words,
                                     const char *folder, GStrv *operands, GError **error)
{
    g_autoptr(SourceOptions) options = g_new0(SourceOptions, 1);
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const GOptionEntry own[] = { { "size", 0, 0, G_OPTION_ARG_FILENAME_ARRAY,
                                   (void *)&options->sizes, NULL, NULL },
                                 { NULL, 0, 0, 0, NULL, NULL, NULL } };

    g_strv_builder_add(builder, "suite");
    g_strv_builder_addv(builder, words != NULL ? (const char **)words : (const char *[]){ NULL });
    if (outer != NULL) {
        add_words_of(builder, outer);
    }
    Invocation invocation = { .context = context,
                              .words = g_strv_builder_end(builder),
                              .flags = flags };

    g_option_context_set_help_enabled(context, FALSE);
    source_options_register(options, &invocation);
    source_options_register_program(options, &invocation);
    invocation_add_flags(&invocation, own);
    bool ok = invocation_parse(&invocation, 0, operands != NULL ? G_MAXUINT : 0, error) &&
              (*invocation.rest == NULL || harness_fail(error, "unexpected '--'")) &&
              source_options_resolve(options, folder, error);

    if (ok && operands != NULL) {
        *operands = g_steal_pointer(&invocation.words);
    }
    g_strfreev(invocation.words);
    g_strfreev(invocation.rest);
    return ok ? g_steal_pointer(&options) : NULL;
}

GPtrArray *source_options_placeholders(const SourceOptions *options)
{
    g_autofree char *defines =
        options->defines != NULL ? g_strjoinv(" ", options->defines) : g_strdup("");
    g_autofree char *text = g_strjoin(" ", defines, options->arguments, NULL);
    g_autoptr(GPtrArray) all = template_names(text);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < all->len; i++) {
        if (g_regex_match_simple("^[A-Za-z_]\\w*$", all->pdata[i], G_REGEX_RAW, 0) &&
            !texts_contain(names, all->pdata[i])) {
            g_ptr_array_add(names, g_strdup(all->pdata[i]));
        }
    }
    return names;
}

SourceOptions *source_options_fill(const SourceOptions *options, const Bindings *bindings)
{
    SourceOptions filled = {
        .entry = g_strdup(options->entry),
        .includes = g_strdupv(options->includes),
        .defines =
            options->defines != NULL ? template_fill_command(options->defines, bindings) : NULL,
        .extra_sources = g_strdupv(options->extra_sources),
        .library_folders = g_strdupv(options->library_folders),
        .libraries = g_strdupv(options->libraries),
        .cflags = g_strdup(options->cflags),
        .arguments =
            options->arguments != NULL ? template_fill(options->arguments, bindings) : NULL,
        .stdin_path = g_strdup(options->stdin_path),
        .input_files = g_strdupv(options->input_files),
        .results = g_strdupv(options->results),
        .ignores = g_strdupv(options->ignores),
        .time = g_strdup(options->time),
        .captures = options->captures,
        .invocation = options->invocation,
        .notes = g_ptr_array_ref(options->notes),
    };

    derive_flags(&filled);
    g_strfreev(filled.libs);
    filled.libs = g_strdupv(options->libs);
    return g_memdup2(&filled, sizeof filled);
}

const char *source_options_program_flag(const SourceOptions *options)
{
    return options->arguments != NULL     ? "--arguments"
           : options->stdin_path != NULL  ? "--stdin"
           : options->input_files != NULL ? "--input-file"
           : options->results != NULL     ? "--result"
           : options->ignores != NULL     ? "--ignore"
           : options->time != NULL        ? "--time"
                                          : NULL;
}

void source_options_free(SourceOptions *options)
{
    if (options != NULL) {
        source_options_clear(options);
        g_free(options);
    }
}

void source_options_clear(SourceOptions *options)
{
    GStrv lists[] = { options->includes,  options->defines,     options->extra_sources,
                      options->libraries, options->shapes,      options->library_folders,
                      options->scratches, options->tolerances,  options->ranges,
                      options->sets,      options->cppflags,    options->libs,
                      options->programs,  options->input_files, options->results,
                      options->ignores,   options->sizes };

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_strfreev(lists[i]);
    }
    g_clear_pointer(&options->notes, g_ptr_array_unref);
    g_free(options->cflags);
    g_free(options->init);
    g_free(options->entry);
    g_free(options->arguments);
    g_free(options->stdin_path);
    g_free(options->time);
    g_free(options->name);
}
