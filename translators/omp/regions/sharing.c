/*
 * Decides what the iterations of a loop share. Under OpenMP, the iterations that one thread runs
 * share its variables, and run in order. On a device they do neither, so each such variable has to
 * be shown to be private to an iteration, or a reduction, or used without conflict.
 */
#include "translators/omp/regions/sharing.h"
#include "translators/clang/usage.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/updates.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/dependence.h"
#include "translators/core/model/footprint.h"
#include "translators/frontend/analysis/library.h"
#include "translators/omp/regions/uniform.h"

/* A copy for each work-item of anything larger would cost more than atomic updates do. */
#define MAX_REDUCED_ELEMENTS 4096

#define NEEDS_OTHERS "one of its iterations may need what another does to '%s'"

/* `clause` is NULL for the whole array. */
static void add_reduction(Frame *frame, Stmt *loop, Capture *capture, const Clause *clause, Op op)
{
    Module *module = frame->module;
    Var *array = capture->binding.var;
    Reduction *reduction = module_allocate(module, sizeof *reduction);

    *reduction = (Reduction){ .op = op, .array = array };
    for (int dim = 0; dim < array->rank; dim++) {
        const Section *section = clause != NULL ? &clause->sections[dim] : &(Section){ NULL, NULL };
        const Expr *first = section->first != NULL ? lower_formula(frame, section->first, false)
                                                   : expr_i64(module, 0);
        const Expr *count = section->count != NULL ? lower_formula(frame, section->count, false)
                            : first != NULL && array->extents[dim] != NULL
                                ? expr_binary(module, OP_SUB, array->extents[dim], first)
                                : NULL;

        if (first == NULL || count == NULL) {
            refuse(frame, frame->body,
                   "the section of '%s' needs plain integer arithmetic on what the loop does not "
                   "change",
                   capture->text);
        } else if (dim == 0) {
            reduction->first = expr_offset(module, array->rank, array->extents, 1, &first);
            reduction->count = expr_offset(module, array->rank, array->extents, 1, &count);
        } else if (!expr_equal(count, array->extents[dim])) {
            refuse(frame, frame->body, "the section of '%s' takes a part of each row",
                   capture->text);
        }
    }
    capture->reduction = reduction;
    g_ptr_array_add(loop->reductions, reduction);
}

static bool has_at_most(Module *module, const Var *array, int64_t n_elements)
{
    const Expr *count = array->extents[0] != NULL ? expr_count(module, array) : NULL;

    return count != NULL && count->kind == EXPR_CONSTANT && count->integer <= n_elements;
}

static bool assigns(Stmt *stmt, void *var)
{
    return stmt->kind == STMT_ASSIGN && stmt->target->var == var;
}

static bool writes_plainly(Stmt *stmt, void *var)
{
    return assigns(stmt, var) ||
           (stmt->value != NULL && stmt->value->kind == EXPR_CALL && call_writes(stmt->value, var));
}

static bool reads(Stmt *stmt, void *var)
{
    return expr_uses(stmt->value, var) || expr_uses(stmt->limit, var) ||
           (stmt->target != NULL && stmt->target->var != var && expr_uses(stmt->target, var));
}

static void classify_guarded(Frame *frame, Stmt *loop, Capture *capture, Var *array)
{
    Module *module = frame->module;
    Op op = OP_ADD;
    bool only_updates = block_only_updates(loop->body, array, &op);

    if (only_updates && capture->binding.view.record == NULL &&
        has_at_most(module, array, MAX_REDUCED_ELEMENTS)) {
        add_reduction(frame, loop, capture, NULL, op);
    } else if (!block_writes(frame->guarded, array)) {
        if (!block_make_atomic(module, frame->atomics, array)) {
            refuse(frame, frame->body, "a device has no atomic update of under 32 bits");
        }
    } else if (only_updates && block_make_atomic(module, loop->body, array)) {
        capture->is_made_atomic = true;
    } else if (loop_conflicts_on(module, loop, array)) {
        refuse(frame, frame->body, "what the critical section does to '%s' is not a reduction",
               capture->text);
    }
}

static bool is_each_threads(const Frame *frame, const Construct *construct, CXCursor variable)
{
    return !clang_Cursor_isNull(variable) &&
           (construct_gives_each_thread(construct, variable) ||
            source_is_threadprivate(frame->lowering->source, variable));
}

