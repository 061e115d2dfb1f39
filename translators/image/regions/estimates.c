/*
 * Has the host bound values by interval arithmetic as a nest starts. Unlike the model and
 * bounds.h, this follows real numbers, and variables that are assigned more than once. So it tells
 * how much of an image a warp reads.
 */
#include "translators/image/regions/region.h"

#include "translators/core/analysis/intervals.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

#include <math.h>

#define MAX_ESTIMATES 20000

/* Offsets beyond this are not exact in a double. */
#define LARGEST 0x1p52

typedef struct {
    const Estimate *estimate;
    bool is_from_real;
    bool is_from_data;
} Value;

/* What is known of an expression, from an assignment or from a test. Later entries come first. */
typedef struct Entry {
    const Expr *expr;
    Value value;
    bool is_assignment;
    const Expr *definition; /* NULL, or what was assigned */
    const struct Entry *earlier;
} Entry;

typedef struct {
    const Entry *entries;
    const Estimate *reached; /* is empty if this place is not; or NULL */
    bool is_estimable; /* some test on the way is of what is made from reals, and from no data */
} Place;

typedef struct {
    Region *region;
    const Var *array;
    bool wants_stores;
    Value found;
    int count;
} Walk;

static Value evaluate(Walk *walk, Place place, const Expr *expr);

static const Estimate *estimate_new(Walk *walk, Estimate estimate)
{
    Estimate *made = module_allocate(walk->region->module, sizeof *made);

    walk->count++;
    *made = estimate;
    return made;
}

static Value between(Walk *walk, double low, double high, bool may_be_nan)
{
    Module *module = walk->region->module;

    return (Value){ .estimate = estimate_new(
                        walk, (Estimate){ .ends = { expr_real(module, TYPE_F64, low),
                                                    expr_real(module, TYPE_F64, high) },
                                          .may_be_nan = may_be_nan }) };
}

static Value apply(Walk *walk, BeIntervalOp op, Value a, Value b)
{
    return (
        Value){ estimate_new(walk, (Estimate){ .op = op, .operands = { a.estimate, b.estimate } }),
                a.is_from_real || b.is_from_real, a.is_from_data || b.is_from_data };
}

static Value join(Walk *walk, Value a, Value b)
{
    return a.estimate == NULL                               ? b
           : b.estimate == NULL || a.estimate == b.estimate ? a
                                                            : apply(walk, BE_INTERVAL_JOIN, a, b);
}

static Value any_within(Walk *walk, Interval values)
{
    return between(walk, fmax((double)values.low, -LARGEST), fmin((double)values.high, LARGEST),
                   false);
}

static Value anything(Walk *walk, const Expr *expr)
{
    Value value = type_is_real(expr->type) ? between(walk, -INFINITY, INFINITY, true)
                                           : any_within(walk, interval_of_expr(expr));

    value.is_from_data = true;
    return value;
}

/* A real's error covers a device's functions, and a multiplication that is fused. */
static Value as_type(Walk *walk, Value exact, Type type)
{
    double error = type == TYPE_F32 ? 0x1p-20 : 0x1p-48;

    return type_is_real(type)
               ? apply(walk, BE_INTERVAL_WIDEN, exact, between(walk, error, error, false))
               : apply(walk, BE_INTERVAL_WRAP, exact, any_within(walk, interval_of_type(type)));
}

static const Entry *look_up(const Entry *entry, const Expr *expr)
{
    for (; entry != NULL && !expr_equal(entry->expr, expr); entry = entry->earlier) {
        if (entry->is_assignment && expr_uses(expr, entry->expr->var)) {
            return NULL;
        }
    }
    return entry;
}

static Place knowing(const Walk *walk, Place place, Entry entry)
{
    Entry *added = module_allocate(walk->region->module, sizeof *added);

    *added = entry;
    added->earlier = place.entries;
    place.entries = added;
    return place;
}

