/*
 * Finds the pragmas that are bound to a statement. The output may be compiled with OpenMP though
 * the source was read without, so those count too that a conditional or a macro has left out.
 */
#include "translators/image/regions/candidates.h"

#include <string.h>

#define MAX_MACRO_DEPTH 8

#define BINDING                                                                                    \
    "^\\s*(omp\\s+(?!barrier|flush|section\\b|scan|taskwait|taskyield|cancel|threadprivate|"       \
    "declare)|acc\\s|GCC\\s+(ivdep|unroll|novector)|clang\\s+loop|(no)?unroll|ivdep|(no)?vector|"  \
    "simd|loop)"

typedef enum { ITEM_CODE, ITEM_NEUTRAL, ITEM_BINDING, ITEM_IF, ITEM_ELSE, ITEM_ENDIF } Item;

static bool binds(const char *pragma)
{
    return g_regex_match_simple(BINDING, pragma, G_REGEX_RAW, 0);
}

/* Returns the index after the name at `index`, and after any arguments that it has. */
static unsigned after_arguments(const Tokens *tokens, unsigned index)
{
    int depth = 0;

    for (index++; index < tokens->count && (depth > 0 || tokens_is(tokens, index, "(")); index++) {
        depth += tokens_is(tokens, index, "(") - tokens_is(tokens, index, ")");
        if (depth == 0) {
            return index + 1;
        }
    }
    return index;
}

/* Whether the name at `index` is `_Pragma`, or a macro for nothing but those. */
static bool makes_pragmas(const Tokens *tokens, unsigned index, int depth)
{
    CXCursor macro = clang_getCursorReferenced(clang_getCursor(
        tokens->clang, clang_getTokenLocation(tokens->clang, tokens->items[index])));
    Span span = cursor_span(macro);

    if (tokens_is(tokens, index, "_Pragma") || macro.kind != CXCursor_MacroDefinition ||
        depth == MAX_MACRO_DEPTH) {
        return tokens_is(tokens, index, "_Pragma");
    }
    g_auto(Tokens) body = tokens_read(tokens->clang, span.file, span.start, span.end);
    unsigned at = clang_Cursor_isMacroFunctionLike(macro) ? after_arguments(&body, 0) : 1;

    while (at < body.count && makes_pragmas(&body, at, depth + 1)) {
        at = after_arguments(&body, at);
    }
    return body.count > 0 && at >= body.count;
}

static Item read_directive(const Tokens *tokens, unsigned *next)
{
    unsigned first = *next + 1;

    for (++*next; *next < tokens->count && !tokens_starts_line(tokens, *next); ++*next) {
    }
    g_autofree char *word = first < *next ? tokens_text(tokens, first) : g_strdup("");

    if (g_str_equal(word, "pragma")) {
        g_autofree char *text =
            g_strndup(tokens->text + tokens_span(tokens, first).end,
                      tokens_span(tokens, *next - 1).end - tokens_span(tokens, first).end);

        return binds(text) ? ITEM_BINDING : strstr(text, "omp") != NULL ? ITEM_CODE : ITEM_NEUTRAL;
    }
    return g_str_has_prefix(word, "if")   ? ITEM_IF
           : g_str_has_prefix(word, "el") ? ITEM_ELSE
           : g_str_equal(word, "endif")   ? ITEM_ENDIF
           : g_str_equal(word, "include") ? ITEM_CODE
                                          : ITEM_NEUTRAL;
}

static Item read_item(const Tokens *tokens, unsigned *next)
{
    enum CXTokenKind kind = clang_getTokenKind(tokens->items[*next]);

    if (tokens_is(tokens, *next, "#")) {
        return read_directive(tokens, next);
    }
    if (kind == CXToken_Identifier && makes_pragmas(tokens, *next, 0)) {
        *next = after_arguments(tokens, *next);
        return ITEM_BINDING;
    }
    ++*next;
    return kind == CXToken_Comment ? ITEM_NEUTRAL : ITEM_CODE;
}

/* No pragma is bound across the end of a statement, and so only what follows that is looked up. */
static unsigned after_last_statement(const Tokens *tokens, unsigned count)
{
    while (count > 0 && !tokens_is(tokens, count - 1, ";") && !tokens_is(tokens, count - 1, "{") &&
           !tokens_is(tokens, count - 1, "}")) {
        count--;
    }
    return count;
}

unsigned insertion_point(const Unit *unit, CXCursor statement)
{
    Span own = cursor_span(statement);
    g_auto(Tokens) tokens = tokens_read(unit->clang, own.file, 0, own.start);
    unsigned count = tokens.count;
    unsigned point = own.start;
    unsigned opened_at = own.start; /* of the outermost conditional since the last code */
    int depth = 0;

    while (count > 0 && tokens_span(&tokens, count - 1).start >= own.start) {
        count--;
    }
    for (unsigned next = after_last_statement(&tokens, count); next < count;) {
        unsigned start = tokens_span(&tokens, next).start;
        Item item = read_item(&tokens, &next);

        opened_at = item == ITEM_IF && depth == 0 ? start : opened_at;
        if (item == ITEM_CODE || (depth == 0 && (item == ITEM_ELSE || item == ITEM_ENDIF))) {
            point = own.start;
            depth = 0;
        } else if (item == ITEM_BINDING && point == own.start) {
            point = depth > 0 ? opened_at : start;
        } else {
            depth += (item == ITEM_IF) - (item == ITEM_ENDIF);
        }
    }
    return point;
}

bool has_openmp(const Unit *unit, Span span)
{
    g_auto(Tokens) tokens = tokens_read(unit->clang, span.file, span.start, span.end);
    bool has = false;

    for (unsigned i = 0; !has && i < tokens.count && tokens_span(&tokens, i).start < span.end;
         i++) {
        has = tokens_is(&tokens, i, "omp") || tokens_is(&tokens, i, "_OPENMP") ||
              (clang_getTokenKind(tokens.items[i]) == CXToken_Identifier && i > 0 &&
               after_last_statement(&tokens, i) == i && makes_pragmas(&tokens, i, 0)) ||
              (i == 0 && makes_pragmas(&tokens, i, 0));
    }
    return has;
}

bool has_openmp_before(const Unit *unit, CXCursor statement)
{
    Span own = cursor_span(statement);
    unsigned point = insertion_point(unit, statement);

    return point < own.start && has_openmp(unit, (Span){ own.file, own.line, point, own.start });
}
