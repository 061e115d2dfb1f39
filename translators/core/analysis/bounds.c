/* Bounds a sum term by term, and again by each known inequality that cancels one of its terms. */
#include "translators/core/analysis/bounds.h"

#include "translators/core/analysis/intervals.h"
#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/simplify.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

/* Each inequality that applies doubles the work. */
#define MAX_INEQUALITIES 6

/* It has one of the first three. */
struct Knowledge {
    const Expr *surplus; /* is not negative */
    const Expr *holds;   /* and is fixed */
    const Stmt *loop;
    const Knowledge *outer;
};

static const Ends64 unbounded = { NULL, NULL };

static bool varies(const Expr *expr, void *nest)
{
    return expr->var != NULL && (expr->var->rank > 0 || block_declares(nest, expr->var));
}

bool bounder_is_fixed(const Bounder *bounder, const Expr *expr)
{
    return expr_is_plain(expr) && !expr_may_trap(expr) &&
           !walk_expr(expr, varies, (Block *)bounder->nest);
}

static const Expr *apply(const Bounder *bounder, Op op, const Expr *a, const Expr *b)
{
    return expr_equal(a, b) && (op == OP_MIN || op == OP_MAX)
               ? a
               : simplify_node(bounder->module, expr_binary(bounder->module, op, a, b), NULL);
}

static const Expr *number(const Bounder *bounder, int64_t value)
{
    return expr_i64(bounder->module, value);
}

const Expr *bounder_widen(Bounder *bounder, const Expr *expr)
{
    Op op = expr->kind == EXPR_OP ? expr->op : N_OPS;
    const Expr *inner = expr->kind == EXPR_CAST ? expr->operands[0] : NULL;

    if (expr->kind == EXPR_CONSTANT && expr->type == TYPE_U32) {
        return number(bounder, (int32_t)expr->integer);
    }
    if (inner != NULL && type_is_integer(inner->type) && type_size(expr->type) >= 4 &&
        (type_size(inner->type) <= type_size(expr->type) || expr->type == TYPE_U32) &&
        !bounder_is_fixed(bounder, expr)) {
        return bounder_widen(bounder, inner);
    }
    if ((op == OP_ADD || op == OP_SUB || op == OP_MUL) && !bounder_is_fixed(bounder, expr)) {
        return expr_binary(bounder->module, op, bounder_widen(bounder, expr->operands[0]),
                           bounder_widen(bounder, expr->operands[1]));
    }
    return op == OP_SELECT && !bounder_is_fixed(bounder, expr)
               ? expr_op(bounder->module, op, expr->operands[0],
                         bounder_widen(bounder, expr->operands[1]),
                         bounder_widen(bounder, expr->operands[2]))
               : expr_cast(bounder->module, TYPE_I64, expr);
}

static const Knowledge *knowing(const Bounder *bounder, Knowledge more)
{
    Knowledge *known = module_allocate(bounder->module, sizeof *known);

    *known = more;
    return known;
}

static const Knowledge *knowing_order(Bounder *bounder, const Knowledge *known, const Expr *low,
                                      const Expr *high, int gap)
{
    const Expr *surplus =
        expr_difference(bounder->module, high, apply(bounder, OP_ADD, low, number(bounder, gap)));

    return knowing(bounder, (Knowledge){ .surplus = surplus, .outer = known });
}

static bool is_natural(Bounder *bounder, const Knowledge *known, const Expr *expr)
{
    const Expr *low = bounds_of(bounder, known, expr).low;

    return low != NULL && low->kind == EXPR_CONSTANT && low->integer >= 0;
}

