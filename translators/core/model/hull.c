/* Joins the boxes of a footprint into one range. */
#include "translators/core/ir/build.h"
#include "translators/core/model/footprint.h"

/* Far beyond any array, and still small enough to be multiplied by an element's size. */
#define FAR (INT64_C(1) << 44)

static bool is_seen(const GPtrArray *boxes, guint index)
{
    const Box *box = boxes->pdata[index];

    for (guint i = 0; i < index; i++) {
        const Box *other = boxes->pdata[i];

        if (expr_equal(other->when, box->when) && expr_equal(other->first, box->first) &&
            expr_equal(other->end, box->end)) {
            return true;
        }
    }
    return false;
}

static const Expr *widen(Module *module, Op op, const Expr *known, const Box *box)
{
    const Expr *own = op == OP_MIN ? box->first : box->end;

    own = expr_is_integer(box->when, true) ? own
                                           : expr_op(module, OP_SELECT, box->when, own,
                                                     expr_i64(module, op == OP_MIN ? FAR : -FAR));
    return known != NULL ? expr_binary(module, op, known, own) : own;
}

void footprint_hull(Module *module, const Footprint *footprint, const Expr **first,
                    const Expr **end)
{
    GPtrArray *boxes = module_list(module);

    g_ptr_array_extend(boxes, footprint->reads, NULL, NULL);
    g_ptr_array_extend(boxes, footprint->writes, NULL, NULL);
    *first = *end = NULL;
    for (guint i = 0; i < boxes->len; i++) {
        if (!is_seen(boxes, i)) {
            *first = widen(module, OP_MIN, *first, boxes->pdata[i]);
            *end = widen(module, OP_MAX, *end, boxes->pdata[i]);
        }
    }
    *first = *first != NULL ? *first : expr_i64(module, FAR);
    *end = *end != NULL ? *end : expr_i64(module, -FAR);
}
