/*
 * Proves subscripts by their footprints, which know what intervals do not: that `i - j` is not
 * negative where `j <= i`. In a copy, each check becomes a read of an array of its own.
 */
#include "translators/cil/decompiler/checks.h"
#include "translators/cil/version.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/footprint.h"

#define MAX_PROBES 32

typedef struct {
    GHashTable *bound;
    GPtrArray
        *probes; /* for each check of a subscript: its array, whose extent is the length; or NULL */
    GPtrArray *footprints;
    GPtrArray *conditions;
    guint count;
} Probing;

static bool is_unknown(const Expr *expr, void *bound)
{
    return expr->var != NULL && !g_hash_table_contains(bound, expr->var);
}

static const Expr *put_probe(Module *module, const Expr *expr, void *context)
{
    Probing *probing = context;

    if (expr->kind != EXPR_CALL || !check_is_within(expr)) {
        return expr;
    }
    const Expr *index = expr->operands[0];
    bool may_do = probing->count < MAX_PROBES && expr_is_plain(index) &&
                  !walk_expr(expr->operands[1], is_unknown, probing->bound);
    Var *probe = may_do ? var_new_array(module, "probe", index->type,
                                        expr_cast(module, TYPE_I64, expr->operands[1]))
                        : NULL;

    probing->count += may_do;
    g_ptr_array_add(probing->probes, probe);
    return may_do ? expr_element(module, probe, index) : expr;
}

/* Returns NULL if there is no telling. */
static const Expr *stays_within(Module *module, const Footprint *footprint)
{
    const Expr *holds = footprint != NULL && footprint->reads != NULL
                            ? expr_integer(module, TYPE_BOOL, true)
                            : NULL;

    for (guint i = 0; holds != NULL && i < footprint->reads->len; i++) {
        const Box *box = footprint->reads->pdata[i];
        const Expr *fits =
            expr_binary(module, OP_AND, expr_binary(module, OP_GE, box->first, expr_i64(module, 0)),
                        expr_binary(module, OP_LE, box->end, footprint->array->extents[0]));

        holds = expr_binary(module, OP_AND, holds,
                            expr_binary(module, OP_OR, expr_not(module, box->when), fits));
    }
    return holds;
}

static const Expr *drop_proved(Module *module, const Expr *expr, void *context)
{
    Probing *probing = context;

    if (expr->kind != EXPR_CALL || !check_is_within(expr)) {
        return expr;
    }
    const Var *probe = probing->probes->pdata[probing->count++];
    const Expr *condition =
        probe != NULL ? stays_within(module, footprint_of(probing->footprints, probe)) : NULL;

    if (condition == NULL || !expr_is_integer(expr_fold(module, condition, probing->bound), true)) {
        return expr;
    }
    g_ptr_array_add(probing->conditions, (Expr *)condition);
    return expr->operands[0];
}

bool bounds_prove(Module *module, GHashTable *bound, GPtrArray *conditions)
{
    Block *body = module_entry(module)->body;
    Block *copy = module_list(module);
    Probing probing = { bound, module_list(module), NULL, conditions, 0 };

    for (guint i = 0; i < body->len; i++) {
        block_add_copy(module, copy, body->pdata[i]);
    }
    if (!rewrite_exprs(module, copy, put_probe, &probing)) {
        return false;
    }
    probing.footprints = footprints_find(module, copy);
    probing.count = 0;
    return rewrite_exprs(module, body, drop_proved, &probing);
}