const Knowledge *knowing_test(Bounder *bounder, const Knowledge *known, const Expr *test)
{
    Op op = test->kind == EXPR_OP ? test->op : N_OPS;

    if (bounder_is_fixed(bounder, test)) {
        return knowing(bounder, (Knowledge){ .holds = test, .outer = known });
    }
    if (op == OP_AND) {
        return knowing_test(bounder, knowing_test(bounder, known, test->operands[0]),
                            test->operands[1]);
    }
    if (op < OP_LT || op > OP_NE || type_is_real(test->operands[0]->type)) {
        return known;
    }
    int lesser = op == OP_GT || op == OP_GE;
    const Expr *low = bounder_widen(bounder, test->operands[lesser]);
    const Expr *high = bounder_widen(bounder, test->operands[1 - lesser]);

    if (op == OP_NE) { /* as in `x != 0`, or `x != n - 1` */
        Ends64 gap = bounds_of(bounder, known, expr_difference(bounder->module, low, high));

        return gap.low != NULL && expr_is_integer(gap.low, 0)
                   ? knowing_order(bounder, known, high, low, 1)
               : gap.low != NULL && expr_is_integer(gap.high, 0)
                   ? knowing_order(bounder, known, low, high, 1)
                   : known;
    }
    /* What would be negative is vast if it is unsigned, and so is below no size. */
    if (!type_is_signed(test->operands[0]->type) && bounder_is_fixed(bounder, high)) {
        high = expr_cast(bounder->module, TYPE_I64, test->operands[1 - lesser]);
        known = knowing_order(bounder, known, number(bounder, 0), low, 0);
    } else if (!type_is_signed(test->operands[0]->type) && !is_natural(bounder, known, high)) {
        return known;
    }
    known = op == OP_EQ ? knowing_order(bounder, known, high, low, 0) : known;
    return knowing_order(bounder, known, low, high, op == OP_LT || op == OP_GT);
}

const Knowledge *knowing_loop(Bounder *bounder, const Knowledge *known, const Stmt *loop)
{
    if (loop->kind != STMT_FOR || loop->relation != OP_LT || !expr_is_integer(loop->step, 1)) {
        return known;
    }
    const Expr *runs = expr_binary(bounder->module, OP_LT, loop->value, loop->limit);

    known = knowing(bounder, (Knowledge){ .loop = loop, .outer = known });
    return knowing_test(bounder, known,
                        bounder_is_fixed(bounder, runs)
                            ? runs
                            : expr_binary(bounder->module, OP_LT,
                                          expr_var(bounder->module, loop->var), loop->limit));
}

const Expr *knowledge_when(Bounder *bounder, const Knowledge *known)
{
    if (known == NULL) {
        return expr_integer(bounder->module, TYPE_BOOL, true);
    }
    const Expr *outer = knowledge_when(bounder, known->outer);

    return known->holds != NULL
               ? apply(bounder, OP_AND, outer, expr_simplified(bounder->module, known->holds))
               : outer;
}

static Ends64 ends_of_type(Bounder *bounder, Type type)
{
    Interval all = interval_of_type(type);

    bounder->has_met_data = true;
    return type_size(type) <= 4
               ? (Ends64){ number(bounder, (int64_t)all.low), number(bounder, (int64_t)all.high) }
               : unbounded;
}

/* An unsigned value that would be negative may be any. */
static Ends64 ends_of_operand(Bounder *bounder, const Knowledge *known, const Expr *operand)
{
    Ends64 ends = bounds_of(bounder, known, bounder_widen(bounder, operand));

    if (ends.low == NULL || type_is_signed(operand->type)) {
        return ends;
    }
    const Expr *wraps = apply(bounder, OP_LT, ends.low, number(bounder, 0));

    return (Ends64){ apply(bounder, OP_MAX, ends.low, number(bounder, 0)),
                     expr_simplified(bounder->module,
                                     expr_op(bounder->module, OP_SELECT, wraps,
                                             number(bounder, UINT32_MAX), ends.high)) };
}

static Ends64 ends_of_product(const Bounder *bounder, Ends64 a, Ends64 b)
{
    const Expr *corners[] = { apply(bounder, OP_MUL, a.low, b.low),
                              apply(bounder, OP_MUL, a.low, b.high),
                              apply(bounder, OP_MUL, a.high, b.low),
                              apply(bounder, OP_MUL, a.high, b.high) };
    const Expr *ends[2];

    for (int side = 0; side < 2; side++) {
        Op op = side == 0 ? OP_MIN : OP_MAX;

        ends[side] = expr_equal(b.low, b.high) ? apply(bounder, op, corners[0], corners[2])
                     : expr_equal(a.low, a.high)
                         ? apply(bounder, op, corners[0], corners[1])
                         : apply(bounder, op, apply(bounder, op, corners[0], corners[1]),
                                 apply(bounder, op, corners[2], corners[3]));
    }
    return (Ends64){ ends[0], ends[1] };
}

