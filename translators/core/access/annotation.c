/* Holds an annotation against what the analysis has found. */
#include "translators/core/access/annotation.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"

#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/walk.h"

static bool contradicts(GError **error, const char *term, const char *found)
{
    return ir_fail(error, "the annotation's %s contradicts the code, where it is %s", term, found);
}

static bool check_vectors(Module *module, const Annotation *annotation, const ArrayAccess *access,
                          GError **error)
{
    int64_t reaches[IR_MAX_RANK];

    for (int dim = 0; dim < access->rank; dim++) {
        reaches[dim] = MAX(access->below[dim], access->above[dim]);
    }
    for (int dim = 0; dim < access->rank; dim++) {
        if (dim < annotation->n_strides && annotation->strides[dim] != access->strides[dim]) {
            return contradicts(error, "stride",
                               access_vector_text(module, access->strides, access->rank));
        }
        if (dim < annotation->n_reaches && annotation->reaches[dim] < reaches[dim]) {
            return contradicts(error, "neighbors",
                               access_vector_text(module, reaches, access->rank));
        }
    }
    return true;
}

static bool check_terms(Module *module, const Annotation *annotation, const ArrayAccess *access,
                        GError **error)
{
    bool is_linear = access->pattern == PATTERN_LINEAR;

    if (MAX(annotation->n_strides, annotation->n_reaches) >
        MAX(access->array->rank, access->rank)) {
        return ir_fail(error, "the annotation has more dimensions than the array");
    }
    if (annotation->reads != UNSAID &&
        (annotation->reads != access->reads || annotation->writes != access->writes)) {
        return contradicts(error, "access", access_direction_text(access));
    }
    if (access->pattern == PATTERN_COMPLEX && annotation->pattern == PATTERN_LINEAR &&
        annotation->n_reaches == 0) {
        return contradicts(error, "pattern", pattern_names[access->pattern]);
    }
    if (annotation->frequency != UNSAID && is_linear && access->frequency > 0 &&
        annotation->frequency >= 0 && annotation->frequency != access->frequency) {
        return contradicts(error, "frequency", access_frequency_text(module, access->frequency));
    }
    if (annotation->border != UNSAID && is_linear && annotation->border != (int)access->border) {
        return contradicts(error, "border", border_names[access->border]);
    }
    return check_vectors(module, annotation, access, error);
}

typedef struct {
    Module *module;
    const Var *array;
    const Annotation *annotation;
} Search;

/* Where the loop's own subscript is known, the distance to an end of the range may be a constant.
 */
static bool leaves_range(const Expr *expr, void *context)
{
    const Search *search = context;

    if (expr->kind != EXPR_ELEMENT || expr->var != search->array ||
        expr->n_operands != expr->var->rank) {
        return false;
    }
    const Expr *subscript = expr_cast(search->module, TYPE_I64, expr->operands[0]);
    const Expr *from_first =
        expr_difference(search->module, subscript, search->annotation->range[0]);
    const Expr *from_end = expr_difference(search->module, subscript, search->annotation->range[1]);

    return (from_first->kind == EXPR_CONSTANT && from_first->integer < 0) ||
           (from_end->kind == EXPR_CONSTANT && from_end->integer >= 0);
}

static bool is_passed(const Expr *expr, void *array)
{
    return expr->var == array && (expr->kind == EXPR_SLICE || expr->n_operands != expr->var->rank);
}

static bool is_atomic_on(Stmt *stmt, void *array)
{
    return stmt->kind == STMT_ATOMIC && stmt->target->var == array;
}

static bool is_written_in(const Expr *expr, void *body)
{
    return expr->kind == EXPR_ELEMENT && block_writes(body, expr->var);
}

