/*
 * Takes sums, extremes and histograms out of a nest. The device fills a scratch array, and the host
 * folds that, in order, into what the program has.
 *
 *     before:  for x in [0, n) { set s = s + a[x] }
 *     after:   for strip { let part = 0; for x in that strip { set part = part + a[x] }
 *                          set partials[strip] = part }
 *
 * Only what gives the same result in any grouping is taken, so a sum of reals is not.
 */
#include "translators/image/regions/region.h"

#include "translators/core/analysis/intervals.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/updates.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/pipelines.h"

#include <math.h>

#define STRIP 128
#define MAX_COMPONENTS_IN_LOOP 512
#define MAX_BINS (1 << 20)

/* Below this, a double holds every sum of two whole numbers. */
#define EXACT 0x1p52

static const Expr *extreme_as_choice(Module *module, const Expr *expr, void *var)
{
    if (expr->kind != EXPR_OP || (expr->op != OP_MIN && expr->op != OP_MAX) ||
        !expr_uses(expr, var)) {
        return expr;
    }
    int own = expr_uses(expr->operands[1], var);

    return reduction_combine(module, expr->op, expr->operands[own], expr->operands[1 - own]);
}

/* Returns what an update adds, or NULL if it is not `target + step`. */
static const Expr *step_of(const Stmt *update)
{
    const Expr *sum = update->value;

    if (sum->kind != EXPR_OP || sum->op != OP_ADD) {
        return NULL;
    }
    return expr_equal(sum->operands[0], update->target)   ? sum->operands[1]
           : expr_equal(sum->operands[1], update->target) ? sum->operands[0]
                                                          : NULL;
}

static double size_of_whole(const Expr *step)
{
    while (step != NULL && step->kind == EXPR_CAST && type_is_real(step->type)) {
        step = step->operands[0];
    }
    if (step == NULL || type_is_real(step->type)) {
        return step != NULL && step->kind == EXPR_CONSTANT && step->real == trunc(step->real)
                   ? fabs(step->real)
                   : INFINITY;
    }
    Interval values = interval_of_expr(step);

    return fmax(fabs((double)values.low), fabs((double)values.high));
}

/* Returns, as an f64, how much the block may add to `var` in whole steps; or NULL. */
static const Expr *most_added(const Region *region, const Block *block, const Var *var,
                              bool counts_updates)
{
    Module *module = region->module;
    const Expr *total = expr_real(module, TYPE_F64, 0);

    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        if (!block_assigns(block_of(module, stmt), var)) {
            continue;
        }
        double size = stmt->target == NULL ? 0 : counts_updates ? 1 : size_of_whole(step_of(stmt));
        const Expr *inside = most_added(region, stmt->body, var, counts_updates);
        const Expr *otherwise = most_added(region, stmt->otherwise, var, counts_updates);

        if (inside == NULL || otherwise == NULL || size > UINT32_MAX || stmt->kind == STMT_WHILE ||
            (stmt->kind == STMT_FOR && !region_keeps(region, stmt->limit))) {
            return NULL;
        }
        total = expr_binary(
            module, OP_ADD, total,
            stmt->target != NULL ? expr_real(module, TYPE_F64, size)
            : stmt->kind == STMT_FOR
                ? expr_binary(module, OP_MUL, inside, expr_cast(module, TYPE_F64, stmt->limit))
                : expr_binary(module, OP_ADD, inside, otherwise));
    }
    return total;
}

static bool is_strict(const Expr *test)
{
    return test->kind == EXPR_OP && (test->op == OP_LT || test->op == OP_GT);
}

/* Only an update that keeps the old value unless the new one beats it passes over NaN and -0. */
static bool depends_on_grouping(Stmt *stmt, void *var)
{
    const Expr *value = stmt->value;

    if (stmt->kind == STMT_IF) {
        return expr_uses(value, var) && !is_strict(value);
    }
    return stmt->target != NULL && stmt->target->var == var && value->kind == EXPR_OP &&
           value->op == OP_SELECT && expr_uses(value, var) &&
           !(is_strict(value->operands[0]) && value->operands[2]->var == var);
}

