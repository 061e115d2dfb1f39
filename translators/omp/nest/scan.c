/*
 * Lowers a loop with a `scan` to a parallel prefix sum. The input phase runs as one loop, and
 * leaves each iteration's term in an array. Strips of that are added up in parallel, their sums are
 * scanned, and each strip is then scanned from its own start. The scan phase runs last, as another
 * loop.
 */
#include "translators/core/analysis/updates.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/omp/nest/nest.h"

#define STRIP 256

typedef struct {
    CXCursor variable;
    Op op;
    Var *terms;
} Scanned;

/* Returns the index of the statement after the directive, and sets that; or else NULL. */
static guint find_scan(const Source *source, CXCursor body, const GArray *statements,
                       const Directive **scan)
{
    g_autoptr(GPtrArray) marks = source_marks_of(source, body);
    guint at = 0;

    *scan = NULL;
    for (guint i = 0; i < marks->len && *scan == NULL; i++) {
        const Mark *mark = marks->pdata[i];

        *scan = mark->directive != NULL && mark->directive->kind == DIRECTIVE_SCAN ? mark->directive
                                                                                   : NULL;
        while (*scan != NULL && at < statements->len &&
               cursor_span(g_array_index(statements, CXCursor, at)).start < mark->pragma.start) {
            at++;
        }
    }
    return at;
}

/* Appends a parallel loop over the strips, and in it one over the terms of a strip. */
static Stmt *for_each_term(const Nest *nest, const Expr *n_strips, Stmt **strip)
{
    Module *module = nest->frame->module;
    const Expr *length = expr_i64(module, STRIP);

    *strip = block_count(module, nest->frame->function->body, "s", expr_i64(module, 0), n_strips);
    (*strip)->is_parallel = true;
    const Expr *first = expr_binary(module, OP_MUL, expr_var(module, (*strip)->var), length);

    return block_count(
        module, module_list(module), "k", first,
        expr_binary(module, OP_MIN, expr_binary(module, OP_ADD, first, length), nest->total));
}

/* Appends to `block` a loop that has `place` replaced by the running total, before or after it. */
static const Expr *add_scan(Module *module, Block *block, Stmt *loop, Op op, const Expr *start,
                            const Expr *place, const bool *is_exclusive)
{
    const Expr *total = block_let(module, block, "total", start);
    const Expr *term = block_let(module, loop->body, "term", place);

    if (is_exclusive != NULL && *is_exclusive) {
        block_assign(module, loop->body, place, total);
    }
    block_assign(module, loop->body, total, reduction_combine(module, op, total, term));
    if (is_exclusive != NULL && !*is_exclusive) {
        block_assign(module, loop->body, place, total);
    }
    g_ptr_array_add(block, loop);
    return total;
}

static void scan_terms(const Nest *nest, const Scanned *scanned, bool is_exclusive)
{
    Frame *frame = nest->frame;
    Module *module = frame->module;
    Type type = scanned->terms->type;
    const Expr *n_strips = expr_divide_up(module, nest->total, expr_i64(module, STRIP));
    const Expr *original =
        binding_scalar(frame, &nest_add_result(nest, scanned->variable)->binding);
    Var *sums = nest_add_temporary(nest, "sums", type, n_strips);
    Stmt *strip = NULL;
    Stmt *each = for_each_term(nest, n_strips, &strip);
    const Expr *total = add_scan(
        module, strip->body, each, scanned->op, reduction_identity(module, scanned->op, type),
        expr_element(module, scanned->terms, expr_var(module, each->var)), NULL);

    block_assign(module, strip->body, expr_element(module, sums, expr_var(module, strip->var)),
                 total);
    Block *once = nest_add_once(nest);

    each = block_count(module, module_list(module), "s", expr_i64(module, 0), n_strips);
    total = add_scan(module, once, each, scanned->op, original,
                     expr_element(module, sums, expr_var(module, each->var)), &(bool){ true });
    block_assign(module, once, original, total);
    each = for_each_term(nest, n_strips, &strip);
    add_scan(module, strip->body, each, scanned->op,
             expr_element(module, sums, expr_var(module, strip->var)),
             expr_element(module, scanned->terms, expr_var(module, each->var)), &is_exclusive);
}

