/* Interval arithmetic, with which the host bounds subscripts that are made from real numbers. */
#include "devices/base/error.h"
#include "devices/include/breakeven-image.h"

#include <fenv.h>
#include <math.h>

static bool is_empty(BeInterval a)
{
    return !(a.low <= a.high);
}

BeInterval be_interval_of(double low, double high, int may_be_nan)
{
    bool is_nan = isnan(low) || isnan(high);

    return is_nan ? (BeInterval){ INFINITY, -INFINITY, true }
                  : (BeInterval){ low, high, may_be_nan };
}

static double combine(BeIntervalOp op, double a, double b)
{
    switch (op) {
    case BE_INTERVAL_ADD:
        return a + b;
    case BE_INTERVAL_SUB:
        return a - b;
    case BE_INTERVAL_MUL:
        return a * b;
    default:
        return a / b;
    }
}

/* Each of the four operations is monotonic in either operand, away from zero and infinity. */
static BeInterval by_corners(BeIntervalOp op, BeInterval a, BeInterval b)
{
    const double corners[] = { combine(op, a.low, b.low), combine(op, a.low, b.high),
                               combine(op, a.high, b.low), combine(op, a.high, b.high) };
    BeInterval result = { INFINITY, -INFINITY, a.may_be_nan || b.may_be_nan };

    for (size_t i = 0; !is_empty(a) && !is_empty(b) && i < G_N_ELEMENTS(corners); i++) {
        if (!isfinite(corners[i]) || (op == BE_INTERVAL_DIV && b.low <= 0 && b.high >= 0)) {
            return (BeInterval){ -INFINITY, INFINITY, true };
        }
        result.low = fmin(result.low, corners[i]);
        result.high = fmax(result.high, corners[i]);
    }
    return result;
}

static BeInterval of_function(BeIntervalOp op, BeInterval a)
{
    switch (op) {
    case BE_INTERVAL_ABS:
        return (BeInterval){ fmax(fmax(a.low, -a.high), 0), fmax(-a.low, a.high), a.may_be_nan };
    case BE_INTERVAL_SQRT:
        return (BeInterval){ sqrt(fmax(a.low, 0)), sqrt(fmax(a.high, 0)),
                             a.may_be_nan || a.low < 0 };
    case BE_INTERVAL_EXP:
        return (BeInterval){ exp(a.low), exp(a.high), a.may_be_nan };
    case BE_INTERVAL_FLOOR:
        return (BeInterval){ floor(a.low), floor(a.high), a.may_be_nan };
    case BE_INTERVAL_CEIL:
        return (BeInterval){ ceil(a.low), ceil(a.high), a.may_be_nan };
    case BE_INTERVAL_ROUND: /* whichever way a half goes */
        return (BeInterval){ ceil(a.low - 0.5), floor(a.high + 0.5), a.may_be_nan };
    default:
        return (BeInterval){ trunc(a.low), trunc(a.high), a.may_be_nan };
    }
}

static BeInterval join(BeInterval a, BeInterval b)
{
    BeInterval both = is_empty(a) ? b
                      : is_empty(b)
                          ? a
                          : (BeInterval){ fmin(a.low, b.low), fmax(a.high, b.high), false };

    both.may_be_nan = a.may_be_nan || b.may_be_nan;
    return both;
}

/* fmin() and fmax() give the other operand where one is NaN. */
static BeInterval extreme(double (*choose)(double, double), BeInterval a, BeInterval b)
{
    BeInterval result = { choose(a.low, b.low), choose(a.high, b.high), false };

    return a.may_be_nan || b.may_be_nan || is_empty(a) || is_empty(b) ? join(a, b) : result;
}

static BeInterval apply(BeIntervalOp op, BeInterval a, BeInterval b)
{
    switch (op) {
    case BE_INTERVAL_MIN:
    case BE_INTERVAL_MAX:
        return extreme(op == BE_INTERVAL_MIN ? fmin : fmax, a, b);
    case BE_INTERVAL_JOIN:
        return join(a, b);
    case BE_INTERVAL_AT_MOST:
        return (BeInterval){ a.low, fmin(a.high, b.high), false };
    case BE_INTERVAL_AT_LEAST:
        return (BeInterval){ fmax(a.low, b.low), a.high, false };
    case BE_INTERVAL_NOT_ABOVE:
        return b.may_be_nan ? a : (BeInterval){ a.low, fmin(a.high, b.high), a.may_be_nan };
    case BE_INTERVAL_NOT_BELOW:
        return b.may_be_nan ? a : (BeInterval){ fmax(a.low, b.low), a.high, a.may_be_nan };
    case BE_INTERVAL_PROVIDED:
        return is_empty(b) && !b.may_be_nan ? b : a;
    case BE_INTERVAL_WIDEN:
        return is_empty(a) ? a
                           : (BeInterval){ a.low * (1 - copysign(b.high, a.low)),
                                           a.high * (1 + copysign(b.high, a.high)), a.may_be_nan };
    case BE_INTERVAL_WRAP:
        return is_empty(a) || (a.low >= b.low && a.high <= b.high)
                   ? (BeInterval){ a.low, a.high, false }
                   : b;
    default:
        return op <= BE_INTERVAL_DIV ? by_corners(op, a, b) : is_empty(a) ? a : of_function(op, a);
    }
}

BeInterval be_interval(BeIntervalOp op, BeInterval a, BeInterval b)
{
    KEEP_ERRNO;
    fenv_t environment;

    feholdexcept(&environment);
    BeInterval result = apply(op, a, b);

    fesetenv(&environment);
    return result;
}

long long be_interval_low(BeInterval a)
{
    return is_empty(a) ? 0 : (long long)a.low;
}

long long be_interval_high(BeInterval a)
{
    return is_empty(a) ? -1 : (long long)a.high;
}
