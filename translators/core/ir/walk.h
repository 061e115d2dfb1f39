/* walk.h: visits and rewrites the IR, so that no pass needs to know every kind of node. */
#pragma once

#include "translators/core/ir/ir.h"

/* A visitor returns true to stop the walk, which then returns true too. */
typedef bool (*ExprVisitor)(const Expr *expr, void *context);
typedef bool (*StmtVisitor)(Stmt *stmt, void *context);

/* Returns what replaces `expr`, whose operands have been rewritten already. */
typedef const Expr *(*ExprRewriter)(Module *module, const Expr *expr, void *context);

/* Each visits a node before what is in it. `expr` may be NULL. */
bool walk_expr(const Expr *expr, ExprVisitor visit, void *context);
bool walk_stmts(const Block *block, StmtVisitor visit, void *context);

/* Visits the expressions of `stmt` itself, but not those in its blocks. */
bool walk_own_exprs(const Stmt *stmt, ExprVisitor visit, void *context);

/* Visits those of all statements in `block`. */
bool walk_exprs(const Block *block, ExprVisitor visit, void *context);

/* Whether it has at most so many nodes, written out. The answer takes no longer than that. */
bool expr_fits(const Expr *expr, int most_nodes);

/* Returns the number of statements, with those inside them. */
int block_size(const Block *block);

/* Returns `expr` itself, which may be NULL, if nothing in it changed. */
const Expr *rewrite_expr(Module *module, const Expr *expr, ExprRewriter rewrite, void *context);

/* Rewrites every expression in `block`, and the extents that it declares. Returns whether any
 * changed. */
bool rewrite_exprs(Module *module, Block *block, ExprRewriter rewrite, void *context);

/* Puts `to` in the place of every expression that equals `from`. */
const Expr *expr_replace(Module *module, const Expr *expr, const Expr *from, const Expr *to);
void block_replace_expr(Module *module, Block *block, const Expr *from, const Expr *to);

/* Sends the flat accesses of `from` to `to`, `shift` elements further on. Without a shift, any
 * access. */
void block_redirect(Module *module, Block *block, const Var *from, Var *to, const Expr *shift);

/* Returns a block, owned by the module, that holds `stmt` alone. */
Block *block_of(Module *module, const Stmt *stmt);

/* Returns a copy of `expr` for the caller to alter. */
Expr *expr_clone(Module *module, const Expr *expr);

/* Puts the statements of `replacement` in the place of the one at `index`. */
void block_replace(Block *block, guint index, const Block *replacement);

/* Appends a copy of `stmt` and all in it, which declares the same variables anew. */
Stmt *block_add_copy(Module *module, Block *block, const Stmt *stmt);

/* Appends a copy of `code` that declares variables of its own, each with its `origin` kept. */
void block_add_fresh_copy(Module *module, Block *block, const Block *code);

/* Returns the statements that are to replace `stmt`, or NULL to keep it and look inside. */
typedef Block *(*StmtReplacer)(Module *module, Stmt *stmt);

/* Offers each statement of each function of that kind for replacement. Returns whether any was
 * replaced. */
bool replace_in_functions(Module *module, FunctionKind kind, StmtReplacer replace);

/* Offers each outermost parallel loop of the host's likewise. `replace` may add kernels. */
typedef Block *(*LoopReplacer)(Module *module, const Function *host, Stmt *loop);
bool replace_parallel_loops(Module *module, LoopReplacer replace);
