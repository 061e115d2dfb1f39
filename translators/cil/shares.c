/*
 * Describes a loop with thread-local values as the user wrote it. Each value takes a share of the
 * iterations, whose bounds are not affine; but all shares together run from `from` to `to`.
 */
#include "translators/cil/method.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

bool shares_hold_locals(const Decompiled *code, const Input *input)
{
    return code->form == FORM_LOCAL && input->kind == INPUT_ARRAY && input->field == NULL &&
           input->parent == NULL;
}

static const Expr *find_bound(const Decompiled *decompiled, const HostCode *code, int number)
{
    for (guint i = 0; i < decompiled->params->len; i++) {
        const Input *input = ((const Param *)decompiled->params->pdata[i])->input;

        if (input->kind == INPUT_BOUND && input->number == number) {
            return expr_var(code->module, code->function->params->pdata[i]);
        }
    }
    return NULL;
}

/* Returns NULL if the passes have left it in another form. */
static const Stmt *find_inner_loop(const Block *body)
{
    const Stmt *outer = body->len == 1 ? body->pdata[0] : NULL;
    const Stmt *found = NULL;

    for (guint i = 0; outer != NULL && outer->is_parallel && i < outer->body->len; i++) {
        const Stmt *stmt = outer->body->pdata[i];

        if (stmt->kind == STMT_FOR && found == NULL) {
            found = stmt;
        } else if (stmt->kind != STMT_DECLARE && stmt->kind != STMT_ASSIGN) {
            return NULL;
        }
    }
    return found != NULL && found->relation == OP_LT && expr_is_integer(found->step, 1) ? found
                                                                                        : NULL;
}

/* The result is only for analysis. */
static const Block *join_shares(const Decompiled *decompiled, const HostCode *code)
{
    const Stmt *inner = find_inner_loop(code->function->body);
    const Expr *from = find_bound(decompiled, code, 0);
    const Expr *to = find_bound(decompiled, code, 1);

    if (inner == NULL || from == NULL || to == NULL) {
        return NULL;
    }
    Block *block = module_list(code->module);
    Stmt *loop = block_add_copy(code->module, block, inner);

    loop->value = expr_cast(code->module, inner->value->type, from);
    loop->limit = expr_cast(code->module, inner->limit->type, to);
    loop->is_parallel = true;
    return block;
}

typedef struct {
    const Var *array;
    guint count;
} Uses;

static bool count_use(const Expr *expr, void *context)
{
    Uses *uses = context;

    uses->count += expr->var == uses->array;
    return false;
}

static guint count_uses(const Block *block, const Var *array)
{
    Uses uses = { array, 0 };

    walk_exprs(block, count_use, &uses);
    return uses.count;
}

void shares_describe(const Decompiled *decompiled, HostCode *code)
{
    const Block *joined = join_shares(decompiled, code);
    const GPtrArray *params = code->function->params;

    if (joined == NULL) {
        return;
    }
    const GPtrArray *footprints = footprints_find(code->module, joined);
    const GPtrArray *accesses = accesses_describe(code->module, params, joined, footprints);

    offload_describe(code);
    code->runs_blocks = true;
    for (guint i = 0; i < decompiled->params->len; i++) {
        const Footprint *own = footprint_of(code->footprints, params->pdata[i]);

        if (own != NULL &&
            !shares_hold_locals(decompiled, ((const Param *)decompiled->params->pdata[i])->input) &&
            count_uses(joined, own->array) == count_uses(code->function->body, own->array)) {
            *(Footprint *)own = *footprint_of(footprints, own->array);
            code->accesses->pdata[i] = accesses->pdata[i];
        }
    }
}
