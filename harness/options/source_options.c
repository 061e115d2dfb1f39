/* The flags that say how to read and compile a workload's source. */
#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/options/options.h"

/* Without the last flag, -fPIC would keep a file's external helpers from being inlined. */
#define DEFAULT_CFLAGS "-O3 -march=native -fno-semantic-interposition"

void source_options_register(SourceOptions *options, Invocation *invocation)
{
    /* GLib leaves file names as they are, but would recode strings by the locale. */
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg list = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[] = {
        { "entry", 0, 0, text, (void *)&options->entry, "The function to measure", "NAME" },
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

/* Steps run in another folder, so every path is made absolute. */
static bool resolve_path(char **path, const char *flag, GFileTest test, GError **error)
{
    g_autofree char *typed = *path;

    *path = paths_absolute(typed);
    return g_file_test(*path, test) ||
           harness_fail(error, "%s: there is no %s '%s'", flag,
                        test == G_FILE_TEST_IS_DIR ? "folder" : "file", typed);
}

static bool resolve_paths(GStrv paths, const char *flag, GFileTest test, GError **error)
{
    for (; paths != NULL && *paths != NULL; paths++) {
        if (!resolve_path(paths, flag, test, error)) {
            return false;
        }
    }
    return true;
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

bool source_options_resolve(SourceOptions *options, GError **error)
{
    if (!resolve_paths(options->includes, "-I", G_FILE_TEST_IS_DIR, error) ||
        !resolve_paths(options->library_folders, "-L", G_FILE_TEST_IS_DIR, error) ||
        !resolve_paths(options->extra_sources, "--extra-source", G_FILE_TEST_IS_REGULAR, error) ||
        (options->init && !resolve_path(&options->init, "--init", G_FILE_TEST_IS_REGULAR, error))) {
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
}

void source_options_clear(SourceOptions *options)
{
    GStrv lists[] = { options->includes,  options->defines,    options->extra_sources,
                      options->libraries, options->shapes,     options->library_folders,
                      options->scratches, options->tolerances, options->ranges,
                      options->sets,      options->cppflags,   options->libs };

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_strfreev(lists[i]);
    }
    g_clear_pointer(&options->notes, g_ptr_array_unref);
    g_free(options->cflags);
    g_free(options->init);
    g_free(options->entry);
}
