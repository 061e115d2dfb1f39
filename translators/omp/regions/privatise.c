/*
 * Array privatisation. If no iteration reads an element that it has not written itself, each can
 * have a copy. Where the array is used later, the last iteration writes its copy back.
 */
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/footprint.h"
#include "translators/core/passes/scalar/scalar.h"
#include "translators/frontend/analysis/library.h"
#include "translators/omp/nest/nest.h"
#include "translators/omp/regions/constructs.h"

/* A helper's subscripts are flat, so it may take flat ones throughout to see what covers what. */
static const Footprint *find_footprint(Module *module, const Block *block, const Var *array)
{
    const Footprint *footprint = footprint_of(footprints_find(module, block), array);
    Block *flat = module_list(module);

    for (guint i = 0;
         footprint != NULL && footprint_reads(footprint) && array->rank > 1 && i < block->len;
         i++) {
        block_add_copy(module, flat, block->pdata[i]);
    }
    return block_flatten(module, flat) ? footprint_of(footprints_find(module, flat), array)
                                       : footprint;
}

/* Once an array is filled to its declared end, no subscript can find what it held before. */
static const Footprint *find_filling(Module *module, const Block *block, const Var *array)
{
    Block *start = module_list(module);

    for (guint i = 0; i < block->len; i++) {
        g_ptr_array_add(start, block->pdata[i]);
        const Footprint *footprint = ((const Stmt *)block->pdata[i])->kind == STMT_FOR
                                         ? find_footprint(module, start, array)
                                         : NULL;

        if (footprint != NULL && (footprint_reads(footprint) || footprint->is_overwritten)) {
            return footprint;
        }
    }
    return NULL;
}

/* Loops and branches that are not affine may hold all the uses, as `while (c) { fill; read; }`
 * does. */
static bool is_written_first(Module *module, const Block *block, const Var *array)
{
    const Footprint *footprint = block != NULL ? find_footprint(module, block, array) : NULL;
    bool is = true;

    for (guint i = 0; footprint != NULL && footprint_reads(footprint) && is && i < block->len;
         i++) {
        const Stmt *stmt = block->pdata[i];

        is = !stmt_uses(stmt, array) ||
             (stmt->body != NULL && stmt->kind != STMT_SWITCH && !stmt_head_uses(stmt, array) &&
              is_written_first(module, stmt->body, array) &&
              is_written_first(module, stmt->otherwise, array));
    }
    return is;
}

static bool is_dead_after(const Nest *nest, const Capture *capture)
{
    CXCursor variable = capture->path.variable;

    return construct_gives_each_thread(nest->construct, variable) &&
           capture->kind == CAPTURE_PLAIN && capture->path.length == 0 &&
           !is_reference(type_of(variable)) &&
           !source_is_threadprivate(nest->frame->lowering->source, variable) &&
           (!declares_pointer(variable) || !clang_Cursor_isNull(library_allocation_of(variable))) &&
           !construct_shows_outside_loops(nest->frame->lowering->source, nest->construct, variable);
}

static bool is_no_parameter(const Expr *expr, void *params)
{
    return expr->var != NULL && !g_ptr_array_find(params, expr->var, NULL);
}

static bool is_true_with(Module *module, const Expr *test, const Expr *known)
{
    test = expr_fold(module, test, NULL);
    return expr_is_integer(test, true) || expr_equal(test, expr_fold(module, known, NULL)) ||
           (test->kind == EXPR_OP && test->op == OP_AND &&
            is_true_with(module, test->operands[0], known) &&
            is_true_with(module, test->operands[1], known));
}

/* Every iteration has to fill one and the same range. */
static bool copy_out(const Nest *nest, Var *array, const Footprint *footprint)
{
    Frame *frame = nest->frame;
    Module *module = frame->module;
    const Box *box = footprint->is_filled != NULL && footprint->is_true == NULL
                         ? footprint->writes->pdata[0]
                         : NULL;
    GPtrArray *params = frame->function->params;

    if (box == NULL || nest->total == NULL || block_may_leave(frame->privates) ||
        !is_true_with(module, footprint->is_filled, box->when) ||
        walk_expr(box->when, is_no_parameter, params) ||
        walk_expr(box->first, is_no_parameter, params) ||
        walk_expr(box->end, is_no_parameter, params)) {
        return false;
    }
    const Expr *zero = expr_i64(module, 0);
    const Expr *count = expr_fold(module,
                                  expr_op(module, OP_SELECT, box->when,
                                          expr_binary(module, OP_SUB, box->end, box->first), zero),
                                  NULL);
    Var *copy = var_new_array(
        module, array->name, array->type,
        expr_fold(module, expr_binary(module, OP_MAX, count, expr_i64(module, 1)), NULL));

    block_flatten(module, frame->privates);
    block_redirect(module, frame->privates, array, copy,
                   expr_binary(module, OP_SUB, zero, box->first));
    block_declare_first(module, frame->privates, copy);
    const Stmt *each = block_count(module, nest_add_if_last(nest), "e", zero, count);
    const Expr *index = expr_var(module, each->var);

    block_assign(module, each->body,
                 expr_element(module, array, expr_binary(module, OP_ADD, box->first, index)),
                 expr_element(module, copy, index));
    return true;
}

bool privatise_array(const Nest *nest, Capture *capture, Var *array)
{
    Frame *frame = nest->frame;
    Module *module = frame->module;
    const Footprint *footprint = find_footprint(module, frame->privates, array);

    if (footprint != NULL && footprint_reads(footprint) && capture->kind == CAPTURE_PLAIN &&
        capture->path.length == 0 && !declares_pointer(capture->path.variable)) {
        footprint = find_filling(module, frame->privates, array);
    }
    bool is_covered = footprint != NULL && !footprint_reads(footprint);

    if (!is_covered && !is_written_first(module, frame->privates, array)) {
        return false;
    }
    if (array->extents[0] == NULL || !is_dead_after(nest, capture)) {
        return is_covered && (frame->lowering->flags & LOWER_INLINING) &&
               copy_out(nest, array, footprint); /* directives cannot say that */
    }
    Var *copy = var_new(module, array->name, array->type);
    const char *name = copy->name;

    *copy = *array;
    copy->name = name;
    block_redirect(module, nest->loop->body, array, copy, NULL);
    block_declare_first(module, frame->privates, copy);
    capture->is_privatised = true;
    return true;
}
