/*
 * Counts a loop that slides a window along a row, as CImg's neighbourhood macros do: its counters
 * stop at the borders, and it hands pixels on from one trip to the next.
 *
 *     before:  while true { if (n >= w) { ... break } else { c = a[n] }  b[x] = p + c; p = ...; }
 *     after:   for x in [0, w) { b[x] = a[max(x - 1, 0)] + a[min(x + 1, w - 1)] }
 *
 * Such a pixel is first replaced by its subscript. The closed forms are then guessed from a run at
 * one small width. Each guess is tested in the code itself, by an unsupported construct, so it is
 * the model that proves them, or finds the widths for which they hold.
 */
#include "translators/image/regions/region.h"

#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/simplify.h"
#include "translators/core/cfg/jumps.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/propagate.h"

#define WIDTH 20
#define MIDDLE (WIDTH / 2)
#define MAX_TRIPS (WIDTH + WIDTH / 2)
#define MAX_CHOICES 6

#define IRREGULAR "its window is wider than the image, or does not move a pixel at a time"

/* A variable that holds an element of the image. */
typedef struct {
    Var *subscript;
    Var *is_loaded; /* an i32 */
} Held;

typedef struct {
    Region *region;
    Module *module;
    Var *image;
    GHashTable *held; /* by Var */
    const Expr *width;
    Var *parameter;   /* the only one in that */
    GPtrArray *heads; /* for each trip, a table of what the variables hold at one place in it */
} Window;

static bool is_pixel(Window *window, const Expr *value, Type type)
{
    const Block *whole = module_entry(window->module)->body;

    if (value->kind == EXPR_OP && value->op == OP_SELECT) {
        return is_pixel(window, value->operands[1], type) &&
               is_pixel(window, value->operands[2], type);
    }
    const Expr *source = value->kind == EXPR_CAST ? value->operands[0] : value;

    if (source->kind == EXPR_ELEMENT && window->image == NULL && storage_of(source->var) != NULL &&
        !block_writes(whole, source->var)) {
        window->image = source->var;
    }
    return source->var != NULL &&
           (source->var == window->image || g_hash_table_contains(window->held, source->var)) &&
           (source == value || window->image == NULL || source->type == window->image->type);
}

static bool drop_other(Stmt *stmt, void *context)
{
    Window *window = context;
    Var *var = stmt_defines(stmt);

    return var != NULL && stmt->value != NULL && g_hash_table_contains(window->held, var) &&
           !is_pixel(window, stmt->value, var->type) && g_hash_table_remove(window->held, var);
}

static bool add_source(const Expr *expr, void *context)
{
    const Window *window = context;

    if (expr->kind == EXPR_VAR && !region_keeps(window->region, expr)) {
        g_hash_table_add(window->held, expr->var);
    }
    return false;
}

/* Adds what is copied into the variables that are in the table. Returns true if that is anything.
 */
static bool add_sources(Stmt *stmt, void *context)
{
    const Window *window = context;
    guint count = g_hash_table_size(window->held);
    const Expr *value = stmt->value;

    if (value != NULL && stmt_defines(stmt) != NULL &&
        g_hash_table_contains(window->held, stmt_defines(stmt))) {
        for (int i = value->op == OP_SELECT && value->kind == EXPR_OP;
             i < MAX(value->n_operands, 1); i++) {
            const Expr *source =
                value->n_operands > 0 && value->kind != EXPR_ELEMENT ? value->operands[i] : value;

            add_source(source->kind == EXPR_CAST ? source->operands[0] : source, context);
        }
    }
    return g_hash_table_size(window->held) > count;
}

static void find_held(Window *window, const Block *code, const Stmt *loop)
{
    g_autoptr(GPtrArray) used = block_free_vars(loop->body);

    for (guint i = 0; i < used->len; i++) {
        Var *var = used->pdata[i];

        if (var->rank == 0 && block_writes(loop->body, var) && block_reads_first(loop->body, var)) {
            g_hash_table_add(window->held, var);
        }
    }
    while (walk_stmts(code, add_sources, window)) {
    }
    for (int pass = 0; pass < 2;
         pass++) { /* the first finds the image, whose type the second needs */
        while (walk_stmts(code, drop_other, window)) {
        }
    }
    if (window->image == NULL) {
        g_hash_table_remove_all(window->held);
    }
}