/* Whether the order of the updates cannot matter, if need be under a new guard. */
static bool can_regroup(const Region *region, Mode *mode, const Stmt *nest, const Var *var, Op op,
                        const Expr *first)
{
    Module *module = region->module;

    if (!type_is_real(var->type) || op == OP_MIN || op == OP_MAX) {
        return !type_is_real(var->type) || !walk_stmts(nest->body, depends_on_grouping, (Var *)var);
    }
    const Expr *most = op == OP_ADD && var->type == TYPE_F64
                           ? most_added(region, block_of(module, nest), var, false)
                           : NULL;

    if (most != NULL) {
        const Expr *is_small = expr_binary(
            module, OP_AND, expr_binary(module, OP_GT, first, expr_real(module, TYPE_F64, -EXACT)),
            expr_binary(module, OP_LT, expr_binary(module, OP_ADD, first, most),
                        expr_real(module, TYPE_F64, EXACT)));
        const Expr *is_whole = expr_binary(
            module, OP_EQ, first, expr_cast(module, TYPE_F64, expr_cast(module, TYPE_I64, first)));

        mode_add_guard(
            region, mode,
            expr_binary(
                module, OP_AND,
                expr_binary(module, OP_AND,
                            expr_binary(module, OP_LT, most, expr_real(module, TYPE_F64, EXACT)),
                            is_small),
                is_whole),
            region_unsupported(
                region,
                module_printf(module, "the sum '%s' may be rounded, and so depends on its order",
                              label_of(var))));
    }
    return most != NULL;
}

typedef struct {
    Stmt *declaration;
    Stmt *output;
    Op op;
} Reduced;

/* Returns the only statement of `block` that assigns any of the variables, if it is a long loop. */
static Stmt *loop_with_updates(const Region *region, const Block *block, const GArray *reduced)
{
    Stmt *found = NULL;

    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        for (guint k = 0; stmt != found && k < reduced->len; k++) {
            if (block_assigns(block_of(region->module, stmt),
                              g_array_index(reduced, Reduced, k).declaration->var)) {
                if (found != NULL) {
                    return NULL;
                }
                found = stmt;
            }
        }
    }
    return found != NULL && found->kind == STMT_FOR && expr_is_integer(found->value, 0) &&
                   region_keeps(region, found->limit) &&
                   (block == module_entry(region->module)->body || !expr_may_trap(found->limit)) &&
                   !block_may_leave(found->body)
               ? found
               : NULL;
}

static const Expr *derive(Region *region, Mode *mode, const char *hint, const Expr *value)
{
    const Expr *derived = block_let(region->module, mode->derived, hint, value);

    g_ptr_array_add(region->lowered->function->params, derived->var);
    return derived;
}

static const Expr *trips_of(Module *module, const Stmt *loop)
{
    return expr_binary(module, OP_MAX, expr_cast(module, TYPE_I64, loop->limit),
                       expr_i64(module, 0));
}

/* Makes the loop one over strips, whose body is a loop over one strip. */
static void strip_mine(Module *module, Stmt *loop)
{
    Type type = loop->var->type;
    const Expr *size = expr_integer(module, type, STRIP);
    Block *body = module_list(module);
    Var *strip = var_new(module, "strip", type);
    const Stmt *within =
        block_count(module, body, loop->var->name, expr_integer(module, type, 0), size);
    const Expr *counter =
        expr_binary(module, OP_ADD, expr_binary(module, OP_MUL, expr_var(module, strip), size),
                    expr_var(module, within->var));

    block_replace_expr(module, loop->body, expr_var(module, loop->var), counter);
    block_if(module, within->body, expr_binary(module, OP_LT, counter, loop->limit))->body =
        loop->body;
    loop->limit = expr_cast(
        module, type, expr_divide_up(module, trips_of(module, loop), expr_i64(module, STRIP)));
    loop->var = strip;
    loop->body = body;
}

static void expand(Region *region, Mode *mode, Stmt *loop, const Reduced *reduced,
                   const Expr *index, const Expr *count)
{
    Module *module = region->module;
    Var *var = reduced->declaration->var;
    Var *part = var_new(module, var->name, var->type);
    Type type = var->type == TYPE_BOOL ? TYPE_U8 : var->type;
    Var *partials = lowered_add_scratch(
        region->lowered, module_printf(module, "partial %s", label_of(var)), type, count);
    Block *body = module_list(module);
    Fold *fold = module_allocate(module, sizeof *fold);

    block_replace_expr(module, loop->body, expr_var(module, var), expr_var(module, part));
    block_declare(module, body, part,
                  type_is_real(type) && reduced->op == OP_ADD
                      ? expr_real(module, type, -0.0)
                      : reduction_identity(module, reduced->op, var->type));
    g_ptr_array_extend(body, loop->body, NULL, NULL);
    block_assign(module, body,
                 expr_element(module, partials,
                              expr_binary(module, OP_MUL, index,
                                          expr_i64(module, (int64_t)type_size(type)))),
                 expr_cast(module, type, expr_var(module, part)));
    loop->body = body;
    reduced->output->value = derive(region, mode, var->name, reduced->declaration->value);
    *fold = (Fold){ .label = label_of(var),
                    .partials = partials,
                    .op = reduced->op,
                    .total = reduced->output->value->var };
    g_ptr_array_add(mode->folds, fold);
}

