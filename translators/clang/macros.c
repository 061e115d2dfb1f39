/* Reads the definitions of macros token by token, since libclang does not show what one expands to.
 */
#include "translators/clang/macros.h"

#include <string.h>

#define MAX_DEPTH 8
#define MAX_USE_BYTES 4096

struct Macros {
    const Unit *unit;
    GHashTable *definitions; /* by name: the last CXCursor */
    GArray *uses;            /* of CXCursor, outside system headers */
};

static enum CXChildVisitResult add_macro(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                         CXClientData data)
{
    const Macros *macros = data;

    if (cursor.kind == CXCursor_MacroDefinition) {
        g_hash_table_insert(macros->definitions, cursor_name(cursor),
                            g_memdup2(&cursor, sizeof cursor));
    } else if (cursor.kind == CXCursor_MacroExpansion &&
               !clang_Location_isInSystemHeader(clang_getCursorLocation(cursor))) {
        g_array_append_val(macros->uses, cursor);
    }
    return CXChildVisit_Continue;
}

/* Returns the tokens of what a macro stands for, which are none if `name` is no macro's. */
static GPtrArray *replacement_of(const Macros *macros, const char *name)
{
    const CXCursor *definition = g_hash_table_lookup(macros->definitions, name);
    Span span = definition != NULL ? cursor_span(*definition) : (Span){ 0 };
    g_auto(Tokens) tokens = tokens_read(macros->unit->clang, span.file, span.start, span.end);
    GPtrArray *words = g_ptr_array_new_with_free_func(g_free);
    bool is_in_head = definition != NULL && clang_Cursor_isMacroFunctionLike(*definition);

    for (unsigned i = 1; i < tokens.count && tokens_span(&tokens, i).start < span.end; i++) {
        if (!is_in_head && clang_getTokenKind(tokens.items[i]) != CXToken_Comment) {
            g_ptr_array_add(words, tokens_text(&tokens, i));
        }
        is_in_head = is_in_head && !tokens_is(&tokens, i, ")");
    }
    return words;
}

/* Whether a token that `word` leads to matches. `seen` holds the macros that have been followed. */
static bool leads_to(const Macros *macros, const char *word, const char *pattern, GHashTable *seen)
{
    if (strstr(word, pattern) == word + (*word == '"') &&
        !g_ascii_isalnum(word[strlen(pattern) + (*word == '"')])) {
        return true;
    }
    if (!g_hash_table_contains(macros->definitions, word) ||
        !g_hash_table_add(seen, g_strdup(word))) {
        return false;
    }
    g_autoptr(GPtrArray) words = replacement_of(macros, word);
    bool does = false;

    for (guint i = 0; !does && i < words->len; i++) {
        does = leads_to(macros, words->pdata[i], pattern, seen);
    }
    return does;
}

static bool use_leads_to(const Macros *macros, Span use, const char *pattern, GHashTable *seen)
{
    g_auto(Tokens) tokens = tokens_read(macros->unit->clang, use.file, use.start, use.end);
    bool does = false;

    for (unsigned i = 0; !does && i < tokens.count && tokens_span(&tokens, i).start < use.end;
         i++) {
        g_autofree char *word = tokens_text(&tokens, i);

        does = leads_to(macros, word, pattern, seen);
    }
    if (does) { /* it holds only what leads nowhere */
        g_hash_table_remove_all(seen);
    }
    return does;
}

static GHashTable *names_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

Macros *macros_new(const Unit *unit)
{
    Macros macros = { unit, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
                      g_array_new(FALSE, FALSE, sizeof(CXCursor)) };
    g_autoptr(GHashTable) seen = names_new();
    guint n_kept = 0;

    clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), add_macro, &macros);
    for (guint i = 0; i < macros.uses->len; i++) {
        CXCursor use = g_array_index(macros.uses, CXCursor, i);

        g_array_index(macros.uses, CXCursor, n_kept) = use;
        n_kept += use_leads_to(&macros, cursor_span(use), "_Pragma", seen);
    }
    g_array_set_size(macros.uses, n_kept);
    return g_memdup2(&macros, sizeof macros);
}

