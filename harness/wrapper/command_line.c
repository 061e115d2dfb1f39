/* Reads a compiler's arguments, as GCC's manual describes them. */
#include "harness/wrapper/command_line.h"

#include "harness/base/paths.h"
#include "signature/entry.h"

#include <string.h>

#define MAX_RESPONSE_DEPTH 16

#define WITH_PATH "I|isystem|iquote|idirafter|include|imacros|isysroot|-sysroot"
#define WITH_VALUE                                                                                 \
    "^-(" WITH_PATH "|[oxDULlTuzeBA]|M[FTQ]|X(linker|assembler|preprocessor|clang)|mllvm|target|"  \
    "iprefix|iwithprefix(before)?|aux-info|dumpbase(-ext)?|dumpdir|-param|wrapper)$"
#define FOR_LINKING                                                                                \
    "^-([lLTuz]|Wl,|Xlinker$|e$|fuse-ld=|(shared|static(-.*)?|r|s|rdynamic|(no-)?pie|no(stdlib|"   \
    "startfiles|defaultlibs))$)"
#define WITHOUT_OBJECT                                                                             \
    "^-(E|S|M|MM|fsyntax-only|###|-version|-help.*|dump(version|machine|specs)|print-.*)$"
#define WITH_MEANING                                                                               \
    "^-([DU]|std=|ansi$|O|march=|m(no-)?(avx|sse|fma)|pthread$|nostdinc|stdlib=|Wp,-[DU]|"         \
    "f(no-)?((un)?signed-char|short-(enums|wchar)|pack-struct|fast-math|finite-math-only|"         \
    "exceptions|rtti|ms-extensions|gnu89-inline|PI[CE]|pi[ce])\\b)"
#define UNLIKE_KERNELS                                                                             \
    "^-(m32|mx32|mfpmath=.*387.*|acc(=.*)?|f(openacc|wrapv|trapv|no-strict-overflow|single-"       \
    "precision-constant|"                                                                          \
    "unsigned-bitfields|sso-struct=.*|cx-.*))$"