static const Expr *shadow_of(const Window *window, const Expr *value, bool is_subscript)
{
    Module *module = window->module;

    if (value->kind == EXPR_OP) {
        return expr_op(module, OP_SELECT, value->operands[0],
                       shadow_of(window, value->operands[1], is_subscript),
                       shadow_of(window, value->operands[2], is_subscript));
    }
    value = value->kind == EXPR_CAST ? value->operands[0] : value;
    const Held *held = g_hash_table_lookup(window->held, value->var);

    return held != NULL   ? expr_var(module, is_subscript ? held->subscript : held->is_loaded)
           : is_subscript ? value->operands[0]
                          : expr_integer(module, TYPE_I32, 1);
}

static void add_test(const Window *window, Block *block, const Expr *fails)
{
    Lowered *lowered = window->region->lowered;

    lowered_add_unsupported(lowered, block_if(window->module, block, fails)->body, lowered->place,
                            IRREGULAR);
}

typedef struct {
    const Window *window;
    Block *before;
} Reload;

static const Expr *reload(Module *module, const Expr *expr, void *context)
{
    const Reload *own = context;
    const Held *held =
        expr->kind == EXPR_VAR ? g_hash_table_lookup(own->window->held, expr->var) : NULL;

    if (held == NULL) {
        return expr;
    }
    add_test(own->window, own->before,
             expr_binary(module, OP_EQ, expr_var(module, held->is_loaded),
                         expr_integer(module, TYPE_I32, 0)));
    return block_let(
        module, own->before, expr->var->name,
        expr_cast(module, expr->type,
                  expr_element(module, own->window->image, expr_var(module, held->subscript))));
}

/* The old assignments stay, for whatever reads the variables after the loop. */
static void hold_subscripts(const Window *window, Block *block)
{
    Module *module = window->module;

    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];
        const Held *held = g_hash_table_lookup(window->held, stmt_defines(stmt));
        Reload own = { window, module_list(module) };

        hold_subscripts(window, stmt->body);
        hold_subscripts(window, stmt->otherwise);
        if (held != NULL && stmt->value != NULL) {
            block_assign(module, own.before, expr_var(module, held->subscript),
                         rewrite_expr(module, shadow_of(window, stmt->value, true), reload, &own));
            block_assign(module, own.before, expr_var(module, held->is_loaded),
                         rewrite_expr(module, shadow_of(window, stmt->value, false), reload, &own));
        } else if (held == NULL) {
            stmt->value = rewrite_expr(module, stmt->value, reload, &own);
            stmt->limit = rewrite_expr(module, stmt->limit, reload, &own);
            stmt->target = stmt->target != NULL && stmt->target->kind == EXPR_ELEMENT
                               ? rewrite_expr(module, stmt->target, reload, &own)
                               : stmt->target;
        }
        g_ptr_array_add(own.before, stmt);
        block_replace(block, i, own.before);
    }
}

static bool add_shadows(const Expr *expr, void *context)
{
    const Reload *own = context;
    Module *module = own->window->module;

    if (expr->var != NULL && g_hash_table_lookup(own->window->held, expr->var) == expr->var) {
        Held *held = module_allocate(module, sizeof *held);

        *held = (Held){
            block_let(module, own->before, "at", expr_i64(module, 0))->var,
            block_let(module, own->before, "loaded", expr_integer(module, TYPE_I32, 0))->var
        };
        g_hash_table_insert(own->window->held, expr->var, held);
    }
    return false;
}

static bool note_parameter(const Expr *expr, void *context)
{
    Window *window = context;
    bool is_second =
        expr->var != NULL && window->parameter != NULL && window->parameter != expr->var;

    window->parameter = expr->var != NULL ? expr->var : window->parameter;
    return is_second;
}

static bool find_width(const Expr *expr, void *context)
{
    Window *window = context;

    if (expr->kind != EXPR_OP || (expr->op != OP_LT && expr->op != OP_GE) ||
        expr->operands[0]->type != TYPE_I32 || expr->operands[0]->kind != EXPR_VAR ||
        !region_keeps(window->region, expr->operands[1])) {
        return false;
    }
    window->width = expr->operands[1];
    return true;
}

/* Subscripts keep the real width. */
static const Expr *at_small_width(Module *module, const Expr *expr, void *context)
{
    Var *parameter = ((const Window *)context)->parameter;

    return expr->kind == EXPR_OP && op_info(expr->op)->sort == SORT_COMPARISON
               ? expr_replace(module, expr, expr_var(module, parameter),
                              expr_integer(module, parameter->type, WIDTH))
               : expr;
}

