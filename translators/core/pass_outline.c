/*
 * Move each outermost parallel loop of a host function into a kernel of its own.
 *
 *     before:  host f(n, a)   { for i < n parallel { ... } }
 *     after:   kernel k(n, a) { for i < n parallel { ... } }
 *              host f(n, a)   { let items = spread(n, 0); launch k(n, a) on items }
 *
 * Needs:  flat accesses.
 * Leaves: kernels that consist of one parallel loop, each launched right after its `spread`.
 *
 * The kernel works out the bounds for itself. The host's count only sizes the launch, so the host
 * never reads an array that the device may have changed.
 */
#include "translators/core/build.h"
#include "translators/core/effects.h"
#include "translators/core/loops.h"
#include "translators/core/passes.h"
#include "translators/core/walk.h"

/* Stands for a trip count that the host cannot know. */
#define MANY (1 << 20)

static const Expr *estimate_iterations(Module *module, Stmt *loop)
{
    g_autoptr(GPtrArray) band = loop_parallel_band(loop);
    const Expr *total = expr_integer(module, TYPE_I64, 1);

    for (guint i = 0; i < band->len; i++) {
        const Expr *trips = loop_trip_count(module, band->pdata[i]);

        if (!expr_is_plain(trips)) {
            return expr_integer(module, TYPE_I64, MANY);
        }
        total = expr_binary(module, OP_MUL, total, trips);
    }
    return total;
}

static const Expr *rename_var(Module *module, const Expr *expr, void *renames)
{
    Var *param = g_hash_table_lookup(renames, expr->var);

    if (param == NULL) {
        return expr;
    }
    Expr *copy = expr_clone(module, expr);
    copy->var = param;
    return copy;
}

typedef struct {
    Module *module;
    GHashTable *renames;
} Renaming;

static bool rename_in_extents(Stmt *stmt, void *context)
{
    const Renaming *renaming = context;

    for (int dim = 0; stmt->kind == STMT_DECLARE && dim < stmt->var->rank; dim++) {
        stmt->var->extents[dim] =
            rewrite_expr(renaming->module, stmt->var->extents[dim], rename_var, renaming->renames);
    }
    return false;
}

/* Makes a parameter of each variable that the kernel uses, and returns the arguments for them. */
static GPtrArray *bind_free_vars(Module *module, Function *kernel, const Stmt *loop)
{
    g_autoptr(GPtrArray) used = block_free_vars(kernel->body);
    g_autoptr(GHashTable) renames = g_hash_table_new(NULL, NULL);
    GPtrArray *arguments = module_list(module);
    const Expr *zero = expr_integer(module, TYPE_I32, 0);

    for (guint i = 0; i < used->len; i++) {
        Var *var = used->pdata[i];
        Var *param = module_allocate(module, sizeof *param);

        *param = (Var){ .name = var->name, .type = var->type, .rank = MIN(var->rank, 1) };
        g_ptr_array_add(kernel->params, param);
        g_hash_table_insert(renames, var, param);
        g_ptr_array_add(arguments,
                        (Expr *)(var->rank > 0 ? expr_access(module, EXPR_SLICE, var, 1, &zero)
                                               : expr_var(module, var)));
    }
    rewrite_exprs(module, kernel->body, rename_var, renames);
    walk_stmts(kernel->body, rename_in_extents, &(Renaming){ module, renames });
    for (guint i = 0; i < loop->reductions->len; i++) {
        Reduction *reduction = loop->reductions->pdata[i];

        reduction->array = g_hash_table_lookup(renames, reduction->array);
    }
    return arguments;
}

static Block *outline_loop(Module *module, const Function *host, Stmt *loop)
{
    Function *kernel = function_new(module, FUNCTION_KERNEL, "kernel", TYPE_VOID);
    Block *replacement = module_list(module);
    guint place = 0;

    module->position = loop->position;
    const Expr *spread = expr_op(module, OP_SPREAD, estimate_iterations(module, loop),
                                 expr_integer(module, TYPE_I64, 0), NULL);
    const Expr *items = block_let(module, replacement, "items", spread);
    Stmt *launch = block_add(module, replacement, STMT_LAUNCH);
    g_ptr_array_add(kernel->body, loop);
    launch->value = expr_call(module, kernel, bind_free_vars(module, kernel, loop));
    launch->limit = items;
    g_ptr_array_find(module->functions, host, &place);
    g_ptr_array_insert(module->functions, (gint)place, kernel);
    return replacement;
}

static bool outline_block(Module *module, const Function *host, Block *block)
{
    bool has_changed = false;

    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        if (stmt->is_parallel) {
            block_replace(block, i, outline_loop(module, host, stmt));
            has_changed = true;
        } else {
            has_changed |= outline_block(module, host, stmt->body);
            has_changed |= outline_block(module, host, stmt->otherwise);
        }
    }
    return has_changed;
}

bool pass_outline(Module *module)
{
    g_autoptr(GPtrArray) functions = g_ptr_array_copy(module->functions, NULL, NULL);
    bool has_changed = false;

    for (guint i = 0; i < functions->len; i++) {
        Function *function = functions->pdata[i];

        has_changed |=
            function->kind == FUNCTION_HOST && outline_block(module, function, function->body);
    }
    return has_changed;
}
