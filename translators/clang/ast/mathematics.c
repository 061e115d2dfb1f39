/* Knows the library functions that the IR has operators for. */
#include "translators/clang/ast/syntax.h"

#include "translators/core/ir/build.h"

#include <string.h>

typedef enum { RULE_OP, RULE_ABS, RULE_INFINITY_SIGN, RULE_FIRST_ARGUMENT, RULE_CONSTANT } Rule;

typedef struct {
    Rule rule;
    Op op;
} Meaning;

/* Those that are not an operator of the same name. */
static const struct {
    const char *name;
    Meaning meaning;
} aliases[] = {
    { "abs", { RULE_ABS, OP_NEG } },
    { "labs", { RULE_ABS, OP_NEG } },
    { "llabs", { RULE_ABS, OP_NEG } },
    { "lround", { RULE_OP, OP_ROUND } },
    { "llround", { RULE_OP, OP_ROUND } },
    { "lrint", { RULE_OP, OP_RINT } },
    { "llrint", { RULE_OP, OP_RINT } },
    { "nearbyint", { RULE_OP, OP_RINT } },
    { "popcount", { RULE_OP, OP_POPCOUNT } },
    { "popcountl", { RULE_OP, OP_POPCOUNT } },
    { "popcountll", { RULE_OP, OP_POPCOUNT } },
    { "isinf_sign", { RULE_INFINITY_SIGN, OP_ISINF } },
    { "expect", { RULE_FIRST_ARGUMENT, OP_NEG } },
    { "inf", { RULE_CONSTANT, OP_NEG } },
    { "huge_val", { RULE_CONSTANT, OP_NEG } },
    { "nan", { RULE_CONSTANT, OP_NEG } },
};

static bool look_up(const char *name, Meaning *meaning)
{
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++) {
        if (g_str_equal(aliases[i].name, name)) {
            *meaning = aliases[i].meaning;
            return true;
        }
    }
    meaning->rule = RULE_OP;
    return op_by_name(name, &meaning->op) &&
           (op_info(meaning->op)->sort == SORT_MATH || op_info(meaning->op)->sort == SORT_CLASS);
}

/* A function of the user's that has a library function's name is not that function. */
static bool find_meaning(CXCursor call, Meaning *meaning)
{
    CXCursor callee = clang_getCursorReferenced(call);
    CXCursor definition = clang_getCursorDefinition(callee);
    g_autofree char *spelling = cursor_name(callee);
    bool is_builtin = g_str_has_prefix(spelling, "__builtin_");
    char *name = spelling + (is_builtin ? strlen("__builtin_") : 0);

    if (callee.kind != CXCursor_FunctionDecl ||
        !(is_builtin || clang_Location_isInSystemHeader(clang_getCursorLocation(
                            clang_Cursor_isNull(definition) ? callee : definition)))) {
        return false;
    }
    if (!look_up(name, meaning)) {
        if (!g_str_has_suffix(name, "f")) {
            return false;
        }
        name[strlen(name) - 1] = '\0'; /* the argument's type tells sqrtf from sqrt */
        return look_up(name, meaning);
    }
    return true;
}

bool call_is_math(CXCursor call)
{
    Meaning meaning;

    return find_meaning(call, &meaning);
}

static const Expr *lower_sign_of_infinity(Module *module, const Expr *x)
{
    const Expr *sign =
        expr_op(module, OP_SELECT, expr_op(module, OP_SIGNBIT, x, NULL, NULL),
                expr_integer(module, TYPE_I32, -1), expr_integer(module, TYPE_I32, 1));

    return expr_op(module, OP_SELECT, expr_op(module, OP_ISINF, x, NULL, NULL), sign,
                   expr_integer(module, TYPE_I32, 0));
}

bool call_is_constant(CXCursor call)
{
    Meaning meaning;

    return find_meaning(call, &meaning) && meaning.rule == RULE_CONSTANT;
}

const Expr *call_as_math(Module *module, CXCursor call, const Expr *const *x)
{
    int count = clang_Cursor_getNumArguments(call);
    Meaning meaning = { RULE_CONSTANT, OP_NEG };
    Number constant;

    find_meaning(call, &meaning);
    if (meaning.rule == RULE_CONSTANT || count < 1 || count > MAX_MATH_OPERANDS) {
        return cursor_evaluate(call, &constant) ? expr_real(module, TYPE_F64, constant.real) : NULL;
    }
    switch (meaning.rule) {
    case RULE_ABS:
        return expr_op(module, OP_SELECT,
                       expr_binary(module, OP_LT, x[0], expr_integer(module, TYPE_I32, 0)),
                       expr_op(module, OP_NEG, x[0], NULL, NULL), x[0]);
    case RULE_INFINITY_SIGN:
        return lower_sign_of_infinity(module, x[0]);
    case RULE_FIRST_ARGUMENT:
        return x[0];
    default:
        return count == op_info(meaning.op)->arity ? expr_op(module, meaning.op, x[0], x[1], x[2])
                                                   : NULL;
    }
}