/* A divisor that is not positive is taken for 1, which gives no smaller a result. */
static Ends64 ends_of_division(const Bounder *bounder, Op op, Ends64 a, const Expr *by)
{
    const Expr *zero = number(bounder, 0);
    const Expr *size =
        apply(bounder, OP_MAX, apply(bounder, OP_MAX, by, apply(bounder, OP_SUB, zero, by)),
              number(bounder, 1));
    const Expr *most = apply(bounder, OP_SUB, size, number(bounder, 1));

    if (op == OP_REM) {
        return (Ends64){ apply(bounder, OP_MAX, apply(bounder, OP_MIN, a.low, zero),
                               apply(bounder, OP_SUB, zero, most)),
                         apply(bounder, OP_MIN, apply(bounder, OP_MAX, a.high, zero), most) };
    }
    const Expr *sign = expr_simplified(
        bounder->module, expr_op(bounder->module, OP_SELECT, apply(bounder, OP_LT, by, zero),
                                 number(bounder, -1), number(bounder, 1)));

    return ends_of_product(
        bounder,
        (Ends64){ apply(bounder, OP_DIV, a.low, size), apply(bounder, OP_DIV, a.high, size) },
        (Ends64){ sign, sign });
}

static Ends64 ends_of_choice(Bounder *bounder, const Knowledge *known, const Expr *choice)
{
    const Expr *test = choice->operands[0];
    Ends64 yes = bounds_of(bounder, knowing_test(bounder, known, test),
                           bounder_widen(bounder, choice->operands[1]));
    Ends64 no = bounds_of(bounder, knowing_test(bounder, known, expr_not(bounder->module, test)),
                          bounder_widen(bounder, choice->operands[2]));

    if (yes.low == NULL || no.low == NULL) {
        return unbounded;
    }
    return bounder_is_fixed(bounder, test)
               ? (Ends64){ expr_op(bounder->module, OP_SELECT, test, yes.low, no.low),
                           expr_op(bounder->module, OP_SELECT, test, yes.high, no.high) }
               : (Ends64){ apply(bounder, OP_MIN, yes.low, no.low),
                           apply(bounder, OP_MAX, yes.high, no.high) };
}

static Ends64 ends_of_operation(Bounder *bounder, const Knowledge *known, const Expr *expr)
{
    if (expr->op == OP_SELECT) {
        return ends_of_choice(bounder, known, expr);
    }
    const Expr *last = expr->operands[expr->n_operands - 1];
    bool is_by_constant = last->kind == EXPR_CONSTANT && last->integer >= 0;
    Ends64 a = expr->n_operands == 2 && expr->type != TYPE_BOOL
                   ? ends_of_operand(bounder, known, expr->operands[0])
                   : unbounded;
    Ends64 b = a.low != NULL ? ends_of_operand(bounder, known, last) : unbounded;

    switch (b.low != NULL || expr->op == OP_BIT_AND ? expr->op : N_OPS) {
    case OP_MIN:
    case OP_MAX:
        return (Ends64){ apply(bounder, expr->op, a.low, b.low),
                         apply(bounder, expr->op, a.high, b.high) };
    case OP_MUL:
        return ends_of_product(bounder, a, b);
    case OP_DIV:
    case OP_REM:
        return expr_equal(b.low, b.high) ? ends_of_division(bounder, expr->op, a, b.low)
                                         : ends_of_type(bounder, expr->type);
    case OP_SHR:
        return is_by_constant ? (Ends64){ apply(bounder, OP_SHR, a.low, b.low),
                                          apply(bounder, OP_SHR, a.high, b.low) }
                              : ends_of_type(bounder, expr->type);
    case OP_BIT_AND:
        return is_by_constant ? (Ends64){ number(bounder, 0), number(bounder, last->integer) }
                              : ends_of_type(bounder, expr->type);
    default:
        return ends_of_type(bounder, expr->type);
    }
}