/* Returns what a variable was assigned, if that still has the same value. */
static const Expr *definition_of(const Entry *entries, const Expr *var)
{
    const Entry *own = entries;

    while (own != NULL && !(own->is_assignment && expr_equal(own->expr, var))) {
        own = own->earlier;
    }
    for (const Entry *later = entries; own != NULL && own->definition != NULL;
         later = later->earlier) {
        if (later->is_assignment && expr_uses(own->definition, later->expr->var)) {
            return NULL;
        }
        if (later == own) {
            return own->definition;
        }
    }
    return NULL;
}

static const Expr *unwidened(const Expr *expr)
{
    const Expr *inner = expr->kind == EXPR_CAST ? expr->operands[0] : NULL;

    return inner != NULL && type_is_real(inner->type) == type_is_real(expr->type) &&
                   type_size(inner->type) < type_size(expr->type) &&
                   (type_is_signed(expr->type) || !type_is_signed(inner->type) ||
                    type_is_real(inner->type))
               ? unwidened(inner)
               : expr;
}

static bool is_element(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_ELEMENT;
}

static Place narrowed(Walk *walk, Place place, const Expr *expr, BeIntervalOp op, Value limit)
{
    Value value = apply(walk, op, evaluate(walk, place, expr), limit);

    place.is_estimable |= value.is_from_real && !value.is_from_data;
    place.reached = place.reached == NULL ? value.estimate
                                          : apply(walk, BE_INTERVAL_PROVIDED, value,
                                                  (Value){ .estimate = place.reached })
                                                .estimate;
    const Expr *names[] = { unwidened(expr), definition_of(place.entries, unwidened(expr)) };

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (names[i] != NULL && !walk_expr(names[i], is_element, NULL)) {
            place = knowing(walk, place, (Entry){ .expr = names[i], .value = value });
        }
    }
    return place;
}

/* Where the fraction `v - n` is above 0, the whole part `n` is below `v`. */
static Place with_fraction(Walk *walk, Place place, const Expr *fraction)
{
    const Expr *own = definition_of(place.entries, unwidened(fraction));
    const Expr *whole =
        own != NULL && own->kind == EXPR_OP && own->op == OP_SUB ? own->operands[1] : NULL;

    whole = whole != NULL && whole->kind == EXPR_VAR ? definition_of(place.entries, whole) : whole;
    if (whole == NULL || whole->kind != EXPR_CAST || !type_is_integer(whole->operands[0]->type)) {
        return place;
    }
    Value value = evaluate(walk, place, own->operands[0]);

    return narrowed(walk, place, whole->operands[0], BE_INTERVAL_AT_MOST,
                    apply(walk, BE_INTERVAL_SUB, apply(walk, BE_INTERVAL_CEIL, value, value),
                          between(walk, 1, 1, false)));
}

static Place after_comparison(Walk *walk, Place place, const Expr *test, bool holds)
{
    Op op = holds ? test->op : op_opposite(test->op);
    bool is_real = type_is_real(test->operands[0]->type);
    int side = op == OP_GT || op == OP_GE;
    const Expr *lesser = test->operands[side];
    const Expr *greater = test->operands[1 - side];
    bool is_strict = op == OP_LT || op == OP_GT;
    Value gap = between(walk, is_strict && !is_real, is_strict && !is_real, false);
    Value most = apply(walk, BE_INTERVAL_SUB, evaluate(walk, place, greater), gap);
    Value least = apply(walk, BE_INTERVAL_ADD, evaluate(walk, place, lesser), gap);

    if (is_real && !holds) { /* which it also does not if either side is NaN */
        Place one = narrowed(walk, place, lesser, BE_INTERVAL_NOT_ABOVE, most);

        return narrowed(walk, one, greater, BE_INTERVAL_NOT_BELOW, least);
    }
    place = narrowed(walk, narrowed(walk, place, lesser, BE_INTERVAL_AT_MOST, most), greater,
                     BE_INTERVAL_AT_LEAST, least);
    return is_real && is_strict && lesser->kind == EXPR_CONSTANT && lesser->real == 0
               ? with_fraction(walk, place, greater)
               : place;
}

