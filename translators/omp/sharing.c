/*
 * Decides what the iterations of a loop share. Under OpenMP, the iterations that one thread runs
 * share its variables, and run in order. On a device they do neither, so each such variable has to
 * be shown to be private to an iteration, or a reduction, or used without conflict.
 */
#include "translators/omp/sharing.h"
#include "translators/clang/usage.h"
#include "translators/core/analysis/updates.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/dependence.h"
#include "translators/core/model/footprint.h"
#include "translators/frontend/analysis/library.h"
#include "translators/frontend/analysis/liveness.h"

/* A copy for each work-item of anything larger would cost more than atomic updates do. */
#define MAX_REDUCED_ELEMENTS 4096

#define PASSES_VALUES                                                                              \
    "'%s' may be each thread's own, and pass values from one of its iterations to the next"

typedef struct {
    const Source *source;
    const Construct *construct;
    GHashTable *uses;
} Completion;

static enum CXChildVisitResult complete_variable(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                 CXClientData data)
{
    const Completion *completion = data;
    const Construct *construct = completion->construct;
    CXCursor variable =
        cursor.kind == CXCursor_DeclRefExpr ? usage_variable(cursor) : clang_getNullCursor();

    if (clang_Cursor_isNull(variable) || usage_of(completion->uses, variable) == 0 ||
        cursor_contains(construct->statement, variable) ||
        !construct_gives_each_thread(construct, variable)) {
        return CXChildVisit_Recurse;
    }
    g_autofree char *name = cursor_name(variable);
    bool is_value =
        declares_pointer(variable) || !(cursor_is_pointer(variable) || cursor_is_record(variable));
    bool is_addressed = usage_of(completion->source->uses, variable) & USE_ADDRESSED;
    CXCursor head = cursor_child(construct->statement, 0);
    bool is_counter =
        clang_equalCursors(usage_variable(cursor_child(cursor_strip(head), 0)), variable);

    if (is_value && !is_counter &&
        directive_find(construct->directive, name, SHARING_COPIED | SHARING_REDUCTION) == NULL &&
        !liveness_reads_first(completion->source->scopes, cursor_last_child(construct->statement),
                              variable)) {
        bool is_live =
            is_addressed || liveness_is_live_after(completion->source->scopes, construct->function,
                                                   construct->statement, variable);

        directive_add(construct->directive, name, is_live ? SHARING_LASTPRIVATE : SHARING_PRIVATE,
                      OP_ADD);
    }
    return CXChildVisit_Recurse;
}

void sharing_complete_clauses(Frame *frame, const Construct *construct)
{
    clang_visitChildren(construct->statement, complete_variable,
                        &(Completion){ frame->lowering->source, construct, frame->uses });
}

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

