/* Turns the expressions that isl generates into the IR's. */
#include "translators/core/ir/build.h"
#include "translators/core/model/affine.h"

static const Expr *apply(Module *module, enum isl_ast_expr_op_type type, const Expr *a,
                         const Expr *b)
{
    static const Op ops[] = {
        [isl_ast_expr_op_and] = OP_AND,    [isl_ast_expr_op_and_then] = OP_AND,
        [isl_ast_expr_op_or] = OP_OR,      [isl_ast_expr_op_or_else] = OP_OR,
        [isl_ast_expr_op_max] = OP_MAX,    [isl_ast_expr_op_min] = OP_MIN,
        [isl_ast_expr_op_add] = OP_ADD,    [isl_ast_expr_op_sub] = OP_SUB,
        [isl_ast_expr_op_mul] = OP_MUL,    [isl_ast_expr_op_div] = OP_DIV,
        [isl_ast_expr_op_pdiv_q] = OP_DIV, [isl_ast_expr_op_pdiv_r] = OP_REM,
        [isl_ast_expr_op_zdiv_r] = OP_REM, [isl_ast_expr_op_eq] = OP_EQ,
        [isl_ast_expr_op_le] = OP_LE,      [isl_ast_expr_op_lt] = OP_LT,
        [isl_ast_expr_op_ge] = OP_GE,      [isl_ast_expr_op_gt] = OP_GT,
    };

    g_assert(type >= 0 && type < (int)G_N_ELEMENTS(ops));
    return type == isl_ast_expr_op_fdiv_q ? expr_divide_down(module, a, b)
                                          : expr_binary(module, ops[type], a, b);
}

static const Expr *operand(Module *module, isl_ast_expr *ast, int index)
{
    return expr_from_isl(module, isl_ast_expr_op_get_arg(ast, index));
}

static const Expr *from_op(Module *module, isl_ast_expr *ast)
{
    enum isl_ast_expr_op_type type = isl_ast_expr_op_get_type(ast);
    const Expr *value = operand(module, ast, 0);

    if (value != NULL && type == isl_ast_expr_op_minus) {
        return expr_op(module, OP_NEG, value, NULL, NULL);
    }
    if (value != NULL && (type == isl_ast_expr_op_cond || type == isl_ast_expr_op_select)) {
        const Expr *yes = operand(module, ast, 1);
        const Expr *no = operand(module, ast, 2);

        return yes != NULL && no != NULL
                   ? expr_op(module, OP_SELECT, expr_cast(module, TYPE_BOOL, value), yes, no)
                   : NULL;
    }
    for (int i = 1; value != NULL && i < isl_ast_expr_op_get_n_arg(ast); i++) {
        const Expr *next = operand(module, ast, i);

        value = next != NULL ? apply(module, type, value, next) : NULL;
    }
    return value;
}

const Expr *expr_from_isl(Module *module, isl_ast_expr *ast)
{
    g_autoptr(isl_ast_expr) owned = ast;
    enum isl_ast_expr_type type = isl_ast_expr_get_type(owned);

    if (type == isl_ast_expr_id) {
        g_autoptr(isl_id) id = isl_ast_expr_id_get_id(owned);

        return isl_id_get_user(id);
    }
    if (type == isl_ast_expr_int) {
        g_autoptr(isl_val) value = isl_ast_expr_int_get_val(owned);
        bool fits = isl_val_cmp_si(value, LONG_MAX) <= 0 && isl_val_cmp_si(value, -LONG_MAX) >= 0;

        return fits ? expr_i64(module, isl_val_get_num_si(value)) : NULL;
    }
    return type == isl_ast_expr_op ? from_op(module, owned) : NULL;
}