static Place after_test(Walk *walk, Place place, const Expr *test, bool holds)
{
    Op op = test->kind == EXPR_OP && walk->count < MAX_ESTIMATES ? test->op : N_OPS;

    if (op == OP_NOT) {
        return after_test(walk, place, test->operands[0], !holds);
    }
    if (op == (holds ? OP_AND : OP_OR)) {
        return after_test(walk, after_test(walk, place, test->operands[0], holds),
                          test->operands[1], holds);
    }
    if (op == OP_AND || op == OP_OR) {
        Place first = after_test(walk, place, test->operands[0], holds);
        Place second = after_test(walk, place, test->operands[1], holds);

        place.is_estimable = first.is_estimable || second.is_estimable;
        place.reached = first.reached == NULL || second.reached == NULL
                            ? place.reached
                            : join(walk, (Value){ .estimate = first.reached },
                                   (Value){ .estimate = second.reached })
                                  .estimate;
        return place;
    }
    return op >= OP_LT && op <= OP_GE ? after_comparison(walk, place, test, holds) : place;
}

static Value where_reached(Walk *walk, Place place, Value value)
{
    return place.reached != NULL
               ? apply(walk, BE_INTERVAL_PROVIDED, value, (Value){ .estimate = place.reached })
               : value;
}

static Value evaluate_choice(Walk *walk, Place place, const Expr *choice)
{
    Value both = { .estimate = NULL };

    place.reached = NULL;
    for (int side = 1; side <= 2; side++) {
        Place there = after_test(walk, place, choice->operands[0], side == 1);

        both = join(walk, both,
                    where_reached(walk, there, evaluate(walk, there, choice->operands[side])));
    }
    return both;
}

static Value evaluate_operator(Walk *walk, Place place, const Expr *expr)
{
    static const struct {
        Op op;
        BeIntervalOp rule;
        bool is_exact;
    } rules[] = {
        { OP_ADD, BE_INTERVAL_ADD, false },    { OP_SUB, BE_INTERVAL_SUB, false },
        { OP_MUL, BE_INTERVAL_MUL, false },    { OP_DIV, BE_INTERVAL_DIV, false },
        { OP_SQRT, BE_INTERVAL_SQRT, false },  { OP_EXP, BE_INTERVAL_EXP, false },
        { OP_MIN, BE_INTERVAL_MIN, true },     { OP_MAX, BE_INTERVAL_MAX, true },
        { OP_FMIN, BE_INTERVAL_MIN, true },    { OP_FMAX, BE_INTERVAL_MAX, true },
        { OP_FABS, BE_INTERVAL_ABS, true },    { OP_FLOOR, BE_INTERVAL_FLOOR, true },
        { OP_CEIL, BE_INTERVAL_CEIL, true },   { OP_RINT, BE_INTERVAL_ROUND, true },
        { OP_ROUND, BE_INTERVAL_ROUND, true }, { OP_TRUNC, BE_INTERVAL_TRUNC, true },
    };
    Value a = evaluate(walk, place, expr->operands[0]);
    Value b = expr->n_operands > 1 ? evaluate(walk, place, expr->operands[1]) : a;

    for (size_t i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (rules[i].op == expr->op) {
            Value exact = apply(walk, rules[i].rule, a, b);

            exact = expr->op == OP_DIV && !type_is_real(expr->type)
                        ? apply(walk, BE_INTERVAL_TRUNC, exact, exact)
                        : exact;
            return rules[i].is_exact ? exact : as_type(walk, exact, expr->type);
        }
    }
    if (expr->op == OP_NEG) {
        return as_type(walk, apply(walk, BE_INTERVAL_SUB, between(walk, 0, 0, false), a),
                       expr->type);
    }
    Value any = expr->op == OP_SIN || expr->op == OP_COS
                    ? as_type(walk, between(walk, -1, 1, true), expr->type)
                    : anything(walk, expr);

    any.is_from_real = a.is_from_real || b.is_from_real;
    any.is_from_data = a.is_from_data || b.is_from_data;
    return any;
}

