/* Compiles the sources that can be translated, and leaves the rest of the command to the compiler.
 */
#include "harness/wrapper/wrapper.h"

#include "harness/base/paths.h"
#include "harness/wrapper/compiler.h"
#include "harness/wrapper/translation.h"
#include "signature/entry.h"

#include <stdio.h>
#include <string.h>

/* What is left for the real compiler. */
typedef struct {
    GPtrArray *command;
    GPtrArray *texts; /* it owns the words that we have made */
    GString *notes;
    bool has_input;
    bool is_static;
} Rest;

/* The programs with which Autoconf and CMake question the compiler. */
static bool is_probe(const char *path)
{
    g_autofree char *absolute = paths_absolute(path);

    return g_regex_match_simple(
        "/conftest\\.[^/]*$|/CMakeFiles/(CMakeScratch|CMakeTmp|[\\d.]+/CompilerId)", absolute,
        G_REGEX_RAW, 0);
}

static char *object_for(const CommandLine *line, const CompilerArgument *source, const char *folder)
{
    g_autofree char *name = g_path_get_basename(source->word);
    const char *dot = strrchr(name, '.');

    return !line->only_compiles ? g_build_filename(folder, "translated.o", NULL)
           : line->output != NULL
               ? g_strdup(line->output)
               : g_strdup_printf("%.*s.o", (int)(dot != NULL ? (size_t)(dot - name) : strlen(name)),
                                 name);
}

/* Returns whether the source has been seen to. */
static bool take_source(const Wrapper *wrapper, const CompilerArgument *source, const char *top,
                        Rest *rest)
{
    g_autofree char *folder = g_strdup_printf("%s/%u", top, rest->texts->len);
    char *object = object_for(wrapper->line, source, folder);
    g_autofree char *note = NULL;
    bool takes = manifest_takes(wrapper->recipe.manifest, source->word) &&
                 !is_probe(source->word) && g_mkdir_with_parents(folder, 0700) == 0 &&
                 translation_compile(wrapper, source, folder, object, &note);
    bool has_language = !g_str_equal(source->language, "none");
    const char *const words[] = { "-x", "none", object, "-x", source->language };

    g_ptr_array_add(rest->texts, object);
    g_string_append(rest->notes, note != NULL ? note : "");
    for (size_t i = 0; takes && !wrapper->line->only_compiles && i < G_N_ELEMENTS(words); i++) {
        if (has_language || words[i] == object) {
            g_ptr_array_add(rest->command, (char *)words[i]);
        }
    }
    return takes;
}

/* The variant's libraries may not suit the program, as when it is for another machine. */
static int link_program(const Rest *rest, const Additions *additions)
{
    g_autoptr(GPtrArray) command = g_ptr_array_copy(rest->command, NULL, NULL);
    g_autofree char *log = NULL;
    g_autofree char *plain_log = NULL;

    g_ptr_array_extend(command, additions->linking, NULL, NULL);
    if (compiler_run(command, &log) == 0) {
        fputs(log, stderr);
        return 0;
    }
    int status = compiler_run(rest->command, &plain_log);

    for (guint i = command->len; status != 0 && rest->is_static && i-- > 0;) {
        if (g_str_has_prefix(command->pdata[i], "-static") &&
            !g_str_has_prefix(command->pdata[i], "-static-lib")) {
            g_ptr_array_remove_index(command, i);
        }
    }
    if (status != 0 && rest->is_static) {
        g_string_append(rest->notes, "breakeven: note: the program is linked dynamically, as the "
                                     "variant's libraries are shared ones\n");
        return compiler_run(command, NULL);
    }
    fputs(status == 0 ? plain_log : log, stderr);
    return status;
}

int wrapper_run(const Wrapper *wrapper)
{
    const CommandLine *line = wrapper->line;
    g_autoptr(TemporaryFolder) folder = line->makes_no_object ? NULL : temporary_folder_new(NULL);
    g_autoptr(GPtrArray) command = compiler_command(wrapper->compiler);
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) notes = g_string_new(NULL);
    g_auto(Additions) additions = additions_find(&wrapper->recipe, folder != NULL ? folder : ".");
    Rest rest = { command, texts, notes, false, false };
    bool has_taken = false;

    /* The directives of all files have to count, if those of one do. */
    if (manifest_builds_with(wrapper->recipe.manifest, "-fopenmp")) {
        g_ptr_array_add(command, "-fopenmp");
    }
    for (guint i = 0; i < line->arguments->len; i++) {
        const CompilerArgument *argument = &g_array_index(line->arguments, CompilerArgument, i);

        if (argument->kind == ARGUMENT_SOURCE && folder != NULL &&
            take_source(wrapper, argument, folder, &rest)) {
            has_taken = true;
            continue;
        }
        rest.has_input |= *argument->word != '-' || argument->word[1] == '\0';
        rest.is_static |=
            g_str_equal(argument->word, "-static") || g_str_equal(argument->word, "-static-pie");
        argument_add_to(argument, command);
    }
    int status = line->links ? link_program(&rest, &additions)
                 : has_taken && line->only_compiles && !rest.has_input
                     ? 0
                     : compiler_run(command, NULL);

    fputs(status == 0 ? notes->str : "", stderr);
    return status;
}
