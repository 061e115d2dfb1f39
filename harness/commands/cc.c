/* breakeven cc and c++: stand in for the compiler in the user's own build. */
#include "devices/base/protocol.h"
#include "harness/base/error.h"
#include "harness/build/build.h"
#include "harness/catalog/variant.h"
#include "harness/commands/commands.h"
#include "harness/platform/machine.h"
#include "harness/wrapper/wrapper.h"

#include <string.h>

/* Returns the index of the first word that is the compiler's. Ours come before all of those. */
static guint count_own_words(char *const *words)
{
    guint count = 1;

    while (words[count] != NULL &&
           g_regex_match_simple("^--(variant|compiler)(=|$)", words[count], G_REGEX_RAW, 0)) {
        count += strchr(words[count], '=') != NULL || words[count + 1] == NULL ? 1 : 2;
    }
    return count + (count == 1 && g_strcmp0(words[1], "--help") == 0);
}

/* Under make, CC and CXX may name this very command. */
static GStrv environment_for_steps(const char *compiler, bool is_cpp)
{
    g_setenv("CC", is_cpp ? "cc" : compiler, TRUE);
    g_setenv("CXX", is_cpp ? compiler : "c++", TRUE);
    return g_environ_setenv(g_get_environ(), ENV_LIST_LOOPS, "1", TRUE);
}

static bool check_variants(const GPtrArray *variants, const Recipe *recipe, GError **error)
{
    g_autoptr(Bindings) bindings = recipe_bind(recipe, ".");
    g_auto(Verdict) verdict = verdict_new();

    if (variants->len > 1) {
        return harness_fail(error, "a wrapper takes one variant, not %u", variants->len);
    }
    if (recipe->manifest->steps[STEP_TRANSLATE]->len == 0) {
        return harness_fail(error, "the variant '%s' has no translate step",
                            recipe->manifest->name);
    }
    return recipe_check_tools(recipe, bindings, &verdict) ||
           harness_fail(error, "%s", verdict.reason->str);
}

static ExitStatus wrap(const char *variant, const char *compiler, char *const *words, bool is_cpp,
                       GError **error)
{
    g_autoptr(GPtrArray) variants = variants_parse(variant, error);
    g_auto(GStrv) real = NULL;

    if (variants == NULL || !g_shell_parse_argv(compiler, NULL, &real, error)) {
        return EXIT_USAGE;
    }
    g_auto(CommandLine) line = command_line_read(words, is_cpp);
    g_auto(GStrv) environment = environment_for_steps(compiler, is_cpp);
    g_auto(GStrv) flags = command_line_for_translator(&line);
    SourceOptions options = { .cppflags = flags };
    Wrapper wrapper = { real,
                        &line,
                        { .manifest = ((const Variant *)variants->pdata[0])->manifest,
                          .options = &options,
                          .environment = environment,
                          .threads = machine_cores(),
                          .timeout_s = BUILD_TIMEOUT_S,
                          .path = is_cpp ? "-.cpp" : "-.c",
                          .stem = "",
                          .entry = "",
                          .is_in_users_build = true } };

    return check_variants(variants, &wrapper.recipe, error) ? (ExitStatus)wrapper_run(&wrapper)
                                                            : EXIT_USAGE;
}

static ExitStatus run_wrapper(Invocation *invocation, bool is_cpp, GError **error)
{
    g_autofree char *variant = NULL;
    g_autofree char *compiler = NULL;
    guint n_own = count_own_words(invocation->words);
    g_auto(GStrv) words = g_strdupv(invocation->words + n_own);
    const GOptionEntry entries[] = {
        { "variant", 0, 0, G_OPTION_ARG_FILENAME, (void *)&variant,
          "A name or a manifest, with any :key=value (omp)", "VARIANT" },
        { "compiler", 0, 0, G_OPTION_ARG_FILENAME, (void *)&compiler,
          is_cpp ? "The real compiler (c++)" : "The real compiler (cc)", "COMMAND" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    for (char **word = invocation->words + n_own; *word != NULL; word++) {
        g_clear_pointer(word, g_free);
    }
    invocation_add_flags(invocation, entries);
    if (!invocation_parse(invocation, 0, 0, error)) {
        return EXIT_USAGE;
    }
    return wrap(variant != NULL ? variant : "omp",
                compiler != NULL ? compiler
                : is_cpp         ? "c++"
                                 : "cc",
                words, is_cpp, error);
}

ExitStatus cmd_cc(Invocation *invocation, GError **error)
{
    return run_wrapper(invocation, false, error);
}

ExitStatus cmd_cxx(Invocation *invocation, GError **error)
{
    return run_wrapper(invocation, true, error);
}
