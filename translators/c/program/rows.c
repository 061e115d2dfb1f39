/*
 * Finds which items of each table, and which columns of its rows, a region uses. With every row
 * starting at 0, the footprints of the rows are just their columns.
 */
#include "translators/c/arrays/pointer.h"
#include "translators/c/program/region.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/driver.h"
#include "translators/core/passes/scalar/scalar.h"

typedef struct {
    Frame *frame;
    GPtrArray *captures; /* of the rows */
    GPtrArray *rows;
    int depth; /* of those whose starts are being replaced */
    Var *unknown;
} Survey;

static int depth_of(const Capture *capture)
{
    return capture->kind == CAPTURE_ROWS ? 1 + depth_of(capture->table) : 0;
}

/* A test for NULL could go either way. */
static const Expr *start_at_0(Module *module, const Expr *expr, void *context)
{
    const Survey *survey = context;

    if (expr->kind == EXPR_OP && (expr->op == OP_EQ || expr->op == OP_NE) &&
        (expr_is_integer(expr->operands[0], NULL_OFFSET) ||
         expr_is_integer(expr->operands[1], NULL_OFFSET))) {
        return expr_binary(module, expr->op,
                           expr_element(module, survey->unknown, expr_i64(module, 0)),
                           expr_binary(module, OP_SUB, expr->operands[0], expr->operands[1]));
    }
    for (guint i = 0; i < survey->captures->len; i++) {
        if (expr->var == ((const Rows *)survey->rows->pdata[i])->starts &&
            depth_of(survey->captures->pdata[i]) == survey->depth) {
            return expr_i64(module, 0);
        }
    }
    return expr;
}

/* Widens a span to hold those items of `scale` each. NULL stands for anything. */
static void widen(Module *module, const Expr **span, const Expr *first, const Expr *end,
                  int64_t scale)
{
    bool is_bounded = span[0] != NULL && first != NULL;

    span[0] = is_bounded ? expr_binary(module, OP_MIN, span[0],
                                       expr_binary(module, OP_MUL, first, expr_i64(module, scale)))
                         : NULL;
    span[1] = is_bounded ? expr_binary(module, OP_MAX, span[1],
                                       expr_binary(module, OP_MUL, end, expr_i64(module, scale)))
                         : NULL;
}

static bool is_derived(const Expr *expr, void *frame)
{
    const GPtrArray *captures = ((const Frame *)frame)->captures;

    for (guint i = 0; expr->var != NULL && i < captures->len; i++) {
        const Capture *capture = captures->pdata[i];

        if (expr->var == capture->size_bytes ||
            (capture->starts != NULL &&
             expr_uses(capture->starts->binding.var->extents[0], expr->var))) {
            return true;
        }
    }
    return false;
}

static void widen_by(const Survey *survey, const Expr **span, const Footprint *footprint,
                     int64_t scale)
{
    const Expr *first = NULL;
    const Expr *end = NULL;

    if (footprint == NULL) {
        return;
    }
    if (footprint_is_bounded(footprint) && footprint->is_true == NULL &&
        !(survey->depth > 0 && survey->frame->lowering->compares_rows)) {
        footprint_hull(survey->frame->module, footprint, &first, &end);
    }
    widen(survey->frame->module, span,
          walk_expr(first, is_derived, survey->frame) || walk_expr(end, is_derived, survey->frame)
              ? NULL
              : first,
          end, scale);
}

/* The starts of the rows down to the survey's depth are 0 in `block`. */
static void bound_level(const Survey *survey, const Block *block)
{
    const GPtrArray *footprints = footprints_find(survey->frame->module, block);

    for (guint i = 0; i < survey->rows->len; i++) {
        const Capture *capture = survey->captures->pdata[i];
        Rows *rows = survey->rows->pdata[i];

        if (depth_of(capture) == survey->depth + 1) {
            widen_by(survey, rows->entries, footprint_of(footprints, rows->starts), 1);
        }
        if (depth_of(capture) == survey->depth + 1 && rows->parent >= 0) {
            widen(survey->frame->module, ((Rows *)survey->rows->pdata[rows->parent])->columns,
                  rows->entries[0], rows->entries[1], rows->stride_bytes);
        }
        for (guint k = 0; depth_of(capture) == survey->depth && k < capture->n_params; k++) {
            const Var *array = survey->frame->function->params->pdata[capture->first_param + k];
            const Footprint *footprint = footprint_of(footprints, array);

            widen_by(survey, rows->columns, footprint, (int64_t)type_size(array->type));
            rows->is_used |= footprint != NULL;
            rows->is_written |= footprint != NULL && footprint_writes(footprint);
        }
    }
}

