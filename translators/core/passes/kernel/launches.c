/* Finds launches, and keeps their arguments in step with their kernels' parameters. */
#include "translators/core/passes/kernel/launches.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

Var *launch_add_argument(LaunchSite *site, Var *var)
{
    Module *module = site->module;
    Var *param = module_allocate(module, sizeof *param);
    const Expr *zero = expr_integer(module, TYPE_I32, 0);

    *param = (Var){ .name = var->name, .type = var->type, .rank = MIN(var->rank, 1) };
    g_ptr_array_add(site->kernel->params, param);
    g_ptr_array_add(site->arguments,
                    (Expr *)(var->rank > 0 ? expr_access(module, EXPR_SLICE, var, 1, &zero)
                                           : expr_var(module, var)));
    return param;
}

Var *launch_add_scratch(LaunchSite *site, const char *hint, Type type, const Expr *n_rows,
                        const Expr *count)
{
    Var *array =
        var_new_array(site->module, hint, type, expr_binary(site->module, OP_MUL, n_rows, count));

    block_declare(site->module, site->before, array, NULL);
    return launch_add_argument(site, array);
}

void launch_reserve(const LaunchSite *site, Type type, const Expr *count)
{
    Module *module = site->module;
    const Expr *const *operands = site->spread->value->operands;
    const Expr *bytes =
        expr_binary(module, OP_MUL, count, expr_i64(module, (int64_t)type_size(type)));

    site->spread->value = expr_op(module, OP_SPREAD, operands[0],
                                  expr_binary(module, OP_ADD, operands[1], bytes), NULL);
}

Var *launch_host_var(const LaunchSite *site, const Var *param)
{
    guint index = 0;

    g_ptr_array_find(site->kernel->params, param, &index);
    return ((const Expr *)site->arguments->pdata[index])->var;
}

static const Expr *as_seen_by_host(Module *module, const Expr *expr, void *site)
{
    return expr->kind == EXPR_VAR ? expr_var(module, launch_host_var(site, expr->var)) : expr;
}

const Expr *launch_host_value(const LaunchSite *site, const Expr *expr)
{
    return rewrite_expr(site->module, expr, as_seen_by_host, (LaunchSite *)site);
}

static bool edit_launch(Module *module, Block *block, guint index, bool (*edit)(LaunchSite *site))
{
    Stmt *launch = block->pdata[index];
    LaunchSite site = { module,
                        NULL,
                        launch,
                        launch->value->callee,
                        module_list(module),
                        module_list(module),
                        module_list(module) };

    for (guint i = 0; i < index; i++) {
        Stmt *stmt = block->pdata[i];

        site.spread = stmt->var != NULL && stmt->var == launch->limit->var && stmt->value != NULL &&
                              stmt->value->op == OP_SPREAD
                          ? stmt
                          : site.spread;
    }
    for (int i = 0; i < launch->value->n_operands; i++) {
        g_ptr_array_add(site.arguments, (Expr *)launch->value->operands[i]);
    }
    module->position = launch->position;
    if (site.spread == NULL || !edit(&site)) {
        return false;
    }
    launch->value = expr_call(module, site.kernel, site.arguments);
    g_ptr_array_add(site.before, launch);
    g_ptr_array_extend(site.before, site.after, NULL, NULL);
    block_replace(block, index, site.before);
    return true;
}

static bool edit_block(Module *module, Block *block, bool (*edit)(LaunchSite *site))
{
    bool has_changed = false;

    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];

        has_changed |= edit_block(module, stmt->body, edit);
        has_changed |= edit_block(module, stmt->otherwise, edit);
        has_changed |= stmt->kind == STMT_LAUNCH && edit_launch(module, block, i, edit);
    }
    return has_changed;
}

bool launches_edit(Module *module, bool (*edit)(LaunchSite *site))
{
    bool has_changed = false;

    for (guint i = 0; i < module->functions->len; i++) {
        has_changed |=
            edit_block(module, ((const Function *)module->functions->pdata[i])->body, edit);
    }
    return has_changed;
}
