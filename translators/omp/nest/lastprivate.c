/*
 * Hands back the values that `lastprivate` variables have after a loop, which are those that the
 * loop would leave if it ran in order.
 */
#include "translators/clang/usage.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/omp/nest/nest.h"

/* An inner counter is set only if the loops around it run. */
static void return_counter(const Nest *nest, guint depth, const Expr *result)
{
    Module *module = nest->frame->module;
    const Stmt *loop = nest->heads->pdata[depth];
    Block *block = nest_add_once(nest);

    for (guint i = 0; i < depth; i++) {
        block =
            block_if(module, block,
                     expr_cast(module, TYPE_BOOL, loop_trip_count(module, nest->heads->pdata[i])))
                ->body;
    }
    block_assign(module, block, result,
                 loop_counter_after(module, loop, loop_trip_count(module, loop)));
}

/* Puts copies of `notes` after each statement that assigns `place`. */
static void note_assignments(Module *module, Block *block, const Expr *place, const Block *notes)
{
    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];

        note_assignments(module, stmt->body, place, notes);
        note_assignments(module, stmt->otherwise, place, notes);
        if (stmt->kind == STMT_FOR ? stmt->var == place->var
                                   : (stmt->target != NULL && stmt->target->var == place->var) ||
                                         call_writes(stmt->value, place->var)) {
            Block *noted = block_of(module, stmt);

            for (guint k = 0; k < notes->len; k++) {
                block_add_copy(module, noted, notes->pdata[k]);
            }
            block_replace(block, i, noted);
        }
    }
}

/* Each iteration that assigns keeps its value, and a reduction finds the last of them. */
static void return_last_assigned(const Nest *nest, const Expr *value, const Expr *result)
{
    Module *module = nest->frame->module;
    Block *body = nest->frame->function->body;
    const Expr *zero = expr_i64(module, 0);
    Var *values = nest_add_temporary(nest, "values", value->type, nest->total);
    Var *stamp = nest_add_temporary(nest, "stamp", TYPE_I64, expr_i64(module, 1));
    const Expr *last = expr_element(module, stamp, zero);
    Reduction *reduction = module_allocate(module, sizeof *reduction);
    Block *notes = module_list(module);
    guint at = 0;

    block_assign(module, nest_add_once(nest), last, expr_i64(module, -1));
    g_ptr_array_find(body, nest->loop, &at);
    g_ptr_array_insert(body, (gint)at, g_ptr_array_steal_index(body, body->len - 1));
    block_assign(module, notes, expr_element(module, values, nest->number), value);
    block_assign(module, notes, last, expr_binary(module, OP_MAX, last, nest->number));
    note_assignments(module, nest->frame->privates, value, notes);
    *reduction = (Reduction){ OP_MAX, stamp, zero, expr_i64(module, 1) };
    g_ptr_array_add(nest->loop->reductions, reduction);
    block_assign(
        module, block_if(module, nest_add_once(nest), expr_binary(module, OP_GE, last, zero))->body,
        result, expr_element(module, values, last));
}

static void return_scalar(const Nest *nest, const Binding *own, Capture *result,
                          bool starts_as_original)
{
    Frame *frame = nest->frame;
    const Expr *value = binding_scalar(frame, own);
    const Expr *place = binding_scalar(frame, &result->binding);

    for (guint i = 0; i < nest->heads->len; i++) {
        if (((const Stmt *)nest->heads->pdata[i])->var == own->var) {
            return_counter(nest, i, place);
            return;
        }
    }
    if (!starts_as_original && !block_may_leave(frame->privates) &&
        block_assigns_surely(frame->privates, own->var)) {
        block_assign(nest->frame->module, nest_add_if_last(nest), place, value);
    } else {
        result->is_conditional = true;
        return_last_assigned(nest, value, place);
    }
}

static void return_variable(const Nest *nest, CXCursor variable, const char *name)
{
    Frame *frame = nest->frame;
    const Binding *own = g_hash_table_lookup(frame->locals, &variable);

    if (own == NULL) { /* the loop does not use it */
        return;
    }
    if (own->kind == BINDING_POINTER ||
        (own->kind == BINDING_ARRAY && block_may_leave(frame->privates))) {
        refuse(frame, frame->body, "the value of '%s' after the loop cannot be handed back", name);
        return;
    }
    Capture *result = nest_add_result(nest, variable);

    if (own->kind == BINDING_ARRAY) {
        Block *outer = lowerer_enter(frame->lowerer, nest_add_if_last(nest));

        lower_copy(frame, &result->binding, own, variable);
        lowerer_enter(frame->lowerer, outer);
    } else {
        return_scalar(nest, own, result,
                      directive_find(frame->directive, name, SHARING_FIRSTPRIVATE) != NULL);
    }
}

void lastprivate_lower(const Nest *nest)
{
    Frame *frame = nest->frame;

    for (guint i = 0; i < frame->directive->clauses->len && frame->lowering->refusal == NULL; i++) {
        const Clause *clause = frame->directive->clauses->pdata[i];

        if (clause->sharing != SHARING_LASTPRIVATE) {
            continue;
        }
        if (nest->total == NULL) {
            refuse(
                frame, frame->body,
                "'%s' is needed after the loop, whose number of iterations is not known before it",
                clause->name);
        } else if (nest->chunk != NULL && !clause->is_inferred) {
            refuse(frame, frame->body,
                   "its team keeps its threads, and only one of them is to hand '%s' back",
                   clause->name);
        } else {
            return_variable(nest, nest_resolve(nest, clause->name), clause->name);
        }
    }
}
