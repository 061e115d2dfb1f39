/* syntax.h: takes loops, operators and mathematical calls apart. */
#pragma once

#include "signature/clang/cursor.h"
#include "translators/core/ir/ir.h"

#define MAX_MATH_OPERANDS 3

/* A part that is left out is a null cursor. */
typedef struct {
    CXCursor init;
    CXCursor condition;
    CXCursor step;
    CXCursor body;
} ForParts;

/* Returns false if a part is left out in a macro, so that there is no telling which. */
bool cursor_for_parts(CXCursor loop, ForParts *parts);

bool cursor_is_pointer(CXCursor expression); /* or an array */
bool cursor_is_record(CXCursor cursor);      /* or a complex number */
bool cursor_is_loop(CXCursor cursor);

/* Returns the children that are expressions; and the last of them, or a null cursor. */
GArray *cursor_operands(CXCursor cursor);
CXCursor cursor_last_operand(CXCursor cursor);

/* Returns false unless the IR has the operator of a binary expression or compound assignment. */
bool cursor_op(CXCursor expression, Op *op);

/* mathematics.c: whether it calls a library function that the IR has operators for. */
bool call_is_math(CXCursor call);

/* Whether it is such a call whose arguments do not count, as in `__builtin_nan("")`. */
bool call_is_constant(CXCursor call);

/* Returns its value, given those of its arguments; or NULL. */
const Expr *call_as_math(Module *module, CXCursor call, const Expr *const *x);
