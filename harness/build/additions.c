/* Sorts the words of a build step, and leaves out those that only make a shared object. */
#include "harness/build/additions.h"

#include "signature/entry.h"

#define FOR_BOTH "^-(fopenmp|fopenacc|foffload|-offload-arch|pthread)"
#define FOR_LINKING "^-[lL].|^-Wl,(-rpath|--(no-)?as-needed|--(push|pop)-state)|^[^-].*\\.(a|so)$"
#define FOR_COMPILING "^-([IDUO]|std=|m|f(?!PIC|pic))"
#define WITH_VALUE "^-(Xlinker|[lL]|[IDU]|isystem|iquote|idirafter|include|mllvm|o)$"

static bool matches(const char *pattern, const char *word)
{
    return g_regex_match_simple(pattern, word, G_REGEX_RAW, 0);
}

static void sort_words(Additions *additions, char *const *words, const char *translated,
                       const char *folder)
{
    for (; *words != NULL; words++) {
        g_autofree char *path = g_canonicalize_filename(*words, folder);

        if (matches(WITH_VALUE, *words) && words[1] != NULL) {
            GPtrArray *list =
                matches("^-(Xlinker|[lL])$", *words) ? additions->linking : additions->compiling;

            if (!g_str_equal(*words++, "-o")) {
                g_ptr_array_add(list, g_strdup(words[-1]));
                g_ptr_array_add(list, g_strdup(words[0]));
            }
        } else if (matches(FOR_BOTH, *words)) {
            g_ptr_array_add(additions->compiling, g_strdup(*words));
            g_ptr_array_add(additions->linking, g_strdup(*words));
        } else if (matches(FOR_LINKING, *words) || matches(FOR_COMPILING, *words)) {
            g_ptr_array_add(matches(FOR_LINKING, *words) ? additions->linking
                                                         : additions->compiling,
                            g_strdup(*words));
        } else if ((g_str_has_suffix(path, ".c") || path_is_cpp(path)) &&
                   !g_str_equal(path, translated)) {
            g_ptr_array_add(additions->sources, g_steal_pointer(&path));
        }
    }
}

Additions additions_find(const Recipe *recipe, const char *folder)
{
    static const char *const users[] = { "cflags",        "user_cflags", "cppflags", "libs",
                                         "extra_sources", "source",      "output",   "one_thread" };
    const GPtrArray *commands = recipe->manifest->steps[STEP_BUILD];
    g_autoptr(Bindings) bindings = recipe_bind(recipe, folder);
    g_autofree char *translated = recipe_translated_path(recipe, folder);
    Additions additions = { g_ptr_array_new_with_free_func(g_free),
                            g_ptr_array_new_with_free_func(g_free),
                            g_ptr_array_new_with_free_func(g_free) };

    for (size_t i = 0; i < G_N_ELEMENTS(users); i++) {
        bindings_set_words(bindings, users[i],
                           g_str_equal(users[i], "output") ? (char *[]){ "-", NULL } : NULL);
    }
    for (guint i = 0; i < commands->len; i++) {
        g_auto(GStrv) words = template_fill_command((char **)commands->pdata[i] + 1, bindings);

        sort_words(&additions, words, translated, folder);
    }
    return additions;
}

void additions_clear(Additions *additions)
{
    g_ptr_array_unref(additions->compiling);
    g_ptr_array_unref(additions->linking);
    g_ptr_array_unref(additions->sources);
}
