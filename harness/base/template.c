/* Fills in the {placeholders} of a manifest's words. */
#include "harness/base/template.h"

#include <string.h>

const char *const template_builtins[] = {
    "source",
    "host",
    "dir",
    "output",
    "cc",
    "cflags",
    "cppflags",
    "extra_sources",
    "libs",
    "stem",
    "source_suffix",
    "entry",
    "root",
    "prefix",
    "threads",
    "openblas_core",
    "manifest_dir",
    "clang",
    "workload",
    "cxx",
    "measured",
    "arguments",
    "user_cflags",
    "clang_prefix",
    "clang_offload",
    "gcc_offload",
    "one_thread",
    NULL,
};

Bindings *bindings_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_strfreev);
}

void bindings_set_words(Bindings *bindings, const char *name, char *const *words)
{
    g_hash_table_insert(bindings, g_strdup(name),
                        words != NULL ? g_strdupv((char **)words) : g_new0(char *, 1));
}

void bindings_set(Bindings *bindings, const char *name, const char *word)
{
    bindings_set_words(bindings, name, (char *[]){ (char *)word, NULL });
}

/*
 * Returns the name of the placeholder that starts at `at`, or NULL. Other braces, and the ${NAME}
 * of a script, are plain text. So is {NAME} where it is written {{NAME}}.
 */
static char *placeholder_at(const char *text, const char *at)
{
    size_t length = *at == '{' ? strspn(at + 1, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-") : 0;

    if (length == 0 || at[length + 1] != '}' || (at > text && strchr("${", at[-1]) != NULL)) {
        return NULL;
    }
    return g_strndup(at + 1, length);
}

GPtrArray *template_names(const char *text)
{
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (const char *at = text; *at != '\0'; at++) {
        char *name = placeholder_at(text, at);

        if (name != NULL) {
            g_ptr_array_add(names, name);
        }
    }
    return names;
}

static char **words_of(const Bindings *bindings, const char *name)
{
    return name != NULL ? g_hash_table_lookup((GHashTable *)bindings, name) : NULL;
}

char *template_fill(const char *word, const Bindings *bindings)
{
    GString *filled = g_string_new(NULL);

    for (const char *at = word; *at != '\0';) {
        g_autofree char *name = placeholder_at(word, at);
        g_autofree char *escaped = *at == '{' ? placeholder_at(at + 1, at + 1) : NULL;

        if (words_of(bindings, name) != NULL) {
            g_autofree char *value = g_strjoinv(" ", words_of(bindings, name));

            g_string_append(filled, value);
            at += strlen(name) + strlen("{}");
        } else if (escaped != NULL && at[strlen(escaped) + strlen("{{}")] == '}') {
            g_string_append_printf(filled, "{%s}", escaped);
            at += strlen(escaped) + strlen("{{}}");
        } else {
            g_string_append_c(filled, *at++);
        }
    }
    return g_string_free(filled, FALSE);
}

GStrv template_fill_command(char *const *words, const Bindings *bindings)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();

    for (; *words != NULL; words++) {
        g_autofree char *name = placeholder_at(*words, *words);
        g_autofree char *filled = template_fill(*words, bindings);

        if (words_of(bindings, name) != NULL && strlen(*words) == strlen(name) + strlen("{}")) {
            g_strv_builder_addv(command, (const char **)words_of(bindings, name));
        } else {
            g_strv_builder_add(command, filled);
        }
    }
    return g_strv_builder_end(command);
}