static void classify_own(const Nest *nest, Capture *capture, Var *array)
{
    Frame *frame = nest->frame;
    const Construct *construct = nest->construct;
    Stmt *loop = nest->loop;
    Op op = OP_ADD;

    if (!walk_stmts(loop->body, writes_plainly, array) ||
        !loop_conflicts_on(frame->module, loop, array)) {
        return;
    }
    /* One thread alone may come to an orphan, and then its reals have just one order. */
    bool only_updates = block_only_updates(loop->body, array, &op) &&
                        !(construct_is_orphan(construct) && type_is_real(array->type) &&
                          (op == OP_ADD || op == OP_MUL));
    /* Other threads may be at work on the rest of an array that is not this one's alone. */
    bool is_whole = capture->kind == CAPTURE_PLAIN &&
                    (!construct_is_per_thread(construct) ||
                     (is_each_threads(frame, construct, capture->path.variable) &&
                      (capture->path.length > 0 || !declares_pointer(capture->path.variable) ||
                       !clang_Cursor_isNull(library_allocation_of(capture->path.variable)))));

    if (only_updates && is_whole && capture->binding.view.record == NULL &&
        array->extents[0] != NULL) {
        add_reduction(frame, loop, capture, NULL, op);
    } else if (only_updates && (frame->lowering->flags & LOWER_INLINING) &&
               block_make_atomic(frame->module, loop->body, array)) {
        capture->is_made_atomic = true;
    } else if (!privatise_array(nest, capture, array)) {
        refuse(frame, frame->body, PASSES_VALUES, capture->text);
    }
}

typedef struct {
    const Var *array;
    const Var *scalar;
} Indexing;

static bool is_subscripted_by(const Expr *expr, void *context)
{
    const Indexing *indexing = context;

    return expr->var == indexing->array && expr_uses(expr, indexing->scalar);
}

/* What goes into another scalar may end up in a subscript. */
static bool may_index(Stmt *stmt, void *context)
{
    const Indexing *indexing = context;
    bool sets_scalar = stmt->kind == STMT_DECLARE || stmt->kind == STMT_FOR ||
                       (stmt->target != NULL && stmt->target->kind == EXPR_VAR);

    return (sets_scalar && expr_uses(stmt->value, indexing->scalar)) ||
           (stmt->kind == STMT_CALL && expr_uses(stmt->value, indexing->scalar)) ||
           walk_own_exprs(stmt, is_subscripted_by, context);
}

/* Whether two threads may mean different things by a capture. A pointer's variable is all that
 * counts. */
static bool may_differ(const Frame *frame, const Construct *construct, const Capture *capture)
{
    CXCursor variable = capture->path.variable;

    return capture->kind == CAPTURE_THREAD ||
           (is_each_threads(frame, construct, variable) &&
            !variable_is_uniform(frame->lowering->source, construct, variable));
}

/* Each thread may also have its own part of a shared array, as in `scratch[id][k]`. */
static bool may_be_own(const Frame *frame, const Construct *construct, const Stmt *loop,
                       const Capture *capture, const Var *array)
{
    bool is_own = (capture->binding.kind == BINDING_BOXED &&
                   is_each_threads(frame, construct, capture->path.variable)) ||
                  may_differ(frame, construct, capture);

    for (guint i = 0; !is_own && i < frame->captures->len; i++) {
        const Capture *other = frame->captures->pdata[i];

        is_own = other->binding.kind == BINDING_SCALAR &&
                 type_is_integer(other->binding.var->type) &&
                 walk_stmts(loop->body, may_index, &(Indexing){ array, other->binding.var }) &&
                 may_differ(frame, construct, other);
    }
    return is_own;
}

/* Whether no store to the array names a counter of the nest, as none to scratch space does. */
static bool may_be_scratch(const Nest *nest, const Var *array)
{
    bool may = walk_stmts(nest->loop->body, reads, (Var *)array);

    for (guint i = 0; may && i < nest->heads->len; i++) {
        may = !walk_exprs(nest->loop->body, is_subscripted_by,
                          &(Indexing){ array, ((const Stmt *)nest->heads->pdata[i])->var });
    }
    return may;
}

