/* Lowers a run of statements to the IR, and refuses it unless the optimiser could do something. */
#include "translators/c/program/scop.h"

#include "translators/c/arrays/rotation.h"
#include "translators/clang/ast/functions.h"
#include "translators/clang/usage.h"
#include "translators/core/analysis/updates.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/dependence.h"
#include "translators/core/polyhedral/nest/nest.h"
#include "translators/core/polyhedral/nest/sizes.h"
#include "translators/frontend/analysis/liveness.h"

#define SOME_SIZE 101

#define STATEMENT(statements, index) g_array_index(statements, CXCursor, index)

typedef struct {
    Frame *frame;
    const GArray *statements;
    GHashTable *judged; /* the variables that have been looked at */
} Run;

/* Whether no value of a variable passes into the run, or out of it. */
static bool is_scratch(const Run *run, CXCursor variable)
{
    const Frame *frame = run->frame;
    bool is =
        !(usage_of(frame->lowering->source->uses, variable) & USE_ADDRESSED) &&
        !liveness_is_live_after(frame->lowering->source->scopes, frame->definition,
                                STATEMENT(run->statements, run->statements->len - 1), variable);

    for (guint i = 0; is && i < run->statements->len; i++) {
        is = !liveness_reads_first(frame->lowering->source->scopes, STATEMENT(run->statements, i),
                                   variable) &&
             !cursor_contains(STATEMENT(run->statements, i), variable);
    }
    return is;
}

/* Older C declares its counters at the top of the function. */
static enum CXChildVisitResult adopt_scratch(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                             CXClientData data)
{
    const Run *run = data;
    CXCursor variable =
        cursor.kind == CXCursor_DeclRefExpr ? usage_variable(cursor) : clang_getNullCursor();

    if (!clang_Cursor_isNull(variable) && usage_of(run->frame->uses, variable) == USE_ASSIGNED &&
        !cursor_is_record(variable) && !is_reference(type_of(variable)) &&
        !g_hash_table_contains(run->frame->locals, &variable) &&
        !g_hash_table_contains(run->judged, &variable)) {
        cursor_table_insert(run->judged, variable, NULL);
        if (is_scratch(run, variable)) {
            lower_new_local(run->frame, variable);
        }
    }
    return CXChildVisit_Recurse;
}

static bool may_be_overwritten(const Source *source, const Capture *capture)
{
    CXCursor variable = capture->path.variable;

    return capture_is_read_from_memory(source, capture) ||
           (capture->binding.kind == BINDING_SCALAR && capture->kind == CAPTURE_PLAIN &&
            clang_getCursorLinkage(variable) == CXLinkage_External &&
            !clang_isConstQualifiedType(clang_getCursorType(variable)));
}

/*
 * A scalar that is passed by value must not be one of the elements that are written. So the test
 * for overlap gets it as an array of one, which the result reads.
 */
static Block *watch_scalars(Frame *frame)
{
    Module *module = frame->module;
    Block *watched = module_list(module);

    for (guint i = 0, count = frame->captures->len; i < count; i++) {
        const Capture *capture = frame->captures->pdata[i];

        if (may_be_overwritten(frame->lowering->source, capture)) {
            Binding box = lower_box(frame, path_end(&capture->path), frame->body);

            frame_add_capture(frame, &capture->path, g_strdup(capture->text), box)->kind =
                CAPTURE_ADDRESS;
            block_let(module, watched, "watched", binding_scalar(frame, &box));
        }
    }

    return watched;
}

static bool calls_loop(const Expr *expr, void *unused G_GNUC_UNUSED);

static bool hides_counted_loop(Stmt *stmt, void *unused)
{
    return stmt->kind == STMT_FOR || walk_own_exprs(stmt, calls_loop, unused);
}

static bool calls_loop(const Expr *expr, void *unused)
{
    return expr->kind == EXPR_CALL && walk_stmts(expr->callee->body, hides_counted_loop, unused);
}