/* Runs `code` on the last table of `from`, and adds one to `to` if it surely comes to its end. */
static bool run(Window *window, const Block *code, const GPtrArray *from, GPtrArray *to)
{
    Module *module = window->module;
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    Block *copy = module_list(module);
    GHashTableIter each;
    void *var = NULL;
    void *value = NULL;

    if (from != NULL) {
        g_hash_table_iter_init(&each, from->pdata[from->len - 1]);
        while (g_hash_table_iter_next(&each, &var, &value)) {
            g_hash_table_insert(values, var, value);
        }
    }
    for (guint i = 0; i < code->len; i++) {
        Stmt *stmt = block_add_copy(module, copy, code->pdata[i]);

        if (stmt->kind == STMT_DECLARE &&
            !stmt_undeclare(module, stmt)) { /* so that it outlives the block */
            g_ptr_array_remove(copy, stmt);
        }
    }
    rewrite_exprs(module, copy, at_small_width, window);
    symbolic_run(module, module_entry(module), copy, values);
    if (!block_may_leave(copy)) {
        g_ptr_array_add(to, g_steal_pointer(&values));
    }
    return !block_may_leave(copy);
}

static const Expr *head_of(const Window *window, guint trip, const Var *var)
{
    const Expr *value = g_hash_table_lookup(window->heads->pdata[trip], var);

    return value != NULL && value->type == var->type ? value : NULL;
}

/* Returns whether the variable moves by a constant between the middle and that trip. */
static bool offset_at(const Window *window, guint trip, const Var *var, int64_t *offset)
{
    const Expr *gap = head_of(window, trip, var) != NULL && head_of(window, MIDDLE, var) != NULL
                          ? expr_difference(window->module, head_of(window, trip, var),
                                            head_of(window, MIDDLE, var))
                          : NULL;

    *offset = gap != NULL ? gap->integer : 0;
    return gap != NULL && gap->kind == EXPR_CONSTANT;
}

static const Expr *from_width(const Window *window, int64_t at_small)
{
    Module *module = window->module;
    const Expr *small = expr_simplified(
        module, expr_replace(module, window->width, expr_var(module, window->parameter),
                             expr_integer(module, window->parameter->type, WIDTH)));

    return expr_binary(module, OP_ADD, window->width,
                       expr_integer(module, TYPE_I32, at_small - small->integer));
}

/* Returns NULL, or what the variable is guessed to hold there in that trip. */
static const Expr *guess(const Window *window, const Var *var, const Expr *trip)
{
    Module *module = window->module;
    guint last = window->heads->len - 1;
    int64_t step = 0;
    int64_t ends[2] = { 0, 0 };
    guint first = !offset_at(window, 0, var, &ends[0]);

    if (var->rank > 0 || type_is_real(var->type) || type_size(var->type) < 4 ||
        !offset_at(window, MIDDLE + 1, var, &step) || !offset_at(window, first, var, &ends[0]) ||
        !offset_at(window, last, var, &ends[1])) {
        return NULL;
    }
    if (step == 0) {
        return expr_op(module, OP_SELECT,
                       expr_binary(module, OP_GT, trip, expr_integer(module, TYPE_I32, 0)),
                       head_of(window, MIDDLE, var), head_of(window, first, var));
    }
    if (MIDDLE + ends[0] / step > first) {
        trip = expr_binary(module, OP_MAX, trip,
                           expr_integer(module, TYPE_I32, MIDDLE + ends[0] / step));
    }
    if (MIDDLE + ends[1] / step < last) {
        trip = expr_binary(module, OP_MIN, trip, from_width(window, MIDDLE + ends[1] / step));
    }
    return expr_gathered(
        module,
        expr_binary(module, OP_ADD, head_of(window, MIDDLE, var),
                    expr_binary(module, OP_MUL,
                                expr_cast(module, var->type,
                                          expr_binary(module, OP_SUB, trip,
                                                      expr_integer(module, TYPE_I32, MIDDLE))),
                                expr_integer(module, var->type, step))));
}

static gboolean has_subscript(void *var G_GNUC_UNUSED, void *held, void *subscript)
{
    return ((const Held *)held)->subscript == subscript;
}

