/* Makes the expressions and loops with which the work-items of a group share work. */
#include "translators/core/ir/work_groups.h"

#include "translators/core/ir/build.h"

const Expr *expr_divide_32(Module *module, Op op, const Expr *a, const Expr *b)
{
    return expr_cast(
        module, TYPE_I64,
        expr_binary(module, op, expr_cast(module, TYPE_U32, a), expr_cast(module, TYPE_U32, b)));
}

const Expr *expr_group(Module *module)
{
    return expr_divide_32(module, OP_DIV, expr_launch_value(module, OP_ITEM),
                          expr_launch_value(module, OP_LANES));
}

const Expr *expr_groups(Module *module)
{
    return expr_divide_32(module, OP_DIV, expr_launch_value(module, OP_ITEMS),
                          expr_launch_value(module, OP_LANES));
}

Stmt *block_count_by_lanes(Module *module, Block *block, const char *hint, const Expr *count)
{
    Stmt *loop = block_count(module, block, hint, expr_launch_value(module, OP_LANE), count);

    loop->step = expr_launch_value(module, OP_LANES);
    return loop;
}
