/* build.h: makes expressions and the commonest statements. All results belong to the module. */
#pragma once

#include "translators/core/ir/ir.h"

/* Returns a node that is yet to be filled in. */
Expr *expr_new(Module *module, ExprKind kind, Type type, int n_operands);

const Expr *expr_i64(Module *module, int64_t value);

/* Each converts `value` to `type`, which may be any. */
const Expr *expr_integer(Module *module, Type type, int64_t value);
const Expr *expr_real(Module *module, Type type, double value);

const Expr *expr_var(Module *module, Var *var);

/* `kind` is EXPR_ELEMENT or EXPR_SLICE. */
const Expr *expr_access(Module *module, ExprKind kind, Var *array, int n_subscripts,
                        const Expr *const *subscripts);
const Expr *expr_element(Module *module, Var *array, const Expr *index);

const Expr *expr_call(Module *module, Function *callee, const GPtrArray *arguments);

/* Converts as C does. It folds constants, and leaves out what changes nothing. */
const Expr *expr_cast(Module *module, Type type, const Expr *operand);

/* Applies `op` just as given. Operands beyond its arity are NULL. */
const Expr *expr_op(Module *module, Op op, const Expr *a, const Expr *b, const Expr *c);

/* Returns the value of an operator about launches that has no operands. */
const Expr *expr_launch_value(Module *module, Op op);

/* Applies a binary `op` in the operands' common type, and folds trivial integer arithmetic. */
const Expr *expr_binary(Module *module, Op op, const Expr *a, const Expr *b);

/* Computes a flat, i64 offset from a subscript for each of the first `count` dimensions. */
const Expr *expr_offset(Module *module, int rank, const Expr *const *extents, int count,
                        const Expr *const *subscripts);

/* Returns the number of elements in `array`, whose extents must all be known. */
const Expr *expr_count(Module *module, const Var *array);

bool expr_is_integer(const Expr *expr, int64_t value);
bool expr_equal(const Expr *a, const Expr *b);

/* What joins expressions stops at this depth, since everything else recurses on them. */
#define EASY_DEPTH 64

int expr_depth(const Expr *expr);

/* Negates a bool. A comparison is turned round only where no NaN could tell. */
const Expr *expr_not(Module *module, const Expr *test);

/* Returns `a / b`, rounded up, for a positive `b` and an `a` that is not negative. */
const Expr *expr_divide_up(Module *module, const Expr *a, const Expr *b);

/* Returns `a / b`, rounded down, for a positive `b` and any `a`. */
const Expr *expr_divide_down(Module *module, const Expr *a, const Expr *b);

/* Returns `a / b` as an i64, without a division, if `a` is plainly a multiple of `b`; else NULL. */
const Expr *expr_quotient(Module *module, const Expr *a, int64_t b);

/* Returns `a / b`, and moves the division inwards where that leaves no remainder. */
const Expr *expr_divide_exactly(Module *module, const Expr *a, int64_t b);

/* Declares a variable, without a value, before all else in the block. */
void block_declare_first(Module *module, Block *block, Var *var);

/* Makes a declaration the assignment of its value. Returns false if it has none. */
bool stmt_undeclare(Module *module, Stmt *declaration);

/* Appends an `if`. */
Stmt *block_if(Module *module, Block *block, const Expr *condition);

/* Appends the declaration of a new scalar, and returns its value. */
const Expr *block_let(Module *module, Block *block, const char *hint, const Expr *value);

void block_declare(Module *module, Block *block, Var *var, const Expr *value);
void block_assign(Module *module, Block *block, const Expr *target, const Expr *value);

/* A loop over strips of a range, and the ends of each strip, as i32. */
typedef struct {
    Block *body;
    const Expr *low;
    const Expr *high;
} Strips;

/* Appends one, for the range from `first` up to `end`, both i64. */
Strips block_strip_mine(Module *module, Block *block, const Expr *first, const Expr *end,
                        int64_t width);

/* Has `loop`, which counts an i32 up by 1, run over one strip. */
void loop_confine_to_strip(Stmt *loop, const Strips *strips);

/* Appends a loop that counts a new variable from `first` up to `limit`, in their type. */
Stmt *block_count(Module *module, Block *block, const char *hint, const Expr *first,
                  const Expr *limit);