/* Gives the variables their guesses for that trip; or, with `tests`, tests that they have those. */
static void add_guesses(const Window *window, const GPtrArray *carried, const Expr *trip,
                        bool tests, Block *block)
{
    Module *module = window->module;

    for (guint i = 0; i < carried->len; i++) {
        const Expr *var = expr_var(module, carried->pdata[i]);
        const Expr *value = guess(window, var->var, trip);
        const Held *held = g_hash_table_find(window->held, has_subscript, var->var);
        const Expr *differs = expr_binary(module, OP_NE, expr_binary(module, OP_SUB, var, value),
                                          expr_integer(module, var->type, 0));

        if (!tests) {
            block_assign(module, block, var, value);
        } else {
            add_test(window, block,
                     held != NULL ? expr_binary(module, OP_AND,
                                                expr_cast(module, TYPE_BOOL,
                                                          expr_var(module, held->is_loaded)),
                                                differs)
                                  : differs);
        }
    }
}

static void forbid_breaks(const Window *window, Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        Block *instead = module_list(window->module);

        if (stmt->kind == STMT_BREAK) {
            add_test(window, instead, expr_integer(window->module, TYPE_BOOL, true));
            block->pdata[i] = instead->pdata[0];
        } else if (stmt->kind == STMT_IF) {
            forbid_breaks(window, stmt->body);
            forbid_breaks(window, stmt->otherwise);
        }
    }
}

static bool is_assigned_in(const Expr *expr, void *block)
{
    return expr->var != NULL && block_writes(block, expr->var);
}

/* Returns the variables that `part` assigns and that have a guess, which the loop cannot change. */
static GPtrArray *list_guessed(const Window *window, const Block *part, const Stmt *loop)
{
    g_autoptr(GPtrArray) used = block_free_vars(part);
    GPtrArray *guessed = module_list(window->module);

    for (guint i = 0; i < used->len; i++) {
        const Expr *first =
            block_writes(part, used->pdata[i])
                ? guess(window, used->pdata[i], expr_integer(window->module, TYPE_I32, 0))
                : NULL;

        if (first != NULL && !walk_expr(first, is_assigned_in, loop->body)) {
            g_ptr_array_add(guessed, used->pdata[i]);
        }
    }
    return guessed;
}

/* Returns the tests that end the loop, with all before them, and leaves the rest in `rest`. */
static Block *take_tests(Module *module, const Block *body, Block *rest)
{
    Block *tests = module_list(module);

    g_ptr_array_extend(tests, (Block *)body, NULL, NULL);
    while (tests->len > 0 && !block_may_leave(block_of(module, tests->pdata[tests->len - 1]))) {
        g_ptr_array_insert(rest, 0, g_ptr_array_steal_index(tests, tests->len - 1));
    }
    return tests;
}

/*
 * `code` ends with the loop. Returns whether it has put a counted one in its place. The variables
 * get closed forms as a trip begins, and plainer ones once it has passed its tests.
 */
static bool count(Window *window, Block *code)
{
    Module *module = window->module;
    const Stmt *loop = g_ptr_array_steal_index(code, code->len - 1);
    g_autoptr(GPtrArray) later = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    Window passed = *window;
    Block *rest = module_list(module);
    Block *tests = take_tests(module, loop->body, rest);
    bool goes_on = run(window, code, NULL, window->heads);

    passed.heads = later;
    while (goes_on && later->len < MAX_TRIPS) {
        goes_on =
            run(window, tests, window->heads, later) && run(window, rest, later, window->heads);
    }
    if (goes_on || later->len < MIDDLE + 2) {
        return false;
    }
    const GPtrArray *carried = list_guessed(window, loop->body, loop);
    const GPtrArray *tested = list_guessed(&passed, tests, loop);
    const Expr *trips = from_width(window, later->len);
    const Expr *one = expr_integer(module, TYPE_I32, 1);
    Block *last = module_list(module);

    block_add_fresh_copy(module, last, tests);
    add_test(window, last, expr_integer(module, TYPE_BOOL, true));
    block_remove_jumps(module, last, STMT_BREAK);
    forbid_breaks(window, tests);

    add_test(window, code, expr_binary(module, OP_LT, trips, one));
    add_guesses(window, carried, expr_integer(module, TYPE_I32, 0), true, code);
    const Stmt *counted = block_count(module, code, "k", expr_integer(module, TYPE_I32, 0), trips);
    const Expr *trip = expr_var(module, counted->var);

    add_guesses(window, carried, trip, false, counted->body);
    g_ptr_array_extend(counted->body, tests, NULL, NULL);
    add_guesses(&passed, tested, trip, true, counted->body);
    add_guesses(&passed, tested, trip, false, counted->body);
    g_ptr_array_extend(counted->body, rest, NULL, NULL);
    add_guesses(window, carried, expr_binary(module, OP_ADD, trip, one), true, counted->body);
    add_guesses(window, carried, trips, false, code);
    g_ptr_array_extend(code, last, NULL, NULL);
    return true;
}