/* Whether it holds a counted loop that the model does not open, or that a helper has. */
static bool hides_loops(Stmt *stmt, void *model)
{
    return walk_own_exprs(stmt, calls_loop, NULL) ||
           (!stmt_is_open(model, stmt) && (walk_stmts(stmt->body, hides_counted_loop, NULL) ||
                                           walk_stmts(stmt->otherwise, hides_counted_loop, NULL)));
}

static bool is_parallel_but_for_reductions(Module *module, const Stmt *loop)
{
    g_autoptr(GPtrArray) used = block_free_vars(block_of(module, loop));
    Op op = OP_ADD;

    for (guint i = 0; i < used->len; i++) {
        const Var *var = used->pdata[i];

        if (block_writes(loop->body, var) && !block_only_updates(loop->body, var, &op) &&
            (var->rank == 0 || loop_conflicts_on(module, loop, var))) {
            return false;
        }
    }
    return true;
}

typedef struct {
    Module *module;
    const Model *model;
} Inspection;

static bool can_be_shared(Stmt *stmt, void *context)
{
    const Inspection *inspection = context;

    return stmt->kind == STMT_FOR && stmt_is_open(inspection->model, stmt) &&
           walk_stmts(stmt->body, hides_loops, (Model *)inspection->model) &&
           is_parallel_but_for_reductions(inspection->module, stmt);
}

/* The loops that this would hide are better taken on their own. */
static const char *check_loops(Module *module, const Model *model, const Block *block)
{
    bool has_loop = false;

    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        if (stmt->kind == STMT_WHILE) {
            return "it is no counted loop, or its counter is read after it";
        }
        if (stmt->kind == STMT_FOR && !stmt_is_open(model, stmt)) {
            return "its iterations are not an affine function of what it leaves unchanged";
        }
        if (walk_stmts(block_of(module, stmt), hides_loops, (Model *)model) &&
            !walk_stmts(block_of(module, stmt), can_be_shared, &(Inspection){ module, model })) {
            return "its iterations may depend on one another, and hold calls or loops that are not "
                   "affine";
        }
        has_loop |= stmt->kind == STMT_FOR;
    }
    return has_loop ? NULL : "it is no counted loop";
}

/* What is affine once the sizes are known is so for any, so a copy is tried with some. */
static const char *check_for_some_sizes(const Module *module)
{
    g_autoptr(Module) copy = module_copy(module, NULL);
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);

    if (copy == NULL) {
        return "its expressions nest too deeply";
    }
    Function *function = module_entry(copy);

    for (guint i = 0; i < function->params->len; i++) {
        Var *param = function->params->pdata[i];

        if (param->rank == 0 && type_is_integer(param->type)) {
            g_hash_table_insert(values, param, (Expr *)expr_integer(copy, param->type, SOME_SIZE));
        }
    }
    function_fold(copy, function, values);
    g_autoptr(Model) model = model_new(copy, function->body);

    return check_loops(copy, model, function->body);
}

static GHashTable *find_labels(const Frame *frame)
{
    GHashTable *labels = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GHashTableIter locals;
    void *declaration = NULL;
    void *binding = NULL;

    g_hash_table_iter_init(&locals, frame->locals);
    while (g_hash_table_iter_next(&locals, &declaration, &binding)) {
        g_hash_table_insert(labels, ((const Binding *)binding)->var,
                            cursor_name(*(const CXCursor *)declaration));
    }
    for (guint i = 0; i < frame->captures->len; i++) {
        const Capture *capture = frame->captures->pdata[i];

        for (guint k = 0; k < capture->n_params; k++) {
            g_hash_table_insert(labels, frame->function->params->pdata[capture->first_param + k],
                                g_strdup(capture->text));
        }
    }
    return labels;
}

/* Takes over the frame's module. */
static Scop *scop_new(Frame *frame, PointsTo *points_to)
{
    Construct *construct = g_new(Construct, 1);
    Scop *scop = g_new(Scop, 1);

    *construct = (Construct){ .function = frame->definition, .statement = frame->body };
    construct->region = region_new(frame, points_to, construct, watch_scalars(frame));
    *scop = (Scop){ construct,
                    &construct->region->code,
                    0,
                    find_labels(frame),
                    sizes_find(frame->module, frame->function),
                    frame->has_rotated ? rotation_text(frame->rotation) : g_strdup("") };
    return scop;
}