static bool check_range(Module *module, const Stmt *loop, const Annotation *annotation,
                        const ArrayAccess *access, GError **error)
{
    Search search = { module, access->array, annotation };

    if (loop_constant_step(module, loop) == 0 || loop->relation == OP_NE ||
        !expr_is_plain(loop->value) || !expr_is_plain(loop->limit)) {
        return ir_fail(error,
                       "a range needs a loop with a constant step, and bounds that read no array");
    }
    if (walk_exprs(loop->body, is_passed, (Var *)access->array) ||
        walk_stmts(loop->body, is_atomic_on, (Var *)access->array)) {
        return ir_fail(error, "a range cannot be checked on an array that is updated atomically, "
                              "passed to a function, or not given all its subscripts");
    }
    for (int side = 0; side < 2; side++) {
        if (walk_expr(annotation->range[side], is_written_in, loop->body) ||
            expr_uses(annotation->range[side], access->array)) {
            return ir_fail(
                error,
                "a range cannot read the array that it is about, or one that the loop writes");
        }
    }
    for (guint i = 0; i < loop->body->len; i++) { /* these are sure to run */
        if (walk_own_exprs(loop->body->pdata[i], leaves_range, &search) && access->frequency > 0 &&
            access->border == BORDER_IGNORE) {
            return ir_fail(
                error,
                "the annotation's range contradicts the code, which uses an element outside it");
        }
    }
    return true;
}

static void imply_range(Module *module, const Stmt *loop, Annotation *annotation)
{
    int64_t stride = annotation->n_strides > 0 ? annotation->strides[0] : 1;
    int64_t reach = annotation->n_reaches > 0 ? annotation->reaches[0] : 0;
    const Expr *own =
        expr_binary(module, OP_MUL, expr_cast(module, TYPE_I64, expr_var(module, loop->var)),
                    expr_i64(module, stride));

    if (annotation->frequency == FREQUENCY_NEVER) {
        annotation->range[0] = annotation->range[1] = expr_i64(module, 0);
    } else if ((annotation->pattern == PATTERN_LINEAR || annotation->n_reaches > 0) &&
               annotation->border != BORDER_RING) {
        annotation->range[0] = expr_binary(module, OP_SUB, own, expr_i64(module, reach));
        annotation->range[1] = expr_binary(module, OP_ADD, own, expr_i64(module, reach + 1));
    }
}

static void add_terms(const Annotation *annotation, ArrayAccess *access)
{
    bool is_derived = access->pattern == PATTERN_LINEAR;

    access->is_annotated = true;
    access->frequency = annotation->frequency != UNSAID ? annotation->frequency : access->frequency;
    if (is_derived) {
        return;
    }
    access->pattern = annotation->pattern != UNSAID  ? (Pattern)annotation->pattern
                      : annotation->n_reaches > 0    ? PATTERN_LINEAR
                      : annotation->range[0] != NULL ? PATTERN_COMPLEX
                                                     : access->pattern;
    access->border = annotation->border != UNSAID ? (Border)annotation->border : access->border;
    access->rank = MAX(annotation->n_strides, annotation->n_reaches);
    access->neighbors = 1;
    for (int dim = 0; dim < access->rank; dim++) {
        access->strides[dim] = dim < annotation->n_strides ? annotation->strides[dim] : 1;
        access->below[dim] = access->above[dim] =
            dim < annotation->n_reaches ? annotation->reaches[dim] : 0;
        access->neighbors = (int)MIN(access->neighbors * (2 * access->below[dim] + 1), G_MAXINT);
        access->neighbor_rank += access->below[dim] > 0;
    }
    access->neighbors--;
}

bool annotation_reconcile(Module *module, const Stmt *loop, Annotation *annotation,
                          ArrayAccess *access, GError **error)
{
    if (!check_terms(module, annotation, access, error)) {
        return false;
    }
    if (annotation->range[0] == NULL &&
        (access->pattern != PATTERN_LINEAR || annotation->frequency == FREQUENCY_NEVER)) {
        imply_range(module, loop, annotation);
    }
    if (annotation->range[0] != NULL && !check_range(module, loop, annotation, access, error)) {
        return false;
    }
    add_terms(annotation, access);
    return true;
}

bool annotations_have_range(const GPtrArray *annotations)
{
    for (guint i = 0; annotations != NULL && i < annotations->len; i++) {
        if (((const Annotation *)annotations->pdata[i])->range[0] != NULL) {
            return true;
        }
    }
    return false;
}