void macros_free(Macros *macros)
{
    g_hash_table_unref(macros->definitions);
    g_array_unref(macros->uses);
    g_free(macros);
}

bool macros_are_in(const Macros *macros, const char *text)
{
    g_auto(GStrv) words = g_regex_split_simple("\\W+", text, G_REGEX_RAW, 0);
    bool are = false;

    for (char **word = words; *word != NULL; word++) {
        are |= g_hash_table_contains(macros->definitions, *word);
    }
    return are;
}

bool macros_make_pragmas(const Macros *macros, Span span)
{
    for (guint i = 0; i < macros->uses->len; i++) {
        Span use = cursor_span(g_array_index(macros->uses, CXCursor, i));

        if (clang_File_isEqual(use.file, span.file) && use.start >= span.start &&
            use.start < span.end) {
            return true;
        }
    }
    return false;
}

/* Whether the name, with any arguments, stands for one `_Pragma(...)` alone. */
static bool is_only_pragma(const Macros *macros, const char *name, int depth)
{
    g_autoptr(GPtrArray) words = replacement_of(macros, name);
    int open = 0;

    for (guint i = 1; i < words->len; i++) {
        open += g_str_equal(words->pdata[i], "(") - g_str_equal(words->pdata[i], ")");
        if (open == 0 && (i == 1 || i + 1 < words->len)) {
            return false;
        }
    }
    return g_str_equal(name, "_Pragma") || (words->len > 0 && depth < MAX_DEPTH &&
                                            is_only_pragma(macros, words->pdata[0], depth + 1));
}

/* Sets the end of the use, and where the next token is that is no comment. */
static void measure(const Macros *macros, CXCursor use, Pragma *pragma)
{
    g_autofree char *name = cursor_name(use);
    g_auto(Tokens) tokens = tokens_read(macros->unit->clang, macros->unit->file, pragma->start,
                                        pragma->end + MAX_USE_BYTES);
    bool is_open = g_str_equal(name, "_Pragma"); /* its record has only its name */

    for (unsigned i = 0; i < tokens.count && pragma->next == 0; i++) {
        Span span = tokens_span(&tokens, i);

        pragma->end = is_open ? span.end : pragma->end;
        is_open = is_open && !tokens_is(&tokens, i, ")");
        pragma->next =
            span.start >= pragma->end && clang_getTokenKind(tokens.items[i]) != CXToken_Comment
                ? span.start
                : 0;
    }
}

static int compare_pragmas(const void *a, const void *b)
{
    return (((const Pragma *)a)->start > ((const Pragma *)b)->start) -
           (((const Pragma *)a)->start < ((const Pragma *)b)->start);
}

void macros_add_pragmas(const Macros *macros, GArray *pragmas)
{
    unsigned covered = 0;

    for (guint i = 0; i < macros->uses->len; i++) {
        CXCursor use = g_array_index(macros->uses, CXCursor, i);
        Span span = cursor_span(use);
        g_autofree char *name = cursor_name(use);
        g_autoptr(GHashTable) seen = names_new();
        Pragma pragma = { .line = span.line, .start = span.start, .end = span.end };

        if (!clang_File_isEqual(span.file, macros->unit->file) || span.start < covered) {
            continue;
        }
        measure(macros, use, &pragma);
        covered = span.end = pragma.end;
        if (is_only_pragma(macros, name, 0) && use_leads_to(macros, span, "omp", seen)) {
            pragma.text = g_strdup("omp");
            g_array_append_val(pragmas, pragma);
        }
    }
    g_array_sort(pragmas, compare_pragmas);
    for (guint i = pragmas->len; i-- > 1;) {
        Pragma *before = &g_array_index(pragmas, Pragma, i - 1);

        before->next = before->next >= before[1].start && before->next <= before[1].next
                           ? before[1].next
                           : before->next;
    }
}
