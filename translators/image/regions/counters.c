/* Gives loops counters of 32 bits, where their limits or the source's own counters allow. */
#include "translators/image/regions/region.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

static void narrow(Module *module, Stmt *loop, const Expr *limit)
{
    Var *counter = var_new(module, loop->var->name, TYPE_I32);

    block_replace_expr(module, loop->body, expr_var(module, loop->var),
                       expr_cast(module, TYPE_I64, expr_var(module, counter)));
    loop->var = counter;
    loop->value = expr_cast(module, TYPE_I32, loop->value);
    loop->step = expr_cast(module, TYPE_I32, loop->step);
    loop->limit = limit;
}

/* A count of trips is never negative, which a loop from 0 has no need of. Most also fit an int. */
static bool tidy(Stmt *loop, void *data)
{
    Module *module = data;

    if (loop->kind != STMT_FOR) {
        return false;
    }
    while (loop->limit->kind == EXPR_OP && loop->limit->op == OP_MAX &&
           expr_is_integer(loop->limit->operands[1], 0)) {
        loop->limit = loop->limit->operands[0];
    }
    const Expr *limit = expr_cast(module, TYPE_I32, loop->limit);

    if (loop->var->type == TYPE_I64 &&
        expr_equal(expr_cast(module, TYPE_I64, limit), loop->limit)) {
        narrow(module, loop, limit);
    }
    return false;
}

void counters_tidy(Module *module, const Block *block)
{
    walk_stmts(block, tidy, module);
}

static bool is_narrowed(const Expr *expr, void *counter)
{
    return expr->kind == EXPR_CAST && expr->type == TYPE_I32 && expr->operands[0]->var == counter;
}

/* An `int` that counts up to a `ptrdiff_t` is affine only once it is known not to wrap. */
static bool narrow_in(Region *region, Block *block)
{
    Module *module = region->module;
    const Expr *most = expr_i64(module, INT32_MAX);
    bool has_changed = false;

    for (guint i = block->len; i-- > 0;) {
        Stmt *loop = block->pdata[i];

        has_changed |= narrow_in(region, loop->body);
        has_changed |= narrow_in(region, loop->otherwise);
        if (loop->kind != STMT_FOR || loop->var->type != TYPE_I64 ||
            !expr_is_integer(loop->value, 0) || !region_keeps(region, loop->limit) ||
            !walk_exprs(loop->body, is_narrowed, loop->var)) {
            continue;
        }
        Stmt *test =
            block_if(module, module_list(module), expr_binary(module, OP_GT, loop->limit, most));
        const Expr *count =
            loop->limit->op == OP_MAX && expr_is_integer(loop->limit->operands[1], 0)
                ? loop->limit
                : expr_binary(module, OP_MAX, loop->limit, expr_i64(module, 0));

        lowered_add_unsupported(region->lowered, test->body, region->lowered->place,
                                "it has more iterations than an int can count");
        g_ptr_array_insert(block, (gint)i, test);
        narrow(module, loop, expr_cast(module, TYPE_I32, expr_binary(module, OP_MIN, count, most)));
        has_changed = true;
    }
    return has_changed;
}

bool counters_narrow(Region *region)
{
    return narrow_in(region, module_entry(region->module)->body);
}
