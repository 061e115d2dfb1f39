/*
 * op.h: the IR's operators. None has a side effect, and none converts: a front end writes every
 * conversion of its language as a cast. As in C, signed overflow, division by zero and a shift by
 * the width or more are undefined, so a language that defines them must spell that out.
 */
#pragma once

#include <stdbool.h>

typedef enum {
    SORT_ARITHMETIC, /* operands and result have one promoted type */
    SORT_INTEGER,    /* likewise, and it is an integer type */
    SORT_MATH,       /* likewise, and it is a real type; the name is the C library's */
    SORT_COMPARISON, /* operands have one promoted type, and the result is bool */
    SORT_CLASS,      /* the operand is real, and the result is bool */
    SORT_LOGIC,      /* operands and result are bool; the second is evaluated only if needed */
    SORT_SELECT,     /* a bool, then two values of the result's type, of which one is evaluated */
    SORT_BITS,       /* f32 to u32, f64 to u64, or the other way */
    SORT_LAUNCH,     /* operands and result are i64 */
} OpSort;

/* X(constant, name, arity, sort, C symbol or NULL for a function, C precedence) */
// clang-format off
#define FOR_EACH_OP(X) \
    X(OP_NEG, "neg", 1, SORT_ARITHMETIC, "-", 12) \
    X(OP_MUL, "mul", 2, SORT_ARITHMETIC, "*", 11) \
    X(OP_DIV, "div", 2, SORT_ARITHMETIC, "/", 11) \
    X(OP_ADD, "add", 2, SORT_ARITHMETIC, "+", 10) \
    X(OP_SUB, "sub", 2, SORT_ARITHMETIC, "-", 10) \
    X(OP_COMPLEMENT, "complement", 1, SORT_INTEGER, "~", 12) \
    X(OP_REM, "rem", 2, SORT_INTEGER, "%", 11) \
    X(OP_SHL, "shl", 2, SORT_INTEGER, "<<", 9) \
    X(OP_SHR, "shr", 2, SORT_INTEGER, ">>", 9) \
    X(OP_BIT_AND, "bitand", 2, SORT_INTEGER, "&", 6) \
    X(OP_BIT_XOR, "bitxor", 2, SORT_INTEGER, "^", 5) \
    X(OP_BIT_OR, "bitor", 2, SORT_INTEGER, "|", 4) \
    X(OP_MIN, "min", 2, SORT_INTEGER, NULL, 0) \
    X(OP_MAX, "max", 2, SORT_INTEGER, NULL, 0) \
    X(OP_POPCOUNT, "popcount", 1, SORT_INTEGER, NULL, 0) \
    X(OP_LT, "lt", 2, SORT_COMPARISON, "<", 8) \
    X(OP_LE, "le", 2, SORT_COMPARISON, "<=", 8) \
    X(OP_GT, "gt", 2, SORT_COMPARISON, ">", 8) \
    X(OP_GE, "ge", 2, SORT_COMPARISON, ">=", 8) \
    X(OP_EQ, "eq", 2, SORT_COMPARISON, "==", 7) \
    X(OP_NE, "ne", 2, SORT_COMPARISON, "!=", 7) \
    X(OP_NOT, "not", 1, SORT_LOGIC, "!", 12) \
    X(OP_AND, "and", 2, SORT_LOGIC, "&&", 3) \
    X(OP_OR, "or", 2, SORT_LOGIC, "||", 2) \
    X(OP_SELECT, "select", 3, SORT_SELECT, "?", 1) \
    X(OP_REINTERPRET, "reinterpret", 1, SORT_BITS, NULL, 0) \
    X(OP_ISNAN, "isnan", 1, SORT_CLASS, NULL, 0) \
    X(OP_ISINF, "isinf", 1, SORT_CLASS, NULL, 0) \
    X(OP_ISFINITE, "isfinite", 1, SORT_CLASS, NULL, 0) \
    X(OP_SIGNBIT, "signbit", 1, SORT_CLASS, NULL, 0) \
    X(OP_ACOS, "acos", 1, SORT_MATH, NULL, 0) \
    X(OP_ACOSH, "acosh", 1, SORT_MATH, NULL, 0) \
    X(OP_ASIN, "asin", 1, SORT_MATH, NULL, 0) \
    X(OP_ASINH, "asinh", 1, SORT_MATH, NULL, 0) \
    X(OP_ATAN, "atan", 1, SORT_MATH, NULL, 0) \
    X(OP_ATAN2, "atan2", 2, SORT_MATH, NULL, 0) \
    X(OP_ATANH, "atanh", 1, SORT_MATH, NULL, 0) \
    X(OP_CBRT, "cbrt", 1, SORT_MATH, NULL, 0) \
    X(OP_CEIL, "ceil", 1, SORT_MATH, NULL, 0) \
    X(OP_COPYSIGN, "copysign", 2, SORT_MATH, NULL, 0) \
    X(OP_COS, "cos", 1, SORT_MATH, NULL, 0) \
    X(OP_COSH, "cosh", 1, SORT_MATH, NULL, 0) \
    X(OP_ERF, "erf", 1, SORT_MATH, NULL, 0) \
    X(OP_ERFC, "erfc", 1, SORT_MATH, NULL, 0) \
    X(OP_EXP, "exp", 1, SORT_MATH, NULL, 0) \
    X(OP_EXP2, "exp2", 1, SORT_MATH, NULL, 0) \
    X(OP_EXPM1, "expm1", 1, SORT_MATH, NULL, 0) \
    X(OP_FABS, "fabs", 1, SORT_MATH, NULL, 0) \
    X(OP_FDIM, "fdim", 2, SORT_MATH, NULL, 0) \
    X(OP_FLOOR, "floor", 1, SORT_MATH, NULL, 0) \
    X(OP_FMA, "fma", 3, SORT_MATH, NULL, 0) \
    X(OP_FMAX, "fmax", 2, SORT_MATH, NULL, 0) \
    X(OP_FMIN, "fmin", 2, SORT_MATH, NULL, 0) \
    X(OP_FMOD, "fmod", 2, SORT_MATH, NULL, 0) \
    X(OP_HYPOT, "hypot", 2, SORT_MATH, NULL, 0) \
    X(OP_LGAMMA, "lgamma", 1, SORT_MATH, NULL, 0) \
    X(OP_LOG, "log", 1, SORT_MATH, NULL, 0) \
    X(OP_LOG10, "log10", 1, SORT_MATH, NULL, 0) \
    X(OP_LOG1P, "log1p", 1, SORT_MATH, NULL, 0) \
    X(OP_LOG2, "log2", 1, SORT_MATH, NULL, 0) \
    X(OP_POW, "pow", 2, SORT_MATH, NULL, 0) \
    X(OP_REMAINDER, "remainder", 2, SORT_MATH, NULL, 0) \
    X(OP_RINT, "rint", 1, SORT_MATH, NULL, 0) \
    X(OP_ROUND, "round", 1, SORT_MATH, NULL, 0) \
    X(OP_SIN, "sin", 1, SORT_MATH, NULL, 0) \
    X(OP_SINH, "sinh", 1, SORT_MATH, NULL, 0) \
    X(OP_SQRT, "sqrt", 1, SORT_MATH, NULL, 0) \
    X(OP_TAN, "tan", 1, SORT_MATH, NULL, 0) \
    X(OP_TANH, "tanh", 1, SORT_MATH, NULL, 0) \
    X(OP_TGAMMA, "tgamma", 1, SORT_MATH, NULL, 0) \
    X(OP_TRUNC, "trunc", 1, SORT_MATH, NULL, 0) \
    /* On the host: how many work-items to launch for (iterations, scratch bytes for each). */ \
    X(OP_SPREAD, "spread", 2, SORT_LAUNCH, NULL, 0) \
    /* Also there: the device's compute units, and the size of the groups in a launch on (items). */ \
    X(OP_UNITS, "units", 0, SORT_LAUNCH, NULL, 0) \
    X(OP_GROUP_SIZE, "group_size", 1, SORT_LAUNCH, NULL, 0) \
    /* In a kernel: this work-item and the number of them, in the launch and in its group. */ \
    X(OP_ITEM, "item", 0, SORT_LAUNCH, NULL, 0) \
    X(OP_ITEMS, "items", 0, SORT_LAUNCH, NULL, 0) \
    X(OP_LANE, "lane", 0, SORT_LAUNCH, NULL, 0) \
    X(OP_LANES, "lanes", 0, SORT_LAUNCH, NULL, 0)
// clang-format on

#define OP_CONSTANT(constant, ...) constant,
typedef enum { FOR_EACH_OP(OP_CONSTANT) N_OPS } Op;

typedef struct {
    const char *name;
    int arity;
    OpSort sort;
    const char *symbol;
    int precedence;
} OpInfo;

const OpInfo *op_info(Op op);

/* Returns the comparison that gives the same answer with its operands swapped. */
Op op_mirrored(Op comparison);

/* Returns the comparison that gives the other answer, unless an operand is NaN. */
Op op_opposite(Op comparison);

/* Whether the C library's function of that name may. */
bool op_may_set_errno(Op op);

/* Each returns false if there is no such operator. */
bool op_by_name(const char *name, Op *op);
bool op_by_symbol(const char *symbol, int arity, Op *op);
