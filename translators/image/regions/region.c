/*
 * Simplifies lowered code until its loops are counted and its subscripts closed, and splits it at
 * each test that no iteration changes: a program for each mode, as the paper's unswitching has it.
 */
#include "translators/image/regions/region.h"

#include "translators/core/analysis/intervals.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/simplify.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/inputs.h"
#include "translators/core/passes/loop/unswitch.h"
#include "translators/core/passes/pipelines.h"

#define MAX_ROUNDS 200
#define MAX_CHANNELS 512

/* Flags multiply the modes, whereas the cases of a switch only add to them. */
#define MAX_MODES 32
#define MAX_MODES_FOR_FLAGS 8

static bool is_no_parameter(const Expr *expr, void *params)
{
    return expr->kind == EXPR_VAR && !g_ptr_array_find(params, expr->var, NULL);
}

bool region_keeps(const Region *region, const Expr *expr)
{
    return expr_is_plain(expr) &&
           !walk_expr(expr, is_no_parameter, region->lowered->function->params);
}

const char *label_of(const Var *var)
{
    return var->origin != NULL ? ((const Origin *)var->origin)->label : var->name;
}

void mode_add_guard(const Region *region, Mode *mode, const Expr *holds,
                    const Unsupported *unsupported)
{
    bool is_needless = expr_is_integer(holds, true);

    for (guint i = 0; i < mode->guards->len; i++) {
        is_needless |= expr_equal(((const Guard *)mode->guards->pdata[i])->holds, holds);
    }
    if (!is_needless) {
        Guard *guard = module_allocate(region->module, sizeof *guard);

        *guard = (Guard){ holds, unsupported };
        g_ptr_array_add(mode->guards, guard);
    }
}

const Unsupported *region_unsupported(const Region *region, const char *reason)
{
    Unsupported *unsupported = module_allocate(region->module, sizeof *unsupported);

    *unsupported = (Unsupported){ NULL, region->lowered->place,
                                  module_printf(region->module, "%s", reason), false };
    return unsupported;
}

bool mode_refuse(const Region *region, Mode *mode, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    va_end(args);
    mode->refusal = mode->refusal != NULL ? mode->refusal : region_unsupported(region, reason);
    return false;
}

static void trace(const Region *region, const char *stage)
{
    if (region->settings->trace != NULL) {
        g_autofree char *text = module_to_text(region->module);

        g_string_append_printf(region->settings->trace, "---- %s, after %s\n%s",
                               region->lowered->place, stage, text);
    }
}

bool mode_run_passes(const Region *region, Mode *mode, const Pass *passes)
{
    g_autoptr(GError) error = NULL;

    return passes_run(region->module, passes, NULL, &error) ||
           mode_refuse(region, mode, "a fault in the translator: %s", error->message);
}

static bool split_scalars(void *region)
{
    return scalars_split(region);
}

static bool prune_unsupported(void *context)
{
    Region *region = context;

    return unsupported_prune(region, module_entry(region->module)->body);
}

static bool narrow_counters(void *region)
{
    return counters_narrow(region);
}

static bool resolve_rows(void *region)
{
    return rows_resolve(region);
}

static bool count_windows(void *region)
{
    return windows_count(region);
}

static bool merge_spans(void *region)
{
    return spans_merge(region);
}

/* A step that restructures loops waits until the cheaper ones have nothing more to show it. */
static bool simplify(Region *region, Mode *mode)
{
    const Pass simplifying[] = {
        { "split_scalars", .run_with = split_scalars, .context = region },
        PASS(evaluate_symbolically),
        { "prune_unsupported", .run_with = prune_unsupported, .context = region },
        PASS(dce),
        PASS(if_convert),
        PASS_WHEN(WHEN_UNCHANGED, induction),
        { "narrow_counters", .run_with = narrow_counters, .context = region,
          .when = WHEN_UNCHANGED },
        PASS_WHEN(WHEN_UNCHANGED, unroll),
        { "merge_spans", .run_with = merge_spans, .context = region, .when = WHEN_UNCHANGED },
        { "resolve_rows", .run_with = resolve_rows, .context = region, .when = WHEN_UNCHANGED },
        { "count_windows", .run_with = count_windows, .context = region, .when = WHEN_UNCHANGED },
        END_OF_PASSES,
    };

    return mode_run_passes(region, mode,
                           (Pass[]){ REPEAT(MAX_ROUNDS, simplifying), END_OF_PASSES });
}