/* OpenACC's `loop` is often put on one that has dependences, so it is believed only where the
 * subscripts cannot tell. */
static void classify_in_order(const Nest *nest, Capture *capture, Var *array)
{
    Module *module = nest->frame->module;
    g_autoptr(GPtrArray) band = loop_parallel_band(nest->loop);
    bool is_believed = nest->construct->is_vouched_for && capture->binding.kind != BINDING_BOXED &&
                       !may_be_scratch(nest, array);
    bool conflicts = band->len < (guint)nest->frame->directive->collapse;

    if (nest->construct->is_vouched_for && !walk_stmts(nest->loop->body, writes_plainly, array)) {
        return; /* all its updates are atomic */
    }
    for (guint i = 0; !conflicts && i < band->len; i++) {
        conflicts = (is_believed ? loop_shows_conflict_on
                                 : loop_conflicts_on)(module, band->pdata[i], array);
    }
    if (conflicts && !(may_be_scratch(nest, array) && privatise_array(nest, capture, array))) {
        refuse(nest->frame, nest->frame->body, NEEDS_OTHERS, capture->text);
    }
}

static void classify_array(const Nest *nest, Capture *capture, Var *array)
{
    Frame *frame = nest->frame;
    const Construct *construct = nest->construct;
    Stmt *loop = nest->loop;
    const Clause *clause = directive_find(construct->directive, capture->text, SHARING_REDUCTION);

    if (clause != NULL) {
        add_reduction(frame, loop, capture, clause, clause->op);
    } else if (block_writes(frame->guarded, array) || block_writes(frame->atomics, array)) {
        capture->is_guarded = true;
        classify_guarded(frame, loop, capture, array);
    } else if (may_be_own(frame, construct, loop, capture, array)) {
        classify_own(nest, capture, array);
    } else if (construct->is_by_hand && loop_conflicts_on(frame->module, loop, array)) {
        refuse(frame, frame->body, NEEDS_OTHERS, capture->text);
    } else if (construct->is_openacc) {
        classify_in_order(nest, capture, array);
    } else if (may_be_scratch(nest, array)) {
        privatise_array(nest, capture, array);
    }
    /* A flag that iterations only set is harmless. A scalar that they also read is a race. */
    if (capture->binding.kind == BINDING_BOXED && capture->reduction == NULL &&
        walk_stmts(loop->body, assigns, array) && walk_stmts(loop->body, reads, array)) {
        refuse(frame, frame->body,
               "iterations race on the shared '%s'; make it private or a reduction, or update it "
               "atomically",
               capture->text);
    }
}

static bool is_in_same_object(const Path *member, const Path *whole)
{
    Path start = *member;

    start.length = whole->length;
    return member->length > whole->length && path_equal(&start, whole);
}

/* A member that is passed by value must not change under another name. */
static void check_members(Frame *frame, const Capture *whole, const Var *array)
{
    for (guint i = 0; i < frame->captures->len; i++) {
        const Capture *member = frame->captures->pdata[i];

        if (member->binding.kind == BINDING_SCALAR && member->kind == CAPTURE_PLAIN &&
            is_in_same_object(&member->path, &whole->path) &&
            (member->binding.var->type == array->type || whole->binding.view.record->is_of_bytes)) {
            refuse(frame, frame->body, "the loop reads '%s', and may change it through '%s'",
                   member->text, whole->text);
        }
    }
}

void sharing_classify(const Nest *nest)
{
    Frame *frame = nest->frame;

    for (guint i = 0; i < frame->captures->len && frame->lowering->refusal == NULL; i++) {
        Capture *capture = frame->captures->pdata[i];

        for (guint k = 0; (capture->kind == CAPTURE_PLAIN || capture->kind == CAPTURE_ROWS) &&
                          k < capture->n_params;
             k++) {
            Var *array = frame->function->params->pdata[capture->first_param + k];

            if (array->rank > 0 && block_writes(nest->loop->body, array)) {
                classify_array(nest, capture, array);
            }
            if (capture->kind == CAPTURE_PLAIN && capture->binding.view.record != NULL &&
                block_writes(nest->loop->body, array)) {
                check_members(frame, capture, array);
            }
        }
    }
}