static void add_rows(const Survey *survey, const Capture *capture)
{
    Module *module = survey->frame->module;
    const View *view = &capture->binding.view;
    const GPtrArray *params = survey->frame->function->params;
    Rows *rows = module_allocate(module, sizeof *rows);
    guint parent = 0;

    *rows =
        (Rows){ .label = capture->table->text,
                .table = params->pdata[capture->table->first_param],
                .parent =
                    g_ptr_array_find(survey->captures, capture->table, &parent) ? (int)parent : -1,
                .stride_bytes = capture->table->binding.view.record->item_bytes,
                .pointer_bytes = capture->pointer_bytes,
                .item_bytes =
                    view->record != NULL ? view->item_bytes : (int64_t)type_size(view->array->type),
                .unit_bytes = view->record != NULL ? 1 : (int64_t)type_size(view->array->type),
                .data = params->pdata[capture->first_param],
                .size_bytes = capture->size_bytes,
                .starts = capture->starts->binding.var,
                .n_starts = capture->starts->binding.var->extents[0]->var };
    footprint_hull(module,
                   &(Footprint){ .reads = module_list(module), .writes = module_list(module) },
                   &rows->entries[0], &rows->entries[1]);
    rows->columns[0] = rows->entries[0];
    rows->columns[1] = rows->entries[1];
    g_ptr_array_add(survey->captures, (Capture *)capture);
    g_ptr_array_add(survey->rows, rows);
}

static const Expr *start_evenly(Module *module, const Expr *expr, void *context)
{
    const Rows *rows = context;

    return expr->var != rows->starts
               ? expr
               : expr_binary(module, OP_ADD, expr_var(module, (Var *)rows->origin),
                             expr_binary(module, OP_MUL,
                                         expr_cast(module, TYPE_I64, expr->operands[0]),
                                         expr_var(module, (Var *)rows->pitch)));
}

static bool is_null_offset(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr_is_integer(expr, NULL_OFFSET);
}

static void make_even(Frame *frame, const GPtrArray *all)
{
    for (guint i = 0; i < all->len; i++) {
        Rows *rows = all->pdata[i];

        if (rows->entries[0] == NULL || rows->columns[0] == NULL ||
            walk_exprs(frame->function->body, is_null_offset, NULL)) {
            refuse(frame, frame->body,
                   "its subscripts do not show how much of the rows of '%s' it uses", rows->label);
        }
        rows->origin =
            frame_add_derived(frame, rows->label, var_new(frame->module, "origin", TYPE_I64))
                ->binding.var;
        rows->pitch =
            frame_add_derived(frame, rows->label, var_new(frame->module, "pitch", TYPE_I64))
                ->binding.var;
        rewrite_exprs(frame->module, frame->function->body, start_evenly, rows);
    }
    passes_run(frame->module, (Pass[]){ PASS(evaluate_symbolically), PASS(dce), END_OF_PASSES },
               NULL, NULL);
}

const GPtrArray *rows_describe(Frame *frame, bool are_even)
{
    Module *module = frame->module;
    Survey survey = { frame, module_list(module), module_list(module), 0,
                      var_new_array(module, "unknown", TYPE_I64, expr_i64(module, 1)) };
    Block *copy = module_list(module);
    int deepest = 0;

    for (guint i = 0; i < frame->captures->len; i++) {
        if (depth_of(frame->captures->pdata[i]) > 0) {
            add_rows(&survey, frame->captures->pdata[i]);
            deepest = MAX(deepest, depth_of(frame->captures->pdata[i]));
        }
    }
    if (deepest == 0) {
        return NULL;
    }
    for (guint i = 0; i < frame->function->body->len; i++) {
        block_add_copy(module, copy, frame->function->body->pdata[i]);
    }
    for (; survey.depth <= deepest; survey.depth++) {
        rewrite_exprs(module, copy, start_at_0, &survey);
        bound_level(&survey, copy);
    }
    if (are_even) {
        make_even(frame, survey.rows);
    }
    return survey.rows;
}
