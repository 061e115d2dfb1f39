/*
 * Hands back the values that `lastprivate` variables have after a loop, which are those that the
 * loop would leave if it ran in order.
 */
#include "translators/clang/usage.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/omp/sharing.h"

typedef struct {
    Frame *frame;
    Module *module;
    Stmt *loop;
    GPtrArray *nest;    /* the loops that are collapsed */
    const Expr *number; /* of an iteration, in the order of the nest */
    const Expr *total;
} Nest;

/* Appends a loop of one iteration, since only a kernel can store to an array. */
static Block *add_once(const Nest *nest)
{
    Stmt *once = block_count(nest->module, nest->frame->function->body, "once",
                             expr_i64(nest->module, 0), expr_i64(nest->module, 1));

    once->is_parallel = true;
    return once->body;
}

static void number_iterations(Nest *nest)
{
    Module *module = nest->module;

    nest->number = expr_i64(module, 0);
    nest->total = expr_i64(module, 1);
    for (guint i = 0; i < nest->nest->len; i++) {
        const Stmt *loop = nest->nest->pdata[i];
        const Expr *trips = loop_trip_count(module, loop);

        nest->number = expr_binary(module, OP_ADD, expr_binary(module, OP_MUL, nest->number, trips),
                                   loop_trips_before(module, loop));
        nest->total = expr_binary(module, OP_MUL, nest->total, trips);
    }
}

/* An inner counter is set only if the loops around it run. */
static void return_counter(const Nest *nest, guint depth, const Expr *result)
{
    Module *module = nest->module;
    const Stmt *loop = nest->nest->pdata[depth];
    Block *block = add_once(nest);

    for (guint i = 0; i < depth; i++) {
        block =
            block_if(module, block,
                     expr_cast(module, TYPE_BOOL, loop_trip_count(module, nest->nest->pdata[i])))
                ->body;
    }
    block_assign(module, block, result,
                 loop_counter_after(module, loop, loop_trip_count(module, loop)));
}

static Block *add_if_last(const Nest *nest)
{
    const Expr *next = expr_binary(nest->module, OP_ADD, nest->number, expr_i64(nest->module, 1));

    return block_if(nest->module, nest->frame->privates,
                    expr_binary(nest->module, OP_EQ, next, nest->total))
        ->body;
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

static Var *add_temporary(const Nest *nest, const char *hint, Type type, const Expr *extent)
{
    Var *array = var_new_array(nest->module, hint, type, extent);

    block_declare_first(nest->module, nest->frame->function->body, array);
    return array;
}

/* Each iteration that assigns keeps its value, and a reduction finds the last of them. */
static void return_last_assigned(const Nest *nest, const Expr *value, const Expr *result)
{
    Module *module = nest->module;
    Block *body = nest->frame->function->body;
    const Expr *zero = expr_i64(module, 0);
    Var *values = add_temporary(nest, "values", value->type, nest->total);
    Var *stamp = add_temporary(nest, "stamp", TYPE_I64, expr_i64(module, 1));
    const Expr *last = expr_element(module, stamp, zero);
    Reduction *reduction = module_allocate(module, sizeof *reduction);
    Block *notes = module_list(module);
    guint at = 0;

    block_assign(module, add_once(nest), last, expr_i64(module, -1));
    g_ptr_array_find(body, nest->loop, &at);
    g_ptr_array_insert(body, (gint)at, g_ptr_array_steal_index(body, body->len - 1));
    block_assign(module, notes, expr_element(module, values, nest->number), value);
    block_assign(module, notes, last, expr_binary(module, OP_MAX, last, nest->number));
    note_assignments(module, nest->frame->privates, value, notes);
    *reduction = (Reduction){ OP_MAX, stamp, zero, expr_i64(module, 1) };
    g_ptr_array_add(nest->loop->reductions, reduction);
    block_assign(module,
                 block_if(module, add_once(nest), expr_binary(module, OP_GE, last, zero))->body,
                 result, expr_element(module, values, last));
}

static void return_scalar(const Nest *nest, const Binding *own, Capture *result,
                          bool starts_as_original)
{
    Frame *frame = nest->frame;
    const Expr *value = binding_scalar(frame, own);
    const Expr *place = binding_scalar(frame, &result->binding);

    for (guint i = 0; i < nest->nest->len; i++) {
        if (((const Stmt *)nest->nest->pdata[i])->var == own->var) {
            return_counter(nest, i, place);
            return;
        }
    }
    if (!starts_as_original && !block_may_leave(frame->privates) &&
        block_assigns_surely(frame->privates, own->var)) {
        block_assign(nest->module, add_if_last(nest), place, value);
    } else {
        result->is_conditional = true;
        return_last_assigned(nest, value, place);
    }
}

static void return_variable(const Nest *nest, CXCursor variable, const char *name)
{
    Frame *frame = nest->frame;
    const Binding *own = g_hash_table_lookup(frame->locals, &variable);
    Path path = path_of_variable(variable);

    if (own == NULL) { /* the loop does not use it */
        return;
    }
    if (own->kind == BINDING_POINTER ||
        (own->kind == BINDING_ARRAY && block_may_leave(frame->privates))) {
        refuse(frame, frame->body, "the value of '%s' after the loop cannot be handed back", name);
        return;
    }
    Capture *result =
        frame_add_capture(frame, &path, g_strdup(name),
                          own->kind == BINDING_ARRAY ? lower_outer_array(frame, &path, frame->body)
                                                     : lower_box(frame, variable, frame->body));

    result->kind = CAPTURE_RESULT;
    if (own->kind == BINDING_ARRAY) {
        Block *outer = lowerer_enter(frame->lowerer, add_if_last(nest));

        lower_copy(frame, &result->binding, own, variable);
        lowerer_enter(frame->lowerer, outer);
    } else {
        return_scalar(nest, own, result,
                      directive_find(frame->directive, name, SHARING_FIRSTPRIVATE) != NULL);
    }
}

void lastprivate_lower(Frame *frame, Stmt *loop)
{
    g_autoptr(GPtrArray) band = loop_parallel_band(loop);
    Nest nest = { frame, frame->module, loop, band, NULL, NULL };

    for (guint i = 0; i < frame->directive->clauses->len; i++) {
        const Clause *clause = frame->directive->clauses->pdata[i];

        if (clause->sharing != SHARING_LASTPRIVATE) {
            continue;
        }
        number_iterations(&nest);
        if (((const Stmt *)band->pdata[band->len - 1])->body != frame->privates ||
            !expr_is_plain(nest.total)) {
            refuse(
                frame, frame->body,
                "'%s' is needed after the loop, whose number of iterations is not known before it",
                clause->name);
            return;
        }
        return_variable(&nest,
                        scopes_resolve(frame->lowering->source->scopes, frame->definition,
                                       frame->body, clause->name),
                        clause->name);
    }
}
