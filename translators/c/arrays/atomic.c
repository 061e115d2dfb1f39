/* Lowers `atomic` and `critical`. */
#include "translators/c/arrays/frame.h"
#include "translators/core/analysis/updates.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

/* What it updates is made a reduction, or atomic, once the whole loop is known. */
void lower_critical(Frame *frame, CXCursor statement)
{
    Block *block = module_list(frame->module);
    Block *outer = lowerer_enter(frame->lowerer, block);

    if (!frame_is_outermost(frame)) {
        refuse(frame, statement, "a function that the loop calls has a critical section");
    }
    lower_statement(frame->lowerer, statement);
    lowerer_enter(frame->lowerer, outer);
    g_ptr_array_extend(outer, block, NULL, NULL);
    g_ptr_array_extend(frame->guarded, block, NULL, NULL);
}

static bool is_same(const Expr *expr, void *wanted)
{
    return expr_equal(expr, wanted);
}

/* Returns the index of the store to memory that the others read. An update has it last. */
static int find_store(const Block *block, bool captures)
{
    int found = -1;

    for (guint i = captures ? 0 : block->len - 1; i < block->len; i++) {
        const Stmt *store = block->pdata[i];
        bool is_read = !captures;

        for (guint k = 0; store->kind == STMT_ASSIGN && k < block->len; k++) {
            is_read |=
                walk_expr(((const Stmt *)block->pdata[k])->value, is_same, (Expr *)store->target);
        }
        found = is_read && store->kind == STMT_ASSIGN && store->target->kind == EXPR_ELEMENT
                    ? (int)i
                    : found;
    }
    return found;
}

/*
 * Makes the store at `index` atomic. What read its place beforehand moves after it, and takes the
 * old value; what read it afterwards takes the new one.
 */
static void add_in_order(Frame *frame, Block *block, guint index)
{
    Module *module = frame->module;
    Stmt *store = block->pdata[index];
    const Expr *place = store->target;
    Block *moved = module_list(module);
    Block *later = module_list(module);

    for (guint i = 0; i < index; i++) {
        Stmt *stmt = block->pdata[i];
        bool reads = walk_expr(stmt->value, is_same, (Expr *)place);

        g_ptr_array_add(reads ? moved : frame->lowerer->block, stmt);
        if (reads && stmt_defines(stmt) != NULL) {
            store->value = expr_replace(module, store->value, expr_var(module, stmt_defines(stmt)),
                                        stmt->value);
        }
    }
    for (guint i = index + 1; i < block->len; i++) {
        g_ptr_array_add(later, block->pdata[i]);
    }
    stmt_make_atomic(module, store);
    block_replace_expr(module, moved, place, expr_var(module, store->var));
    block_replace_expr(module, later, place, store->value);
    g_ptr_array_add(frame->lowerer->block, store);
    g_ptr_array_extend(frame->lowerer->block, moved, NULL, NULL);
    g_ptr_array_extend(frame->lowerer->block, later, NULL, NULL);
}

/* Turns `if (test) { x = e } else { v = x }` into a store of a choice, and a branch without it. */
static void flatten_comparison(Frame *frame, Block *block)
{
    Module *module = frame->module;

    for (guint i = 0; i < block->len; i++) {
        Stmt *branch = block->pdata[i];
        Stmt *store =
            branch->kind == STMT_IF && branch->body->len == 1 ? branch->body->pdata[0] : NULL;

        if (store != NULL && store->kind == STMT_ASSIGN && store->target->kind == EXPR_ELEMENT) {
            Block *flat = module_list(module);

            for (guint k = 0; k < branch->otherwise->len; k++) {
                Stmt *other = branch->otherwise->pdata[k];

                other->value =
                    expr_op(module, OP_SELECT, branch->value, other->target, other->value);
                g_ptr_array_add(flat, other);
            }
            store->value = expr_op(module, OP_SELECT, branch->value, store->value, store->target);
            g_ptr_array_add(flat, store);
            block_replace(block, i, flat);
        }
    }
}

static bool is_straight(const Block *block)
{
    bool is = true;

    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        is &= stmt->kind != STMT_IF ||
              (stmt->otherwise->len <= 1 && stmt->body->len == 1 &&
               ((const Stmt *)stmt->body->pdata[0])->kind == STMT_ASSIGN &&
               (stmt->otherwise->len == 0 ||
                ((const Stmt *)stmt->otherwise->pdata[0])->kind == STMT_ASSIGN));
    }
    return is;
}

void lower_atomic(Frame *frame, CXCursor statement, const Directive *directive)
{
    Block *block = module_list(frame->module);
    Block *outer = lowerer_enter(frame->lowerer, block);

    lower_statement(frame->lowerer, statement);
    lowerer_enter(frame->lowerer, outer);
    if (directive->compares && !is_straight(block)) {
        refuse(frame, statement, "this form of 'atomic compare' is not translated");
    } else if (directive->compares) {
        flatten_comparison(frame, block);
    }
    int index = block->len > 0 ? find_store(block, directive->captures) : -1;
    const Stmt *store = index >= 0 ? block->pdata[index] : NULL;
    /* A scalar that all iterations share does better as a reduction, if it is one. */
    bool is_deferred = store != NULL && frame_is_outermost(frame) && !directive->captures &&
                       expr_uses(store->value, store->target->var) &&
                       (type_size(store->target->type) < 4 ||
                        (store->target->var->rank == 1 && store->target->var->extents[0] != NULL &&
                         expr_is_integer(store->target->var->extents[0], 1)));

    if (store == NULL || is_deferred) { /* a private scalar needs nothing */
        g_ptr_array_extend(outer, block, NULL, NULL);
        g_ptr_array_extend(frame->atomics, block, NULL, NULL);
    } else if (type_size(store->target->type) < 4) {
        refuse(frame, statement, "a device has no atomic update of under 32 bits");
    } else {
        add_in_order(frame, block, (guint)index);
    }
}