static void expand_all(Region *region, Mode *mode, Stmt *nest, const GArray *reduced)
{
    Module *module = region->module;
    const Expr *index = expr_i64(module, 0);
    const Expr *count = expr_i64(module, 1);
    GPtrArray *loops = module_list(module);

    for (Stmt *loop = nest; loop != NULL && (loop == nest || interval_of_expr(loop->limit).high >
                                                                 MAX_COMPONENTS_IN_LOOP);
         loop = loop_with_updates(region, loop->body, reduced)) {
        g_ptr_array_add(loops, loop);
    }
    Stmt *innermost = loops->pdata[loops->len - 1];

    if (loop_is_innermost(innermost)) {
        strip_mine(module, innermost);
    }
    for (guint i = loops->len; i-- > 0;) {
        const Stmt *loop = loops->pdata[i];

        index = expr_binary(module, OP_ADD, index,
                            expr_binary(module, OP_MUL,
                                        expr_cast(module, TYPE_I64, expr_var(module, loop->var)),
                                        count));
        count = derive(region, mode, "count",
                       expr_binary(module, OP_MUL, count, trips_of(module, loop)));
    }
    for (guint i = 0; i < reduced->len; i++) {
        expand(region, mode, innermost, &g_array_index(reduced, Reduced, i), index, count);
    }
}

static bool is_unknown_output(Stmt *stmt, void *region)
{
    return stmt->target != NULL &&
           g_hash_table_contains(((const Region *)region)->outputs, stmt->target->var) &&
           !region_keeps(region, stmt->value);
}

static Stmt *declaration_of(const Block *block, const Var *var)
{
    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        if (stmt->kind == STMT_DECLARE && stmt->var == var) {
            return stmt;
        }
    }
    return NULL;
}

/* Whether no statement but these three uses the variable. */
static bool is_only_in(const Block *block, const Reduced *reduced, const Stmt *nest)
{
    bool is = true;

    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        is &= stmt == reduced->declaration || stmt == reduced->output || stmt == nest ||
              !stmt_uses(stmt, reduced->declaration->var);
    }
    return is;
}

bool reductions_expand_scalars(Region *region, Mode *mode)
{
    Module *module = region->module;
    Block *body = mode->function->body;
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Reduced));

    if (!walk_stmts(body, is_unknown_output, region)) {
        return true;
    }
    if (!mode_run_passes(region, mode,
                         (Pass[]){ PASS(sink), CLEAN_UP, PASS(sink), END_OF_PASSES })) {
        return false;
    }
    counters_tidy(module, body);
    for (guint i = 0; i < body->len; i++) {
        Stmt *output = body->pdata[i];
        Reduced own = { is_unknown_output(output, region) && output->value->kind == EXPR_VAR
                            ? declaration_of(body, output->value->var)
                            : NULL,
                        output, OP_ADD };

        if (own.declaration != NULL && own.declaration->value != NULL &&
            region_keeps(region, own.declaration->value)) {
            g_array_append_val(all, own);
        }
    }
    Stmt *nest = loop_with_updates(region, body, all);

    for (guint i = 0; nest != NULL && i < all->len; i++) {
        Reduced *own = &g_array_index(all, Reduced, i);
        Var *var = own->declaration->var;

        rewrite_exprs(module, nest->body, extreme_as_choice, var);
        if (!is_only_in(body, own, nest) || !block_only_updates(nest->body, var, &own->op)) {
            return true;
        }
        if (!can_regroup(region, mode, nest, var, own->op, own->declaration->value)) {
            return mode_refuse(
                region, mode,
                "'%s' is a real, whose value may depend on the order of the iterations",
                label_of(var));
        }
    }
    if (nest != NULL) {
        expand_all(region, mode, nest, all);
    }
    return true;
}

typedef struct {
    Region *region;
    const Var *table;
    Var *counts;
    const Expr *first;
    const Expr *step; /* NULL until one is seen */
} Counting;

/* A table of 64-bit numbers or of reals is counted in, so every update has to add the same. */
static bool has_other_step(Stmt *stmt, void *context)
{
    Counting *counting = context;

    if (stmt->target == NULL || stmt->target->var != counting->table) {
        return false;
    }
    const Expr *step = step_of(stmt);
    bool is_other = step == NULL || !region_keeps(counting->region, step) || expr_may_trap(step) ||
                    (counting->step != NULL && !expr_equal(step, counting->step));

    counting->step = step;
    return is_other;
}

