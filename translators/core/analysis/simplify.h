/* simplify.h: rules that make an expression smaller, for code that has come out of inlining. */
#pragma once

#include "translators/core/ir/ir.h"

/* An ExprRewriter, which needs no context. It folds constants too, and gathers 64-bit offsets. */
const Expr *simplify_node(Module *module, const Expr *expr, void *unused);

const Expr *expr_simplified(Module *module, const Expr *expr);