static Ends64 ends_of_atom(Bounder *bounder, const Knowledge *known, const Expr *atom)
{
    const Expr *inner =
        atom->kind == EXPR_CAST && atom->type == TYPE_I64 && !type_is_real(atom->operands[0]->type)
            ? atom->operands[0]
            : atom;

    if (bounder_is_fixed(bounder, atom)) {
        return (Ends64){ atom, atom };
    }
    for (const Knowledge *at = known; inner->kind == EXPR_VAR && at != NULL; at = at->outer) {
        if (at->loop != NULL && at->loop->var == inner->var) {
            const Expr *low =
                bounds_of(bounder, at->outer, bounder_widen(bounder, at->loop->value)).low;
            const Expr *end =
                bounds_of(bounder, at->outer, bounder_widen(bounder, at->loop->limit)).high;

            return low != NULL && end != NULL
                       ? (Ends64){ low, apply(bounder, OP_SUB, end, number(bounder, 1)) }
                       : unbounded;
        }
    }
    return inner->kind == EXPR_OP ? ends_of_operation(bounder, known, inner)
                                  : ends_of_type(bounder, inner->type);
}

static Ends64 ends_by_terms(Bounder *bounder, const Knowledge *known, const Linear *sum)
{
    Ends64 total = { number(bounder, sum->constant), number(bounder, sum->constant) };

    for (int i = 0; i < sum->count; i++) {
        const Expr *times = number(bounder, sum->terms[i].coefficient);
        Ends64 own = ends_of_atom(bounder, known, sum->terms[i].atom);

        if (own.low == NULL) {
            return unbounded;
        }
        total.low = apply(bounder, OP_ADD, total.low,
                          apply(bounder, OP_MUL, times->integer > 0 ? own.low : own.high, times));
        total.high = apply(bounder, OP_ADD, total.high,
                           apply(bounder, OP_MUL, times->integer > 0 ? own.high : own.low, times));
    }
    return total;
}

static int count_varying(const Bounder *bounder, const Linear *sum)
{
    int count = 0;

    for (int i = 0; i < sum->count; i++) {
        count += !bounder_is_fixed(bounder, sum->terms[i].atom);
    }
    return count;
}

/* Returns how many times `surplus` has to go from `sum` for a term that varies to cancel, or 0. */
static int64_t times_to_cancel(const Bounder *bounder, const Linear *sum, const Expr *surplus)
{
    Linear other = linear_of(bounder->module, surplus);

    for (int i = 0; i < sum->count; i++) {
        for (int k = 0; k < other.count; k++) {
            if (expr_equal(sum->terms[i].atom, other.terms[k].atom) &&
                !bounder_is_fixed(bounder, other.terms[k].atom) &&
                sum->terms[i].coefficient % other.terms[k].coefficient == 0) {
                return sum->terms[i].coefficient / other.terms[k].coefficient;
            }
        }
    }
    return 0;
}

static Ends64 ends_of_sum(Bounder *bounder, const Knowledge *known, const Expr *expr, int allowance)
{
    Module *module = bounder->module;
    Linear sum = linear_of(module, expr);
    Ends64 ends = ends_by_terms(bounder, known, &sum);

    for (const Knowledge *at = known; ends.low != NULL && at != NULL && allowance > 0;
         at = at->outer) {
        int64_t times = at->surplus != NULL ? times_to_cancel(bounder, &sum, at->surplus) : 0;
        Linear rest = times != 0
                          ? linear_of(module, expr_binary(module, OP_SUB, expr,
                                                          expr_binary(module, OP_MUL, at->surplus,
                                                                      number(bounder, times))))
                          : sum;
        Ends64 other =
            times != 0 && count_varying(bounder, &rest) <= count_varying(bounder, &sum)
                ? ends_of_sum(bounder, at->outer, linear_to_expr(module, &rest), --allowance)
                : unbounded;

        if (other.low != NULL) {
            ends = times > 0 ? (Ends64){ apply(bounder, OP_MAX, ends.low, other.low), ends.high }
                             : (Ends64){ ends.low, apply(bounder, OP_MIN, ends.high, other.high) };
        }
    }
    return ends;
}

Ends64 bounds_of(Bounder *bounder, const Knowledge *known, const Expr *expr)
{
    return ends_of_sum(bounder, known, expr, MAX_INEQUALITIES);
}