/* Without bounds on what is used, there is no testing for overlap. */
static void check_bounds(Frame *frame, const Scop *scop)
{
    for (guint i = 0; i < scop->code->footprints->len; i++) {
        const Footprint *footprint = scop->code->footprints->pdata[i];

        if (footprint->array->extents[0] == NULL && !footprint_is_bounded(footprint)) {
            refuse(frame, frame->body, UNKNOWN_SIZE,
                   (const char *)g_hash_table_lookup(scop->labels, footprint->array));
        }
    }
}

static void check(Frame *frame, const Scop *scop)
{
    const char *objection = block_may_leave(frame->function->body)
                                ? "it may be left by 'return', 'break' or 'continue'"
                                : check_for_some_sizes(frame->module);

    if (objection != NULL) {
        refuse(frame, frame->body, "%s", objection);
    }
    check_bounds(frame, scop);
}

/* Returns NULL after a refusal. */
static Scop *try_lowering(Lowering *lowering, const Program *program, CXCursor function,
                          const GArray *statements, Rotation *rotation)
{
    g_autoptr(GHashTable) judged = cursor_table_new(NULL);
    guint instance = 0;

    g_ptr_array_find(program->routines, g_hash_table_lookup(program->by_definition, &function),
                     &instance);
    g_autofree char *name = g_strdup_printf(function_is_instance(function) ? "breakeven_nest_%u_%u"
                                                                           : "breakeven_nest_%u",
                                            cursor_span(STATEMENT(statements, 0)).start, instance);
    Frame *frame = lowering_begin(lowering, name, function, STATEMENT(statements, 0));

    frame->rotation = rotation;
    for (guint i = 1; i < statements->len; i++) {
        usage_scan(frame->uses, STATEMENT(statements, i));
    }
    for (guint i = 0; i < statements->len; i++) {
        clang_visitChildren(STATEMENT(statements, i), adopt_scratch,
                            &(Run){ frame, statements, judged });
    }
    for (guint i = 0; i < statements->len; i++) {
        lower_statement(frame->lowerer, STATEMENT(statements, i));
    }
    lowering_finish(lowering);
    const GPtrArray *rows = lowering_is_sound(lowering) ? rows_describe(frame, true) : NULL;
    g_autoptr(Scop) scop = lowering_is_sound(lowering) ? scop_new(frame, program->points_to) : NULL;

    if (scop != NULL) {
        scop->construct->region->code.rows = rows;
        check(frame, scop);
    }
    return lowering_is_sound(lowering) ? g_steal_pointer(&scop) : NULL;
}

Scop *scop_lower(const Program *program, CXCursor function, const GArray *statements,
                 Leftover *refusal)
{
    g_auto(Lowering) lowering = lowering_new(program->source, LOWER_INLINING);
    g_autoptr(Rotation) rotation =
        statements->len == 1 ? rotation_find(program->source, function, STATEMENT(statements, 0))
                             : NULL;
    Scop *scop = NULL;

    lowering.inlines |= rotation != NULL; /* a helper would not follow a global that rotates */
    do {
        scop = try_lowering(&lowering, program, function, statements, rotation);
    } while (scop == NULL && lowering_goes_on(&lowering));
    refusal->reason = g_steal_pointer(&lowering.refusal);
    refusal->location = lowering.refused_at;
    return scop;
}

void scop_free(Scop *scop)
{
    if (scop != NULL) {
        g_hash_table_unref(scop->labels);
        g_hash_table_unref(scop->sizes);
        g_free(scop->afterwards);
        g_clear_pointer(&scop->construct, construct_free);
        g_free(scop);
    }
}

char *scop_place(const Source *source, const Scop *scop)
{
    g_autofree char *file = g_path_get_basename(source->unit->path);

    return g_strdup_printf("%s:%u", file, cursor_span(scop->construct->statement).line);
}