static bool count_instead(Stmt *stmt, void *context)
{
    const Counting *counting = context;
    Module *module = counting->region->module;

    if (stmt->target != NULL && stmt->target->var == counting->table) {
        const Expr *added = counting->step != NULL
                                ? expr_integer(module, TYPE_U32, 1)
                                : expr_replace(module, stmt->value, stmt->target,
                                               expr_integer(module, stmt->target->type, 0));

        stmt->target =
            expr_element(module, counting->counts,
                         expr_binary(module, OP_SUB, stmt->target->operands[0], counting->first));
        stmt->value = expr_binary(module, OP_ADD, stmt->target, expr_cast(module, TYPE_U32, added));
    }
    return false;
}

static bool declares(Stmt *stmt, void *var)
{
    return stmt->kind == STMT_DECLARE && stmt->var == var;
}

/* What is neither a counter nor a parameter has stayed a variable since it is made from data. */
static bool is_data(const Expr *expr, void *nest)
{
    return expr->kind == EXPR_ELEMENT ||
           (expr->kind == EXPR_VAR && walk_stmts(nest, declares, expr->var));
}

static bool is_stored_by_data(Stmt *stmt, void *context)
{
    const Counting *counting = context;

    return stmt->target != NULL && stmt->target->var == counting->table &&
           walk_expr(stmt->target->operands[0], is_data,
                     module_entry(counting->region->module)->body);
}

static void expand_table(Counting *counting, Mode *mode, Stmt *rows)
{
    Region *region = counting->region;
    Module *module = region->module;
    const char *label = label_of(counting->table);
    bool counts_updates =
        type_is_real(counting->table->type) || type_size(counting->table->type) > 4;
    const Expr *updates =
        counts_updates ? most_added(region, block_of(module, rows), counting->table, true) : NULL;

    if (counts_updates && (updates == NULL || walk_stmts(rows->body, has_other_step, counting))) {
        return;
    }
    const Estimated *ends = estimate_subscripts(region, mode, counting->table, false);
    Reduction *reduction = module_allocate(module, sizeof *reduction);
    Fold *fold = module_allocate(module, sizeof *fold);

    counting->first = expr_var(module, ends->low);
    const Expr *count = expr_binary(
        module, OP_ADD, expr_binary(module, OP_SUB, expr_var(module, ends->high), counting->first),
        expr_i64(module, 1));

    mode_add_guard(
        region, mode,
        expr_binary(module, OP_AND, expr_binary(module, OP_GT, count, expr_i64(module, 0)),
                    expr_binary(module, OP_LE, count, expr_i64(module, MAX_BINS))),
        region_unsupported(
            region, module_printf(module, "there is no telling where in '%s' it counts", label)));
    if (counts_updates) {
        mode_add_guard(
            region, mode,
            expr_binary(module, OP_LT, updates, expr_real(module, TYPE_F64, UINT32_MAX)),
            region_unsupported(region, module_printf(module, "it counts too far in '%s'", label)));
    }
    counting->counts = lowered_add_scratch(
        region->lowered, module_printf(module, "partial %s", label), TYPE_U32, count);
    walk_stmts(rows->body, count_instead, counting);
    *reduction = (Reduction){ OP_ADD, counting->counts, expr_i64(module, 0), count };
    *fold = (Fold){ label,           counting->counts, OP_ADD,        NULL,
                    counting->table, counting->first,  counting->step };
    rows->reductions = rows->reductions->len > 0 ? rows->reductions : module_list(module);
    rows->is_parallel = true; /* or else the mode is refused */
    g_ptr_array_add(rows->reductions, reduction);
    g_ptr_array_add(mode->folds, fold);
}

static bool is_alone_in_storage(const GPtrArray *used, const Var *array)
{
    bool is = storage_of(array) != NULL && storage_of(array)->is_host && array->type != TYPE_BOOL;

    for (guint i = 0; i < used->len; i++) {
        is &= used->pdata[i] == array || storage_of(used->pdata[i]) != storage_of(array);
    }
    return is;
}

void reductions_expand_tables(Region *region, Mode *mode, Stmt *rows)
{
    g_autoptr(GPtrArray) used = block_free_vars(rows->body);

    for (guint i = 0; i < used->len; i++) {
        Counting counting = { .region = region, .table = used->pdata[i] };
        Op op = OP_ADD;

        if (is_alone_in_storage(used, counting.table) &&
            walk_stmts(rows->body, is_stored_by_data, &counting) &&
            mode_run_passes(region, mode, (Pass[]){ CLEAN_UP, PASS(sink), END_OF_PASSES }) &&
            block_only_updates(rows->body, counting.table, &op) && op == OP_ADD) {
            expand_table(&counting, mode, rows);
        }
    }
}
