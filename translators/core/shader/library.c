/* Gives a shader the parts of library.glsl that it needs. */
#include "translators/core/shader/shader.h"

#include <math.h>
#include <string.h>

/* A double below this, that is a whole number of such parts, has few digits. */
#define SHORT_LIMIT 64

__asm__(".pushsection .rodata\n.globl glsl_library\n.hidden glsl_library\nglsl_library:\n"
        ".incbin \"translators/core/shader/library.glsl\"\n.byte 0\n.popsection");
extern const char glsl_library[];

typedef struct {
    GPtrArray *texts; /* of the paragraphs, without their comments */
    GPtrArray *names; /* that each defines */
    GRegex *name;
} Library;

static gboolean add_bits(const GMatchInfo *match, GString *out, void *unused G_GNUC_UNUSED)
{
    g_autofree char *digits = g_match_info_fetch(match, 0);
    double value = g_ascii_strtod(digits, NULL);
    uint64_t bits = 0;

    memcpy(&bits, &value, sizeof bits);
    if (value < SHORT_LIMIT && value * SHORT_LIMIT == floor(value * SHORT_LIMIT)) {
        g_string_append(out, digits);
    } else {
        g_string_append_printf(out, "BE_DOUBLE(%s, %#xu, %#xu)", digits, (unsigned)(bits >> 32),
                               (unsigned)bits);
    }
    return false;
}

static char *with_bits_of_doubles(const char *text)
{
    g_autoptr(GRegex) literal = g_regex_new("\\b\\d+(\\.\\d*)?(e[-+]?\\d+)?lf\\b", 0, 0, NULL);

    return g_regex_replace_eval(literal, text, -1, 0, 0, add_bits, NULL, NULL);
}

static const Library *library_get(void)
{
    static Library *library;

    if (g_once_init_enter(&library)) {
        g_autoptr(GRegex) comment = g_regex_new("^//.*\\n?", G_REGEX_MULTILINE, 0, NULL);
        g_auto(GStrv) paragraphs = g_strsplit(glsl_library, "\n\n", -1);
        Library made = { g_ptr_array_new(), g_ptr_array_new(),
                         g_regex_new("\\b(be|BE)_(?!IS_)\\w+", 0, 0, NULL) };

        for (char **paragraph = paragraphs; *paragraph != NULL; paragraph++) {
            g_autofree char *text = g_regex_replace(comment, *paragraph, -1, 0, "", 0, NULL);
            g_autoptr(GMatchInfo) match = NULL;

            if (g_regex_match(made.name, text, 0, &match)) {
                g_ptr_array_add(made.names, g_match_info_fetch(match, 0));
                g_ptr_array_add(made.texts, with_bits_of_doubles(g_strchomp(text)));
            }
        }
        g_once_init_leave(&library, g_memdup2(&made, sizeof made));
    }
    return library;
}

bool glsl_library_has(const char *name)
{
    return g_ptr_array_find_with_equal_func(library_get()->names, name, g_str_equal, NULL);
}

static void add_names(GHashTable *names, const char *text)
{
    g_autoptr(GMatchInfo) match = NULL;

    for (g_regex_match(library_get()->name, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_hash_table_add(names, g_match_info_fetch(match, 0));
    }
}

void glsl_library_prepend(GString *shader)
{
    const Library *library = library_get();
    g_autoptr(GHashTable) needed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *own = with_bits_of_doubles(shader->str);

    g_string_assign(shader, own);
    add_names(needed, shader->str);
    for (guint i = library->texts->len; i-- > 0;) {
        if (g_hash_table_contains(needed, library->names->pdata[i])) {
            add_names(needed, library->texts->pdata[i]);
            g_string_prepend(g_string_prepend_c(shader, '\n'), library->texts->pdata[i]);
            g_string_prepend_c(shader, '\n');
        }
    }
}