static Value evaluate_cast(Walk *walk, Place place, const Expr *cast)
{
    Value value = evaluate(walk, place, cast->operands[0]);

    if (type_is_real(cast->operands[0]->type) && !type_is_real(cast->type)) {
        value = apply(walk, BE_INTERVAL_TRUNC, value, value);
        value.is_from_real = true;
    }
    return unwidened(cast) != cast ? value : as_type(walk, value, cast->type);
}

static Value evaluate(Walk *walk, Place place, const Expr *expr)
{
    Module *module = walk->region->module;

    if (walk->count >= MAX_ESTIMATES || expr->type == TYPE_BOOL) {
        return anything(walk, expr);
    }
    if (region_keeps(walk->region, expr) && !expr_may_trap(expr)) {
        const Expr *real = expr_cast(module, TYPE_F64, expr);

        return (Value){ .estimate = estimate_new(walk, (Estimate){ .ends = { real, real } }) };
    }
    const Entry *known = look_up(place.entries, expr);

    if (known != NULL) {
        return known->value;
    }
    return expr->kind == EXPR_CAST                          ? evaluate_cast(walk, place, expr)
           : expr->kind != EXPR_OP || expr->n_operands == 0 ? anything(walk, expr)
           : expr->op == OP_SELECT                          ? evaluate_choice(walk, place, expr)
                                                            : evaluate_operator(walk, place, expr);
}

static void note_subscripts(Walk *walk, Place place, const Expr *expr)
{
    if (expr == NULL || walk->wants_stores || !expr_uses(expr, walk->array)) {
        return;
    }
    bool is_guarded =
        expr->kind == EXPR_OP && (expr->op == OP_SELECT || expr->op == OP_AND || expr->op == OP_OR);

    if (expr->var == walk->array) {
        walk->found = join(walk, walk->found,
                           where_reached(walk, place, evaluate(walk, place, expr->operands[0])));
    }
    for (int i = 0; i < expr->n_operands; i++) {
        note_subscripts(walk,
                        is_guarded && i > 0 ? after_test(walk, place, expr->operands[0],
                                                         i == 1 && expr->op != OP_OR)
                                            : place,
                        expr->operands[i]);
    }
}

static Place assigned(Walk *walk, Place place, Var *var, Value value, const Expr *definition)
{
    return knowing(walk, place,
                   (Entry){ expr_var(walk->region->module, var), value, true, definition, NULL });
}

/* Gives each scalar that `stmt` assigns what it has on either side; or, without those, any value.
 */
static Place after_assignments(Walk *walk, Place place, const Stmt *stmt, const Place *sides)
{
    Module *module = walk->region->module;
    const Block *whole = block_of(module, stmt);
    g_autoptr(GPtrArray) used = block_free_vars(whole);

    for (guint i = 0; i < used->len; i++) {
        Var *var = used->pdata[i];
        const Expr *own = var->rank == 0 && block_writes(whole, var) ? expr_var(module, var) : NULL;

        if (own != NULL) {
            place = assigned(walk, place, var,
                             sides != NULL ? join(walk, evaluate(walk, sides[0], own),
                                                  evaluate(walk, sides[1], own))
                                           : anything(walk, own),
                             NULL);
        }
    }
    return place;
}

static Place follow_block(Walk *walk, Place place, const Block *block);