/* Gives each iteration its own copy of a thread's array, if no value passes in or out of it. */
static bool privatise_array(Frame *frame, const Construct *construct, Stmt *loop, Capture *capture,
                            Var *array)
{
    Module *module = frame->module;
    CXCursor variable = capture->path.variable;

    if (!construct_gives_each_thread(construct, variable) || capture->path.length > 0 ||
        array->extents[0] == NULL ||
        (declares_pointer(variable) && clang_Cursor_isNull(library_allocation_of(variable))) ||
        construct_shows_outside_loops(frame->lowering->source, construct, variable) ||
        footprint_reads(footprint_of(footprints_find(module, block_of(module, loop)), array))) {
        return false;
    }
    Var *copy = var_new(module, array->name, array->type);
    const char *name = copy->name;

    *copy = *array;
    copy->name = name;
    block_redirect(module, loop->body, array, copy, NULL);
    block_declare_first(module, frame->privates, copy);
    capture->is_privatised = true;
    return true;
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

static void classify_own(Frame *frame, const Construct *construct, Stmt *loop, Capture *capture,
                         Var *array)
{
    Op op = OP_ADD;

    if (!walk_stmts(loop->body, writes_plainly, array) ||
        !loop_conflicts_on(frame->module, loop, array)) {
        return;
    }
    /* One thread alone may come to an orphan, and then its reals have just one order. */
    if (capture->binding.view.record == NULL && array->extents[0] != NULL &&
        block_only_updates(loop->body, array, &op) &&
        !(construct_is_orphan(construct) && type_is_real(array->type) &&
          (op == OP_ADD || op == OP_MUL))) {
        add_reduction(frame, loop, capture, NULL, op);
    } else if (!privatise_array(frame, construct, loop, capture, array)) {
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

/* Each thread may also have its own part of a shared array, as in `scratch[id][k]`. */
static bool may_be_own(const Frame *frame, const Construct *construct, const Stmt *loop,
                       const Capture *capture, const Var *array)
{
    bool is_own = construct_gives_each_thread(construct, capture->path.variable);

    for (guint i = 0; !is_own && i < frame->captures->len; i++) {
        const Capture *other = frame->captures->pdata[i];

        is_own = other->binding.kind == BINDING_SCALAR &&
                 type_is_integer(other->binding.var->type) &&
                 construct_gives_each_thread(construct, other->path.variable) &&
                 walk_stmts(loop->body, may_index, &(Indexing){ array, other->binding.var });
    }
    return is_own;
}

static void classify_array(Frame *frame, const Construct *construct, Stmt *loop, Capture *capture,
                           Var *array)
{
    const Clause *clause = directive_find(construct->directive, capture->text, SHARING_REDUCTION);

    if (clause != NULL) {
        add_reduction(frame, loop, capture, clause, clause->op);
    } else if (block_writes(frame->guarded, array) || block_writes(frame->atomics, array)) {
        capture->is_guarded = true;
        classify_guarded(frame, loop, capture, array);
    } else if (may_be_own(frame, construct, loop, capture, array)) {
        classify_own(frame, construct, loop, capture, array);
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

/* A member that is passed by value must not change under another name. */
static void check_members(Frame *frame, const Capture *whole, const Var *array)
{
    for (guint i = 0; i < frame->captures->len; i++) {
        const Capture *member = frame->captures->pdata[i];

        if (member->binding.kind == BINDING_SCALAR && member->path.length > whole->path.length &&
            member->binding.var->type == array->type &&
            clang_equalCursors(member->path.variable, whole->path.variable)) {
            refuse(frame, frame->body, "the loop reads '%s', and may change it through '%s'",
                   member->text, whole->text);
        }
    }
}

/* Only `declare reduction` can give an operator a meaning for a struct. */
static void check_reductions(Frame *frame)
{
    for (guint i = 0; i < frame->directive->clauses->len; i++) {
        const Clause *clause = frame->directive->clauses->pdata[i];

        if (clause->sharing == SHARING_REDUCTION &&
            cursor_declarator(scopes_resolve(frame->lowering->source->scopes, frame->definition,
                                             frame->body, clause->name))
                    .element.kind == CXType_Record) {
            refuse(frame, frame->body, "the reduction that is declared for '%s' is not translated",
                   clause->name);
        }
    }
}

static bool passes_on(Module *module, const Block *body, const Var *var)
{
    if (var == NULL || !block_writes(body, var)) {
        return false;
    }
    const Footprint *footprint =
        var->rank > 0 ? footprint_of(footprints_find(module, body), var) : NULL;

    return footprint != NULL ? footprint_reads(footprint) : block_reads_first(body, var);
}

/* Without a first value, or a schedule to go by, no iteration can know that it has a predecessor.
 */
void sharing_check_copies(Frame *frame, const Block *body)
{
    bool has_chunks = g_regex_match_simple("schedule\\([^)]*,|num_threads\\(1\\)",
                                           frame->directive->rest->str, 0, 0);

    for (guint i = 0; i < frame->directive->clauses->len; i++) {
        const Clause *clause = frame->directive->clauses->pdata[i];
        CXCursor variable = clause->sharing == SHARING_FIRSTPRIVATE ||
                                    (has_chunks && (clause->sharing & SHARING_COPIED))
                                ? scopes_resolve(frame->lowering->source->scopes, frame->definition,
                                                 frame->body, clause->name)
                                : clang_getNullCursor();
        const Binding *copy = g_hash_table_lookup(frame->locals, &variable);
        GPtrArray *vars = module_list(frame->module);

        if (copy == NULL || (clause->sharing != SHARING_FIRSTPRIVATE && copy->var->rank > 0)) {
            continue;
        }
        if (copy->kind == BINDING_ARRAY && copy->view.record != NULL) {
            record_list_arrays(copy->view.record, vars);
        } else {
            g_ptr_array_add(vars, copy->var);
        }
        for (guint k = 0; frame->lowering->refusal == NULL && k < vars->len; k++) {
            if (passes_on(frame->module, body, vars->pdata[k])) {
                refuse(frame, frame->body, PASSES_VALUES, clause->name);
            }
        }
    }
}

void sharing_classify(Frame *frame, const Construct *construct, Stmt *loop)
{
    check_reductions(frame);
    for (guint i = 0; i < frame->captures->len && frame->lowering->refusal == NULL; i++) {
        Capture *capture = frame->captures->pdata[i];

        for (guint k = 0; k < capture->n_params; k++) {
            Var *array = frame->function->params->pdata[capture->first_param + k];

            if (array->rank > 0 && block_writes(loop->body, array)) {
                classify_array(frame, construct, loop, capture, array);
            }
            if (capture->binding.view.record != NULL && block_writes(loop->body, array)) {
                check_members(frame, capture, array);
            }
        }
    }
}
