/* Parses an access annotation. */
#include "translators/access/wording.h"

#include <string.h>

#define MAX_NUMBER 1000000

static const char *const keys[] = { "pattern",   "access", "frequency", "stride",
                                    "neighbors", "border", "range",     NULL };

typedef enum {
    KEY_PATTERN,
    KEY_ACCESS,
    KEY_FREQUENCY,
    KEY_STRIDE,
    KEY_NEIGHBORS,
    KEY_BORDER,
    KEY_RANGE
} Key;

static char *scan_word(const char **text)
{
    const char *start = *text + strspn(*text, " \t");

    *text = start + strspn(start, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "-_");
    return g_strndup(start, (size_t)(*text - start));
}

static bool scan_choice(const char **text, const char *what, const char *const *choices,
                        int *chosen, GError **error)
{
    g_autofree char *word = scan_word(text);
    g_autofree char *list = g_strjoinv(", ", (char **)choices);

    for (*chosen = 0; choices[*chosen] != NULL; ++*chosen) {
        if (g_str_equal(word, choices[*chosen])) {
            return true;
        }
    }
    return ir_fail(error, "unknown %s '%.40s'; the choices are %s", what,
                   *word != '\0' ? word : *text, list);
}

static bool scan_number(const char **text, const char *what, int least, int64_t *value,
                        GError **error)
{
    g_autofree char *word = scan_word(text);

    return g_ascii_string_to_signed(word, 10, least, MAX_NUMBER, value, NULL) ||
           ir_fail(error, "%s takes numbers from %d to %d, not '%.40s'", what, least, MAX_NUMBER,
                   word);
}

static bool scan_vector(const char **text, const char *what, int least, int64_t *values, int *count,
                        GError **error)
{
    do {
        if (*count == IR_MAX_RANK) {
            return ir_fail(error, "%s is limited to %d numbers", what, IR_MAX_RANK);
        }
        if (!scan_number(text, what, least, &values[(*count)++], error)) {
            return false;
        }
    } while (formula_scan_symbol(text, ","));
    return true;
}

static bool scan_frequency(const char **text, Annotation *terms, GError **error)
{
    static const char *const words[] = { "frequent", "seldom", "never", "once", NULL };
    int64_t times = 0;
    bool is_number = g_ascii_isdigit((*text)[strspn(*text, " \t")]);
    bool ok = is_number ? scan_number(text, "frequency", 0, &times, error)
                        : scan_choice(text, "frequency", words, &terms->frequency, error);

    terms->frequency = is_number ? (int)times : terms->frequency + FREQUENCY_FREQUENT;
    return ok;
}

static bool scan_access(const char **text, Annotation *terms, GError **error)
{
    static const char *const words[] = { "read-only", "write-only", "read-write", NULL };
    int chosen = 0;
    bool ok = scan_choice(text, "access", words, &chosen, error);

    terms->reads = chosen != 1;
    terms->writes = chosen != 0;
    return ok;
}

static bool scan_range(const char **text, Wording *wording, GError **error)
{
    wording->range[0] = formula_scan_with_arrays(text, error);
    if (wording->range[0] == NULL ||
        !(formula_scan_symbol(text, ":") || ir_fail(error, "a range is written FIRST:END"))) {
        return false;
    }
    wording->range[1] = formula_scan_with_arrays(text, error);
    return wording->range[1] != NULL;
}

static bool scan_value(const char **text, Key key, Wording *wording, GError **error)
{
    Annotation *terms = &wording->terms;

    switch (key) {
    case KEY_PATTERN:
        return scan_choice(text, "pattern", pattern_names, &terms->pattern, error);
    case KEY_ACCESS:
        return scan_access(text, terms, error);
    case KEY_FREQUENCY:
        return scan_frequency(text, terms, error);
    case KEY_STRIDE:
        return scan_vector(text, "stride", 1, terms->strides, &terms->n_strides, error);
    case KEY_NEIGHBORS:
        return scan_vector(text, "neighbors", 0, terms->reaches, &terms->n_reaches, error);
    case KEY_BORDER:
        return scan_choice(text, "border", border_names, &terms->border, error);
    default:
        return scan_range(text, wording, error);
    }
}

/* A member of a struct goes by its whole path. */
static char *scan_path(const char **text)
{
    g_autoptr(GString) path = g_string_new(NULL);

    for (const char *joint = ""; joint != NULL; joint = formula_scan_symbol(text, ".")    ? "."
                                                        : formula_scan_symbol(text, "->") ? "->"
                                                                                          : NULL) {
        g_autofree char *name = formula_scan_name(text);

        if (name == NULL) {
            return NULL;
        }
        g_string_append(g_string_append(path, joint), name);
    }
    return g_strdup(path->str);
}

Wording *wording_parse(const char *text, unsigned line, GError **error)
{
    g_autoptr(Wording) wording = g_new0(Wording, 1);
    unsigned seen = 0;

    wording->terms = (Annotation){ .line = line,
                                   .pattern = UNSAID,
                                   .reads = UNSAID,
                                   .writes = UNSAID,
                                   .frequency = UNSAID,
                                   .border = UNSAID };
    wording->array = scan_path(&text);
    bool ok = (wording->array != NULL && *text != '=') ||
              ir_fail(error, "an access annotation starts with the name of an array");

    for (int key = 0; ok && (seen == 0 || text[strspn(text, " \t\r\n")] != '\0');
         seen |= 1U << key) {
        ok = scan_choice(&text, "term", keys, &key, error) &&
             (!(seen & 1U << key) || ir_fail(error, "'%s' is given twice", keys[key])) &&
             (formula_scan_symbol(&text, "=") ||
              ir_fail(error, "expected '=' after '%s'", keys[key])) &&
             scan_value(&text, (Key)key, wording, error);
    }
    return ok ? g_steal_pointer(&wording) : NULL;
}

void wording_free(Wording *wording)
{
    if (wording != NULL) {
        g_free(wording->array);
        formula_free(wording->range[0]);
        formula_free(wording->range[1]);
        g_free(wording);
    }
}