static bool is_while(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->kind == STMT_WHILE;
}

/* Tries the loop at `index`, with all that stands before it. */
static bool try_loop(Region *region, Block *block, guint index)
{
    Module *module = region->module;
    g_autoptr(GHashTable) held = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) heads = g_ptr_array_new_with_free_func((GDestroyNotify)g_hash_table_unref);
    Window window = { .region = region, .module = module, .held = held, .heads = heads };
    const Stmt *loop = block->pdata[index];
    Block *code = module_list(module);
    Block *all = module_list(module);

    if (!expr_is_integer(loop->value, true) || !stmt_stores_images(module, loop) ||
        block_leaves_by(loop->body, STMT_CONTINUE) ||
        !walk_exprs(loop->body, find_width, &window) ||
        walk_expr(window.width, note_parameter, &window) || window.parameter == NULL ||
        !type_is_integer(window.parameter->type)) {
        return false;
    }
    for (guint i = 0; i <= index; i++) {
        block_add_copy(module, code, block->pdata[i]);
    }
    if (!walk_stmts(loop->body, is_while, NULL)) {
        find_held(&window, code, loop);
        walk_exprs(code, add_shadows, &(Reload){ &window, all });
        hold_subscripts(&window, code);
    }
    g_ptr_array_extend(all, code, NULL, NULL);
    if (!count(&window, all)) {
        return false;
    }
    g_ptr_array_remove_range(block, 0, index);
    block_replace(block, 0, all);
    return true;
}

/* What both sides of a choice share cancels only once the rest of the sum has gone into each. */
static const Expr *with_sum_inside(Module *module, const Expr *sum, int allowance)
{
    Linear terms = linear_of(module, sum);

    for (int i = 0; allowance > 0 && i < terms.count; i++) {
        const Expr *choice = terms.terms[i].atom;
        const Expr *sides[2];

        if (choice->kind == EXPR_OP && choice->op == OP_SELECT) {
            for (int side = 0; side < 2; side++) {
                terms.terms[i].atom = choice->operands[1 + side];
                sides[side] =
                    with_sum_inside(module, linear_to_expr(module, &terms), allowance - 1);
            }
            return expr_op(module, OP_SELECT, choice->operands[0], sides[0], sides[1]);
        }
    }
    return linear_to_expr(module, &terms);
}

static const Expr *distribute(Module *module, const Expr *expr, void *unused G_GNUC_UNUSED)
{
    const Expr *sum = expr->kind == EXPR_OP && expr->op == OP_NE ? expr->operands[0] : NULL;
    const Expr *inside = sum != NULL && sum->type == TYPE_I64 && sum->op != OP_SELECT
                             ? with_sum_inside(module, sum, MAX_CHOICES)
                             : NULL;

    return inside != NULL && inside->op == OP_SELECT
               ? expr_op(module, OP_NE, inside, expr->operands[1], NULL)
               : expr;
}

/* Outer loops come first, since their counters are part of the inner ones' subscripts. */
static bool count_in(Region *region, Block *block)
{
    bool has_changed = false;

    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];
        const Unsupported *tested =
            stmt->kind == STMT_IF ? unsupported_alone(region, stmt->body) : NULL;
        const Expr *test = tested != NULL && g_str_equal(tested->reason, IRREGULAR)
                               ? rewrite_expr(region->module, stmt->value, distribute, NULL)
                               : stmt->value;

        if (stmt->kind == STMT_WHILE && try_loop(region, block, i)) {
            return true;
        }
        has_changed |= test != stmt->value;
        stmt->value = test;
        has_changed |= stmt->kind != STMT_WHILE && count_in(region, stmt->body);
        has_changed |= count_in(region, stmt->otherwise);
    }
    return has_changed;
}

bool windows_count(Region *region)
{
    return count_in(region, module_entry(region->module)->body);
}