static Place follow_loop(Walk *walk, Place place, const Stmt *loop)
{
    place = after_assignments(walk, place, loop, NULL);
    Place inside = place;

    note_subscripts(walk, place, loop->value);
    note_subscripts(walk, place, loop->limit);
    if (loop->kind == STMT_FOR) {
        const Expr *counter = expr_var(walk->region->module, loop->var);
        Value last = apply(walk, BE_INTERVAL_SUB, evaluate(walk, place, loop->limit),
                           between(walk, 1, 1, false));
        Value any = anything(walk, counter);

        any.is_from_data = false;
        inside = assigned(
            walk, place, loop->var,
            loop->relation == OP_LT && expr_is_integer(loop->step, 1)
                ? apply(walk, BE_INTERVAL_AT_MOST,
                        apply(walk, BE_INTERVAL_AT_LEAST, any, evaluate(walk, place, loop->value)),
                        last)
                : any,
            NULL);
    }
    follow_block(walk, inside, loop->body);
    return place;
}

static Place follow_branch(Walk *walk, Place place, const Stmt *branch)
{
    const Stmt *last = branch->body->len > 0 ? branch->body->pdata[branch->body->len - 1] : NULL;
    Place sides[] = {
        follow_block(walk, after_test(walk, place, branch->value, true), branch->body),
        follow_block(walk, after_test(walk, place, branch->value, false), branch->otherwise)
    };

    note_subscripts(walk, place, branch->value);
    return last != NULL && (last->kind == STMT_BREAK || last->kind == STMT_CONTINUE)
               ? sides[1]
               : after_assignments(walk, place, branch, sides);
}

static Place follow_block(Walk *walk, Place place, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        Var *var = stmt->kind == STMT_DECLARE ? stmt->var
                   : stmt->target != NULL     ? stmt->target->var
                                              : NULL;

        if (var == NULL) {
            place = stmt->kind == STMT_IF ? follow_branch(walk, place, stmt)
                                          : follow_loop(walk, place, stmt);
            continue;
        }
        note_subscripts(walk, place, stmt->target);
        note_subscripts(walk, place, stmt->value);
        if (var->rank == 0) {
            place = assigned(walk, place, var,
                             stmt->value != NULL ? evaluate(walk, place, stmt->value)
                                                 : between(walk, INFINITY, -INFINITY, false),
                             stmt->value);
        } else if (var == walk->array && walk->wants_stores) {
            Value here = where_reached(walk, place, between(walk, 0, 0, false));

            here.is_from_data = !place.is_estimable || place.reached == NULL;
            walk->found = join(walk, walk->found, here);
        }
    }
    return place;
}

static const Estimated *add_parameters(Region *region, Mode *mode, const Estimate *estimate)
{
    Module *module = region->module;
    Estimated *ends = module_allocate(module, sizeof *ends);

    *ends = (Estimated){ estimate, var_new(module, "low", TYPE_I64),
                         var_new(module, "high", TYPE_I64) };
    g_ptr_array_add(mode->estimated, ends);
    g_ptr_array_add(region->lowered->function->params, ends->low);
    g_ptr_array_add(region->lowered->function->params, ends->high);
    return ends;
}

static bool is_made_from_real(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->kind == EXPR_CAST && type_is_real(expr->operands[0]->type) &&
           !type_is_real(expr->type);
}

const Estimated *estimate_subscripts(Region *region, Mode *mode, const Var *array,
                                     bool only_from_reals)
{
    Walk walk = { .region = region, .array = array };

    if (!only_from_reals || walk_exprs(mode->function->body, is_made_from_real, NULL)) {
        follow_block(&walk, (Place){ .entries = NULL }, mode->function->body);
    }
    return walk.found.estimate != NULL && (walk.found.is_from_real || !only_from_reals)
               ? add_parameters(region, mode, walk.found.estimate)
               : NULL;
}

const Estimated *estimate_stores(Region *region, Mode *mode, const Var *array)
{
    Walk walk = { .region = region, .array = array, .wants_stores = true };

    follow_block(&walk, (Place){ .entries = NULL }, mode->function->body);
    return walk.found.estimate != NULL && !walk.found.is_from_data
               ? add_parameters(region, mode, walk.found.estimate)
               : NULL;
}
