/* The table of the IR's operators. */
#include "translators/core/ir/op.h"

#include <glib.h>

#define OP_INFO(constant, ...) [constant] = { __VA_ARGS__ },
static const OpInfo ops[N_OPS] = { FOR_EACH_OP(OP_INFO) };

const OpInfo *op_info(Op op)
{
    return &ops[op];
}

Op op_mirrored(Op comparison)
{
    static const Op mirrored[] = { [OP_LT] = OP_GT, [OP_LE] = OP_GE, [OP_GT] = OP_LT,
                                   [OP_GE] = OP_LE, [OP_EQ] = OP_EQ, [OP_NE] = OP_NE };

    return mirrored[comparison];
}

bool op_by_name(const char *name, Op *op)
{
    for (*op = 0; *op < N_OPS; (*op)++) {
        if (g_str_equal(ops[*op].name, name)) {
            return true;
        }
    }
    return false;
}

bool op_by_symbol(const char *symbol, int arity, Op *op)
{
    for (*op = 0; *op < N_OPS; (*op)++) {
        if (ops[*op].arity == arity && g_strcmp0(ops[*op].symbol, symbol) == 0) {
            return true;
        }
    }
    return false;
}

Op op_opposite(Op comparison)
{
    static const Op opposites[N_OPS] = { [OP_LT] = OP_GE, [OP_LE] = OP_GT, [OP_GT] = OP_LE,
                                         [OP_GE] = OP_LT, [OP_EQ] = OP_NE, [OP_NE] = OP_EQ };

    return opposites[comparison];
}

bool op_may_set_errno(Op op)
{
    switch (op) {
    case OP_CEIL:
    case OP_COPYSIGN:
    case OP_FABS:
    case OP_FLOOR:
    case OP_FMAX:
    case OP_FMIN:
    case OP_RINT:
    case OP_ROUND:
    case OP_TRUNC:
        return false;
    default:
        return op_info(op)->sort == SORT_MATH;
    }
}
