/* Parses size expressions, by precedence climbing. */
#include "signature/base/error.h"
#include "signature/base/formula.h"

#include <errno.h>
#include <math.h>
#include <string.h>

typedef struct {
    const char *at;
    int terms;
    GError **error;
    bool has_arrays;
} Parser;

/* A symbol stands before those that are its prefixes. */
static const struct {
    const char *symbol;
    FormulaKind kind;
    int precedence;
} operators[] = {
    { "||", FORMULA_OR, 1 },     { "&&", FORMULA_AND, 2 }, { "|", FORMULA_BIT_OR, 3 },
    { "&", FORMULA_BIT_AND, 4 }, { "==", FORMULA_EQ, 5 },  { "!=", FORMULA_NE, 5 },
    { "<<", FORMULA_SHL, 7 },    { ">>", FORMULA_SHR, 7 }, { "<=", FORMULA_LE, 6 },
    { ">=", FORMULA_GE, 6 },     { "<", FORMULA_LT, 6 },   { ">", FORMULA_GT, 6 },
    { "+", FORMULA_ADD, 8 },     { "-", FORMULA_SUB, 8 },  { "*", FORMULA_MUL, 9 },
    { "/", FORMULA_DIV, 9 },     { "%", FORMULA_REM, 9 },
};

static const struct {
    const char *name;
    FormulaKind kind;
    int arity;
} functions[] = {
    { "min", FORMULA_MIN, 2 },
    { "max", FORMULA_MAX, 2 },
    { "isqrt", FORMULA_ISQRT, 1 },
};

static Formula *parse_choice(Parser *parser);

static const char *skip_blanks(const char *text)
{
    while (g_ascii_isspace(*text)) {
        text++;
    }
    return text;
}

bool formula_scan_symbol(const char **text, const char *symbol)
{
    *text = skip_blanks(*text);
    if (strncmp(*text, symbol, strlen(symbol)) != 0) {
        return false;
    }
    *text += strlen(symbol);
    return true;
}

static bool is_name_letter(char letter)
{
    return g_ascii_isalnum(letter) || letter == '_' || (guchar)letter >= 0x80;
}

char *formula_scan_name(const char **text)
{
    const char *start = skip_blanks(*text);

    *text = start;
    while (is_name_letter(**text) && !g_ascii_isdigit(*start)) {
        (*text)++;
    }
    return *text > start ? g_strndup(start, (size_t)(*text - start)) : NULL;
}

static Formula *expected(Parser *parser, const char *what)
{
    if (*parser->at == '\0') {
        signature_fail(parser->error, "expected %s at the end", what);
    } else {
        signature_fail(parser->error, "expected %s at '%.20s'", what, parser->at);
    }
    return NULL;
}

static Formula *node(FormulaKind kind, Formula *first)
{
    Formula *formula = g_new0(Formula, 1);

    formula->kind = kind;
    formula->operands[0] = first;
    return formula;
}

/* Stores the next operand, which `closer` must follow unless it is NULL. */
static bool parse_operand(Parser *parser, Formula **operand, const char *closer)
{
    *operand = parse_choice(parser);
    if (*operand != NULL && closer != NULL && !formula_scan_symbol(&parser->at, closer)) {
        g_autofree char *quoted = g_strdup_printf("'%s'", closer);

        expected(parser, quoted);
        return false;
    }
    return *operand != NULL;
}

static Formula *parse_number(Parser *parser)
{
    g_autoptr(Formula) formula = node(FORMULA_NUMBER, NULL);
    bool is_hex = g_ascii_strncasecmp(parser->at, "0x", 2) == 0;
    char *integer_end = NULL;
    char *end = NULL;
    double real = g_ascii_strtod(parser->at, &end);

    errno = 0;
    int64_t integer = g_ascii_strtoll(parser->at, &integer_end, is_hex ? 16 : 10);
    if (end == parser->at) {
        return expected(parser, "a number");
    }
    if (end == integer_end ? errno == ERANGE : !isfinite(real)) {
        signature_fail(parser->error, "the number '%.*s' is too large",
                       (int)MIN(end - parser->at, 40), parser->at);
        return NULL;
    }
    formula->number = end == integer_end ? number_integer(integer) : number_real(real);
    end += strspn(end, formula->number.is_real ? "fF" : "uUlL");
    if (is_name_letter(*end)) {
        return expected(parser, "a plain number");
    }
    parser->at = end;
    return g_steal_pointer(&formula);
}