typedef struct {
    const Region *region;
    guint n_modes; /* that there will be at least */
    Stmt *found;
} Search;

/* Returns as much of a test's beginning as no iteration changes, or NULL. */
static const Expr *fixed_part(const Region *region, const Expr *test)
{
    if (region_keeps(region, test)) {
        return expr_may_trap(test) ? NULL : test;
    }
    return test->kind == EXPR_OP && op_info(test->op)->sort == SORT_LOGIC
               ? fixed_part(region, test->operands[0])
               : NULL;
}

static bool find_test(Stmt *stmt, void *context)
{
    Search *search = context;
    const Region *region = search->region;
    const Expr *test = stmt->kind == STMT_IF ? fixed_part(region, stmt->value) : NULL;

    if (test == NULL) {
        return false;
    }
    const Block *whole = block_of(region->module, stmt);
    bool is_needed = block_may_leave(whole) || !block_is_loop_free(whole);
    bool is_wanted = region->settings->unswitches &&
                     (expr_is_case(test) || search->n_modes < MAX_MODES_FOR_FLAGS);

    search->found = (unsupported_alone(region, stmt->body) != NULL
                         ? test == stmt->value
                         : search->n_modes < MAX_MODES && (is_needed || is_wanted))
                        ? stmt
                        : NULL;
    return search->found != NULL;
}

static Mode *mode_new(const Region *region, const Mode *parent, const Expr *test)
{
    Module *module = region->module;
    Mode *mode = module_allocate(module, sizeof *mode);
    Function *function = function_new(module, FUNCTION_HOST, "nest", TYPE_VOID);
    const Block *body = (parent != NULL ? parent->function : region->lowered->function)->body;

    *mode = (Mode){ .when = parent != NULL
                                ? expr_simplified(module,
                                                  expr_binary(module, OP_AND, parent->when, test))
                                : test,
                    .function = function,
                    .guards = module_list(module),
                    .derived = module_list(module),
                    .outputs = module_list(module),
                    .stride_tests = module_list(module),
                    .row_ranges = module_list(module),
                    .estimated = module_list(module),
                    .folds = module_list(module),
                    .unstored = module_list(module) };
    function->params = region->lowered->function->params;
    for (guint i = 0; i < body->len; i++) {
        block_add_copy(module, function->body, body->pdata[i]);
    }
    if (parent != NULL) {
        g_ptr_array_extend(mode->guards, parent->guards, NULL, NULL);
    }
    return mode;
}

/*
 * A shader has two dimensions. Of a deeper nest it takes the outer loops if the innermost goes
 * through a pixel's channels, and the inner ones if the outermost goes through planes. Returns
 * NULL, or a test for the second.
 */
static const Expr *planar_test(const Region *region, const Mode *mode)
{
    Module *module = region->module;
    const Stmt *outermost = block_find_nest(module, mode->function->body, NULL);
    const Stmt *innermost = outermost;
    int depth = 0;

    for (const Stmt *loop = outermost;
         loop != NULL && region_keeps(region, loop->limit) && !expr_may_trap(loop->limit);
         loop = block_find_nest(module, loop->body, NULL)) {
        innermost = loop;
        depth++;
    }
    if (depth < 3 || region->settings->target != TARGET_GLSL ||
        interval_of_expr(innermost->limit).high <= MAX_CHANNELS) {
        return NULL;
    }
    return outermost->limit->kind == EXPR_CONSTANT && outermost->limit->integer <= MAX_CHANNELS
               ? expr_integer(module, TYPE_BOOL, true)
               : expr_binary(module, OP_LT, expr_cast(module, TYPE_I64, outermost->limit),
                             expr_cast(module, TYPE_I64, innermost->limit));
}

static void finish(Region *region, Mode *mode)
{
    region->module->functions->pdata[0] = mode->function;
    if (mode->refusal == NULL && nest_prove_parallel(region, mode)) {
        trace(region, "proving the nest parallel");
    }
    g_ptr_array_add(region->modes, mode);
}

