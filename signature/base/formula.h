/* formula.h: size expressions, as in `a[2 * n + 1]` and `require n % 4 == 0`. */
#pragma once

#include "signature/base/scalar.h"

#include <glib.h>

/* A formula has at most this many operands and operators, which also bounds its nesting. */
#define FORMULA_MAX_TERMS 256

typedef enum {
    FORMULA_NUMBER,
    FORMULA_NAME,
    FORMULA_NEGATE,
    FORMULA_NOT,
    FORMULA_ISQRT,
    FORMULA_MIN,
    FORMULA_MAX,
    FORMULA_MUL,
    FORMULA_DIV,
    FORMULA_REM,
    FORMULA_ADD,
    FORMULA_SUB,
    FORMULA_SHL,
    FORMULA_SHR,
    FORMULA_LT,
    FORMULA_LE,
    FORMULA_GT,
    FORMULA_GE,
    FORMULA_EQ,
    FORMULA_NE,
    FORMULA_BIT_AND,
    FORMULA_BIT_OR,
    FORMULA_AND,
    FORMULA_OR,
    FORMULA_CHOOSE,
    FORMULA_ELEMENT, /* name[operand]; only formula_scan_with_arrays() gives one */
} FormulaKind;

typedef struct Formula Formula;
struct Formula {
    FormulaKind kind;
    Number number;        /* FORMULA_NUMBER */
    char *name;           /* FORMULA_NAME and FORMULA_ELEMENT */
    Formula *operands[3]; /* unused ones are NULL */
};

/* Gives the value of `name`, or fails with `error`. */
typedef bool (*FormulaLookup)(const char *name, void *context, Number *value, GError **error);

/* Parses all of `text`. The caller frees the result with formula_free(). */
Formula *formula_parse(const char *text, GError **error);

/* Parses the longest formula that starts at `*text`, and moves `*text` past it. */
Formula *formula_scan(const char **text, GError **error);

/* Likewise, but it may hold elements of arrays, and so cannot be evaluated here. */
Formula *formula_scan_with_arrays(const char **text, GError **error);

/* Each skips blanks, and moves `*text` past what it recognises. The caller frees the name. */
bool formula_scan_symbol(const char **text, const char *symbol);
char *formula_scan_name(const char **text);

/* Follows C's arithmetic on 64 bits, except that overflow and division by zero are errors. */
bool formula_evaluate(const Formula *formula, FormulaLookup lookup, void *context, Number *value,
                      GError **error);

bool formula_equal(const Formula *a, const Formula *b);
bool formula_mentions(const Formula *formula, const char *name);

/* Frees `formula` and its operands. Accepts NULL. */
void formula_free(Formula *formula);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Formula, formula_free)