static bool matches(const char *pattern, const char *word)
{
    return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

/* As with GCC, a file that cannot be read stays a word. */
static void add_expanded(GPtrArray *all, char *const *words, int depth)
{
    for (; *words != NULL; words++) {
        g_autofree char *text = NULL;
        g_auto(GStrv) inner = NULL;

        if (**words == '@' && depth < MAX_RESPONSE_DEPTH &&
            g_file_get_contents(*words + 1, &text, NULL, NULL) &&
            g_shell_parse_argv(text, NULL, &inner, NULL)) {
            add_expanded(all, inner, depth + 1);
        } else {
            g_ptr_array_add(all, g_strdup(*words));
        }
    }
}

/* Returns what follows `flag`, joined to it or not; or NULL if the argument is another. */
static const char *value_of(const CompilerArgument *argument, const char *flag)
{
    if (!g_str_has_prefix(argument->word, flag)) {
        return NULL;
    }
    return argument->value != NULL ? argument->value : argument->word + strlen(flag);
}

static void sort_input(CompilerArgument *input, bool is_cpp_driver)
{
    bool is_by_name = g_str_equal(input->language, "none");
    bool is_c =
        is_by_name ? g_str_has_suffix(input->word, ".c") : g_str_equal(input->language, "c");

    input->is_cpp = is_by_name ? path_is_cpp(input->word) || (is_c && is_cpp_driver)
                               : g_str_equal(input->language, "c++");
    input->kind = (is_c || input->is_cpp) && g_file_test(input->word, G_FILE_TEST_IS_REGULAR)
                      ? ARGUMENT_SOURCE
                      : ARGUMENT_LINKING;
}

static void sort_flag(CommandLine *line, CompilerArgument *flag)
{
    const char *word = flag->word;

    flag->kind = matches("^-(c$|[ox])", word)  ? ARGUMENT_DRIVER
                 : matches("^-(Wp,-)?M", word) ? ARGUMENT_DEPENDENCY
                 : matches(FOR_LINKING, word)  ? ARGUMENT_LINKING
                                               : ARGUMENT_FLAG;
    line->only_compiles |= g_str_equal(word, "-c");
    line->makes_no_object |= matches(WITHOUT_OBJECT, word);
    line->writes_dependencies |= matches("^-(Wp,-)?MM?D", word);
    line->names_target |= matches("^-M[TQ]", word);
    line->output = value_of(flag, "-o") != NULL ? value_of(flag, "-o") : line->output;
    line->obstacle = matches(UNLIKE_KERNELS, word) ? word : line->obstacle;
    if (matches("^-(MF|Wp,-MM?D,)", word)) {
        line->dependency_file = word[1] == 'M' ? value_of(flag, "-MF") : strrchr(word, ',') + 1;
    }
}

static void argument_clear(void *argument)
{
    g_free(((CompilerArgument *)argument)->word);
    g_free(((CompilerArgument *)argument)->value);
}

CommandLine command_line_read(char *const *words, bool is_cpp_driver)
{
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    CommandLine line = { .arguments = g_array_new(FALSE, FALSE, sizeof(CompilerArgument)) };
    const char *language = "none";
    bool has_input = false;
    bool is_partial = false;

    add_expanded(all, words, 0);
    g_array_set_clear_func(line.arguments, argument_clear);
    for (guint i = 0; i < all->len; i++) {
        CompilerArgument argument = { .word = all->pdata[i], .language = language };

        argument.value =
            matches(WITH_VALUE, argument.word) && i + 1 < all->len ? all->pdata[++i] : NULL;
        if (*argument.word == '-' && argument.word[1] != '\0') {
            sort_flag(&line, &argument);
            language = value_of(&argument, "-x") != NULL ? value_of(&argument, "-x") : language;
            is_partial |= g_str_equal(argument.word, "-r");
        } else {
            sort_input(&argument, is_cpp_driver);
            has_input |=
                !matches("header$", language) && !matches("\\.(h|hh|hpp|hxx)$", argument.word);
        }
        g_array_append_val(line.arguments, argument);
    }
    line.links = has_input && !is_partial && !line.only_compiles && !line.makes_no_object;
    return line;
}

void command_line_clear(CommandLine *line)
{
    g_array_unref(line->arguments);
}

void argument_add_to(const CompilerArgument *argument, GPtrArray *words)
{
    g_ptr_array_add(words, argument->word);
    if (argument->value != NULL) {
        g_ptr_array_add(words, argument->value);
    }
}

/* -include looks in the search path for what is not in the current folder. */
static bool add_path(GStrvBuilder *builder, const CompilerArgument *argument)
{
    g_auto(GStrv) flags = g_strsplit(WITH_PATH, "|", -1);

    for (char **name = flags; *name != NULL; name++) {
        g_autofree char *flag = g_strconcat("-", *name, NULL);
        const char *path = value_of(argument, flag);

        if (path != NULL) {
            path += *path == '=' && argument->value == NULL;
            g_autofree char *absolute = paths_absolute(path);

            g_strv_builder_add_many(builder, flag,
                                    g_file_test(path, G_FILE_TEST_EXISTS) ? absolute : path, NULL);
            return true;
        }
    }
    return false;
}

GStrv command_line_for_translator(const CommandLine *line)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    for (guint i = 0; i < line->arguments->len; i++) {
        const CompilerArgument *argument = &g_array_index(line->arguments, CompilerArgument, i);

        if (argument->kind == ARGUMENT_FLAG && !add_path(builder, argument) &&
            matches(WITH_MEANING, argument->word)) {
            g_strv_builder_add_many(builder, argument->word, argument->value, NULL);
        }
    }
    return g_strv_builder_end(builder);
}