/* Returns the variables, each declared in the iteration with the identity. */
static GArray *begin_terms(const Nest *nest)
{
    Frame *frame = nest->frame;
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Scanned));

    for (guint i = 0; i < frame->directive->clauses->len && frame->lowering->refusal == NULL; i++) {
        const Clause *clause = frame->directive->clauses->pdata[i];
        Scanned scanned = { nest_resolve(nest, clause->name), clause->op, NULL };
        CXType type = cursor_object_type(scanned.variable);

        if (clause->sharing == SHARING_LASTPRIVATE || nest->total == NULL ||
            (clause->is_scanned &&
             (clause->op == N_OPS || number_type(type) == TYPE_VOID || is_half(type)))) {
            refuse(frame, frame->body,
                   "a scan is translated only of numbers, by C's operators, and with nothing "
                   "'lastprivate'");
        } else if (clause->is_scanned) {
            const Expr *own = binding_scalar(frame, lower_new_local(frame, scanned.variable));

            block_assign(frame->module, frame->privates, own,
                         reduction_identity(frame->module, clause->op, own->type));
            scanned.terms = nest_add_temporary(nest, "terms", own->type, nest->total);
            g_array_append_val(all, scanned);
        }
    }
    return all;
}

/* In the source, the scan phase of an exclusive scan comes first. */
static void check_order(Frame *frame, const Nest nests[2])
{
    for (guint i = 0; i < frame->function->params->len; i++) {
        const Var *array = frame->function->params->pdata[i];

        if ((block_writes(nests[0].loop->body, array) && stmt_uses(nests[1].loop, array)) ||
            (block_writes(nests[1].loop->body, array) && stmt_uses(nests[0].loop, array))) {
            refuse(frame, frame->body,
                   "both phases of its scan use an array that one of them writes");
        }
    }
}

bool scan_lower(Frame *frame, const Construct *construct, Nest nests[2])
{
    Module *module = frame->module;
    CXCursor body = nest_body(frame, construct->statement);
    g_autoptr(GArray) parts = cursor_children(body);
    const Directive *scan = NULL;
    guint at = find_scan(frame->lowering->source, body, parts, &scan);
    const CXCursor *phases[] = { (const CXCursor *)parts->data,
                                 (const CXCursor *)parts->data + at };
    guint lengths[] = { at, parts->len - at };

    if (scan == NULL) {
        return false;
    }
    nests[0] = nest_open(frame, construct, NULL);
    g_autoptr(GArray) all = begin_terms(&nests[0]);

    if (construct->is_by_chunks || !(frame->lowering->flags & LOWER_INLINING) ||
        body.kind != CXCursor_CompoundStmt || all->len == 0) {
        refuse(frame, frame->body, "this scan is not translated");
    }
    nest_fill(&nests[0], phases[scan->is_exclusive], lengths[scan->is_exclusive],
              scan->is_exclusive);
    for (guint i = 0; i < all->len && frame->lowering->refusal == NULL; i++) {
        const Scanned *scanned = &g_array_index(all, Scanned, i);

        block_assign(module, frame->privates, expr_element(module, scanned->terms, nests[0].number),
                     binding_scalar(frame, g_hash_table_lookup(frame->locals, &scanned->variable)));
        scan_terms(&nests[0], scanned, scan->is_exclusive);
    }
    if (block_may_leave(frame->privates)) {
        refuse(frame, frame->body, "an iteration may be left before its scan");
    }
    g_hash_table_remove_all(frame->locals);
    nests[1] = nest_open(frame, construct, NULL);
    for (guint i = 0; i < all->len && frame->lowering->refusal == NULL; i++) {
        const Scanned *scanned = &g_array_index(all, Scanned, i);
        const Expr *own = binding_scalar(frame, lower_new_local(frame, scanned->variable));

        block_assign(module, frame->privates, own,
                     expr_element(module, scanned->terms, nests[1].number));
    }
    nest_fill(&nests[1], phases[!scan->is_exclusive], lengths[!scan->is_exclusive],
              !scan->is_exclusive);
    if (scan->is_exclusive && frame->lowering->refusal == NULL) {
        check_order(frame, nests);
    }
    return true;
}
