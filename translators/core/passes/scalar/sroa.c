/*
 * Scalar replacement of aggregates: make a scalar of each element of a local array whose subscripts
 * are all constants, as those of a struct are.
 *
 *     before:  let p: i32[2]; set p[1] = n; set a[p[1]] = 0
 *     after:   let p_1: i32; set p_1 = n; set a[p_1] = 0
 *
 * Needs:  nothing.
 * Leaves: declarations without values, for pass_sink().
 */
#include "translators/core/ir/build.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/scalar.h"

#define MAX_ELEMENTS 1024

typedef struct {
    Module *module;
    GHashTable *scalars; /* by array: a list with a Var or NULL for each element */
} Split;

/* Returns -1 unless it is a constant within the array. */
static int64_t index_of(const Split *split, const Expr *access, const GPtrArray *scalars)
{
    const Var *array = access->var;
    const Expr *offset = access->n_operands == 1
                             ? access->operands[0]
                             : expr_offset(split->module, array->rank, array->extents,
                                           access->n_operands, access->operands);

    offset = expr_fold(split->module, offset, NULL);
    return access->kind == EXPR_ELEMENT && offset->kind == EXPR_CONSTANT &&
                   (uint64_t)offset->integer < scalars->len
               ? offset->integer
               : -1;
}

static bool add_candidate(Stmt *stmt, void *context)
{
    const Split *split = context;
    const Var *array = stmt->kind == STMT_DECLARE && stmt->var->rank > 0 ? stmt->var : NULL;
    const Expr *count = array != NULL && !array->is_local && !array->is_vector
                            ? expr_count(split->module, array)
                            : NULL;

    if (count != NULL && count->kind == EXPR_CONSTANT && count->integer > 0 &&
        count->integer <= MAX_ELEMENTS) {
        GPtrArray *scalars = module_list(split->module);

        g_ptr_array_set_size(scalars, (gint)count->integer);
        g_hash_table_insert(split->scalars, stmt->var, scalars);
    }
    return false;
}

static bool drop_if_indexed(const Expr *expr, void *context)
{
    const Split *split = context;
    const GPtrArray *scalars = g_hash_table_lookup(split->scalars, expr->var);

    if (scalars != NULL && index_of(split, expr, scalars) < 0) {
        g_hash_table_remove(split->scalars, expr->var);
    }
    return false;
}

static bool drop_if_shared(Stmt *stmt, void *context)
{
    const Split *split = context;

    if (stmt->kind == STMT_ATOMIC) {
        g_hash_table_remove(split->scalars, stmt->target->var);
    }
    for (guint i = 0; i < stmt->reductions->len; i++) {
        g_hash_table_remove(split->scalars, ((const Reduction *)stmt->reductions->pdata[i])->array);
    }
    return walk_own_exprs(stmt, drop_if_indexed, context);
}

static const Expr *to_scalar(Module *module, const Expr *expr, void *context)
{
    const Split *split = context;
    GPtrArray *scalars = g_hash_table_lookup(split->scalars, expr->var);

    if (scalars == NULL) {
        return expr;
    }
    void **slot = &scalars->pdata[index_of(split, expr, scalars)];

    *slot = *slot != NULL ? *slot : var_new(module, expr->var->name, expr->type);
    return expr_var(module, *slot);
}

static void redeclare(const Split *split, Block *block)
{
    for (guint i = block->len; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];
        const GPtrArray *scalars =
            stmt->kind == STMT_DECLARE ? g_hash_table_lookup(split->scalars, stmt->var) : NULL;
        Block *declarations = scalars != NULL ? module_list(split->module) : NULL;

        redeclare(split, stmt->body);
        redeclare(split, stmt->otherwise);
        for (guint k = 0; scalars != NULL && k < scalars->len; k++) {
            if (scalars->pdata[k] != NULL) {
                block_declare(split->module, declarations, scalars->pdata[k], NULL);
            }
        }
        if (declarations != NULL) {
            block_replace(block, i, declarations);
        }
    }
}

/* A parallel loop may write no scalar from outside, so the function's own arrays stay. */
bool pass_sroa(Module *module)
{
    g_autoptr(GHashTable) scalars = g_hash_table_new(NULL, NULL);
    Block *body = module_entry(module)->body;
    Split split = { module, scalars };
    bool has_parallel = false;

    walk_stmts(body, add_candidate, &split);
    for (guint i = 0; i < body->len; i++) {
        has_parallel |= ((const Stmt *)body->pdata[i])->is_parallel;
    }
    for (guint i = 0; has_parallel && i < body->len; i++) {
        g_hash_table_remove(scalars, ((const Stmt *)body->pdata[i])->var);
    }
    walk_stmts(body, drop_if_shared, &split);
    rewrite_exprs(module, body, to_scalar, &split);
    redeclare(&split, body);
    return g_hash_table_size(scalars) > 0;
}