/* `n_waiting` modes have been split off and are yet to be finished. */
static void unswitch(Region *region, Mode *mode, guint n_waiting)
{
    Module *module = region->module;
    Search search = { region, region->modes->len + n_waiting + 1, NULL };

    module->functions->pdata[0] = mode->function;
    while (simplify(region, mode) && walk_stmts(mode->function->body, find_test, &search)) {
        const Unsupported *unsupported = unsupported_alone(region, search.found->body);
        const Expr *test = fixed_part(region, search.found->value);

        if (unsupported != NULL) {
            mode_add_guard(region, mode, expr_not(module, test), unsupported);
            block_assume(module, mode->function->body, test, false);
            continue;
        }
        for (int holds = 1; holds >= 0; holds--) {
            Mode *side = mode_new(region, mode, holds ? test : expr_not(module, test));

            block_assume(module, side->function->body, test, holds);
            unswitch(region, side, n_waiting + (guint)holds);
        }
        return;
    }
    trace(region, "simplifying");
    const Expr *is_planar = mode->refusal == NULL ? planar_test(region, mode) : NULL;

    if (is_planar != NULL && is_planar->kind != EXPR_CONSTANT) {
        Mode *planar = mode_new(region, mode, is_planar);

        planar->is_planar = true;
        finish(region, planar);
    }
    mode->is_planar = is_planar != NULL && expr_is_integer(is_planar, true);
    finish(region, mode);
}

/* An unsupported construct in every iteration takes the loop's step with it, and what is left of
 * the loop is a guard.
 */
static void blame_guard(const Region *region)
{
    Mode *mode = (Mode *)region_best_mode(region);

    for (guint i = 0; mode->is_small && mode->refusal == NULL && i < region->modes->len; i++) {
        const Mode *other = region->modes->pdata[i];
        const Guard *guard =
            other->guards->len > 0 ? other->guards->pdata[other->guards->len - 1] : NULL;

        mode->refusal =
            guard != NULL && block_is_loop_free(other->function->body) ? guard->unsupported : NULL;
    }
}

Region *region_new(const Source *source, CXCursor function, const GArray *statements,
                   const Settings *settings)
{
    Lowered *lowered = lowered_new(source, function, statements);
    Module *module = lowered->module;
    Region *region = module_allocate(module, sizeof *region);

    *region = (Region){ .source = source,
                        .lowered = lowered,
                        .module = module,
                        .function = function,
                        .statement = g_array_index(statements, CXCursor, statements->len - 1),
                        .chain = statements->len > 1 ? g_array_copy((GArray *)statements) : NULL,
                        .row_tables = module_list(module),
                        .settings = settings,
                        .inputs = module_list(module),
                        .outputs = g_hash_table_new(NULL, NULL),
                        .lost = expr_var(module, var_new(module, "lost", TYPE_I64)),
                        .modes = module_list(module) };
    trace(region, "lowering");
    if (simplify(region, &(Mode){ 0 })) { /* each mode would meet a fault again */
        unsupported_disprove(region, lowered->function->body); /* once, for all modes */
    }
    unswitch(region, mode_new(region, NULL, expr_integer(module, TYPE_BOOL, true)), 0);
    blame_guard(region);
    return region;
}

void region_free(Region *region)
{
    g_hash_table_unref(region->outputs);
    g_clear_pointer(&region->chain, g_array_unref);
    lowered_free(region->lowered);
}

bool mode_has_nest(const Mode *mode)
{
    return mode->refusal == NULL && !mode->is_small;
}

bool mode_is_one_row(const Mode *mode)
{
    const Stmt *loop = mode->function->body->pdata[0];

    return mode->depth == 1 && loop_is_innermost(loop) &&
           (loop->limit->kind != EXPR_OP || loop->limit->op != OP_MUL);
}

const Mode *region_best_mode(const Region *region)
{
    const Mode *best = region->modes->pdata[0];

    for (guint i = 1; !mode_has_nest(best) && i < region->modes->len; i++) {
        const Mode *mode = region->modes->pdata[i];

        best = mode_has_nest(mode) || best->refusal == NULL ? mode : best;
    }
    return best;
}
