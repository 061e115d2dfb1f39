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
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/kernel/kernel.h"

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

/* Makes a parameter of each variable that the kernel uses, and returns the arguments for them. */
static GPtrArray *bind_free_vars(Module *module, Function *kernel)
{
    const GPtrArray *reductions = ((const Stmt *)kernel->body->pdata[0])->reductions;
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

    for (guint i = 0; i < reductions->len; i++) {
        Reduction *reduction = reductions->pdata[i];

        reduction->array = g_hash_table_lookup(renames, reduction->array);
    }
    return arguments;
}

void outline_as_launch(Module *module, const Function *host, Block *code, const Expr *items,
                       Block *block)
{
    Function *kernel = function_new(module, FUNCTION_KERNEL, "kernel", TYPE_VOID);
    Stmt *launch = block_add(module, block, STMT_LAUNCH);
    guint place = 0;

    kernel->body = code;
    launch->value = expr_call(module, kernel, bind_free_vars(module, kernel));
    launch->limit = items;
    g_ptr_array_find(module->functions, host, &place);
    g_ptr_array_insert(module->functions, (gint)place, kernel);
}

static Block *outline_loop(Module *module, const Function *host, Stmt *loop)
{
    Block *replacement = module_list(module);

    const Expr *spread = expr_op(module, OP_SPREAD, estimate_iterations(module, loop),
                                 expr_integer(module, TYPE_I64, 0), NULL);

    outline_as_launch(module, host, block_of(module, loop),
                      block_let(module, replacement, "items", spread), replacement);
    return replacement;
}

bool pass_outline(Module *module)
{
    return replace_parallel_loops(module, outline_loop);
}