static Formula *parse_call(Parser *parser, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(functions); i++) {
        if (!g_str_equal(name, functions[i].name)) {
            continue;
        }
        g_autoptr(Formula) call = node(functions[i].kind, NULL);
        for (int k = 0; k < functions[i].arity; k++) {
            if (!parse_operand(parser, &call->operands[k],
                               k + 1 < functions[i].arity ? "," : ")")) {
                return NULL;
            }
        }
        return g_steal_pointer(&call);
    }
    signature_fail(parser->error, "unknown function '%s'; the choices are min, max, isqrt", name);
    return NULL;
}

static Formula *parse_term(Parser *parser)
{
    if (++parser->terms > FORMULA_MAX_TERMS) {
        signature_fail(parser->error, "an expression is limited to %d terms", FORMULA_MAX_TERMS);
        return NULL;
    }
    if (formula_scan_symbol(&parser->at, "(")) {
        g_autoptr(Formula) inner = NULL;

        return parse_operand(parser, &inner, ")") ? g_steal_pointer(&inner) : NULL;
    }
    if (*parser->at == '-' || *parser->at == '!') {
        FormulaKind kind = *parser->at++ == '-' ? FORMULA_NEGATE : FORMULA_NOT;
        Formula *operand = parse_term(parser);

        return operand != NULL ? node(kind, operand) : NULL;
    }
    if (g_ascii_isdigit(*parser->at) || *parser->at == '.') {
        return parse_number(parser);
    }
    g_autofree char *name = formula_scan_name(&parser->at);
    if (name == NULL) {
        return expected(parser, "a number or a name");
    }
    if (formula_scan_symbol(&parser->at, "(")) {
        return parse_call(parser, name);
    }
    bool is_element = parser->has_arrays && formula_scan_symbol(&parser->at, "[");
    g_autoptr(Formula) formula = node(is_element ? FORMULA_ELEMENT : FORMULA_NAME, NULL);

    formula->name = g_steal_pointer(&name);
    return !is_element || parse_operand(parser, &formula->operands[0], "]")
               ? g_steal_pointer(&formula)
               : NULL;
}

/* Returns the index of the operator that comes next, or -1. */
static int peek_operator(const Parser *parser)
{
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        const char *at = parser->at;

        if (formula_scan_symbol(&at, operators[i].symbol)) {
            return (int)i;
        }
    }
    return -1;
}

static Formula *parse_binary(Parser *parser, int least_precedence)
{
    g_autoptr(Formula) left = parse_term(parser);

    while (left != NULL) {
        int next = peek_operator(parser);

        if (next < 0 || operators[next].precedence < least_precedence) {
            break;
        }
        formula_scan_symbol(&parser->at, operators[next].symbol);
        left = node(operators[next].kind, left);
        left->operands[1] = parse_binary(parser, operators[next].precedence + 1);
        if (left->operands[1] == NULL) {
            return NULL;
        }
    }
    return g_steal_pointer(&left);
}

static Formula *parse_choice(Parser *parser)
{
    g_autoptr(Formula) formula = parse_binary(parser, 1);

    if (formula != NULL && formula_scan_symbol(&parser->at, "?")) {
        formula = node(FORMULA_CHOOSE, formula);
        if (!parse_operand(parser, &formula->operands[1], ":") ||
            !parse_operand(parser, &formula->operands[2], NULL)) {
            return NULL;
        }
    }
    return g_steal_pointer(&formula);
}

static Formula *scan(const char **text, bool has_arrays, GError **error)
{
    Parser parser = { .at = *text, .error = error, .has_arrays = has_arrays };
    Formula *formula = parse_choice(&parser);

    *text = skip_blanks(parser.at);
    return formula;
}

Formula *formula_scan(const char **text, GError **error)
{
    return scan(text, false, error);
}

Formula *formula_scan_with_arrays(const char **text, GError **error)
{
    return scan(text, true, error);
}

Formula *formula_parse(const char *text, GError **error)
{
    g_autoptr(Formula) formula = formula_scan(&text, error);

    if (formula != NULL && *text != '\0') {
        signature_fail(error, "expected an operator at '%.20s'", text);
        return NULL;
    }
    return g_steal_pointer(&formula);
}
