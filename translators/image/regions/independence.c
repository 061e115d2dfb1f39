/*
 * Finds the conditions under which a loop's iterations are independent. The model gives them for
 * rows and columns. With planes as well, the strides are products that it cannot relate, so it only
 * rules out the plain dependences, and the host makes the test.
 */
#include "translators/image/regions/region.h"

#include "translators/core/analysis/bounds.h"
#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/simplify.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/conditions.h"

#define MAX_ACCESSES 48

static bool is_known(const Region *region, const Expr *expr)
{
    return expr != NULL && region_keeps(region, expr) && !expr_may_trap(expr);
}

/* Returns NULL unless its subscript is linear in the counters, which go from 0 to known limits. */
static Strided *as_strided(const Region *region, const Mode *mode, const Access *access)
{
    Module *module = region->module;
    Strided *strided = module_allocate(module, sizeof *strided);
    const Expr *subscript = bounder_widen(&(Bounder){ module, mode->function->body, false },
                                          access->element->operands[0]);

    *strided =
        (Strided){ .is_write = access->is_write, .origin = subscript, .depth = access->depth };
    for (int i = 0; i < access->depth; i++) {
        const Stmt *loop = access->loops[i];

        if (i == BE_MAX_LOOPS || !expr_is_integer(loop->value, 0) ||
            !expr_is_integer(loop->step, 1) || !is_known(region, loop->limit) ||
            !is_known(region, expr_slope(module, subscript, loop->var))) {
            return NULL;
        }
        strided->strides[i] = expr_slope(module, subscript, loop->var);
        strided->counts[i] = expr_cast(module, TYPE_I64, loop->limit);
        strided->origin = expr_replace(module, strided->origin, expr_var(module, loop->var),
                                       expr_integer(module, loop->var->type, 0));
    }
    strided->origin = expr_simplified(module, strided->origin);
    return is_known(region, strided->origin) ? strided : NULL;
}

static bool shares_loops(const Strided *a, const Strided *b, int depth)
{
    bool does = a->depth >= depth && b->depth >= depth;

    for (int i = 0; does && i < depth; i++) {
        does = expr_equal(a->strides[i], b->strides[i]) && expr_equal(a->counts[i], b->counts[i]);
    }
    return does;
}

static void add_access(GPtrArray *accesses, Strided *access)
{
    for (guint i = 0; i < accesses->len; i++) {
        Strided *known = accesses->pdata[i];

        if (expr_equal(known->origin, access->origin) &&
            shares_loops(known, access, MAX(known->depth, access->depth))) {
            known->is_write |= access->is_write;
            return;
        }
    }
    g_ptr_array_add(accesses, access);
}

static bool is_derived(const Expr *expr, void *derived)
{
    return expr->kind == EXPR_VAR && block_declares(derived, expr->var);
}

/* Returns NULL unless the array has planes, and the host can test its accesses. */
static StrideTest *test_for(const Region *region, const Mode *mode, const ArrayModel *array,
                            const GPtrArray *loops)
{
    StrideTest *test = module_allocate(region->module, sizeof *test);
    bool has_planes = array->rank > 2;

    *test = (StrideTest){ array->array, (int)loops->len, module_list(region->module) };
    for (guint i = 0; i < array->accesses->len; i++) {
        const Access *access = array->accesses->pdata[i];
        Strided *strided = as_strided(region, mode, access);

        if (strided == NULL || access->depth < test->n_parallel ||
            access->loops[loops->len - 1]->var !=
                ((const Stmt *)loops->pdata[loops->len - 1])->var) {
            return NULL;
        }
        add_access(test->accesses, strided);
        if (!shares_loops(test->accesses->pdata[0], strided, test->n_parallel)) {
            return NULL;
        }
        has_planes |= walk_expr(access->element, is_derived, mode->derived) ||
                      (array->rank > 1 && array->strides[0].n_factors > 1);
    }
    return has_planes && test->accesses->len <= MAX_ACCESSES ? test : NULL;
}

static bool has_other_types(const Model *model, const Var *array)
{
    bool has = false;

    for (guint i = 0; i < model->arrays->len; i++) {
        const Var *other = ((const ArrayModel *)model->arrays->pdata[i])->array;

        has |= other != array && storage_of(other) == storage_of(array);
    }
    return has;
}

bool independence_check(const Region *region, Mode *mode, Model *model, const GPtrArray *loops)
{
    const Stmt *loop = loops->pdata[loops->len - 1];

    for (guint i = 0; i < model->arrays->len; i++) {
        const ArrayModel *array = model->arrays->pdata[i];
        const char *label = label_of(array->array);

        if (storage_of(array->array) == NULL || !block_writes(loop->body, array->array) ||
            loop_reduces(loops->pdata[0], array->array)) {
            continue;
        }
        if (has_other_types(model, array->array)) {
            return mode_refuse(region, mode,
                               "it stores to '%s', whose members are of several types", label);
        }
        if (!array_is_affine(array)) {
            return mode_refuse(region, mode,
                               "it stores to '%s', and where it is in that cannot be followed",
                               label);
        }
        StrideTest *test = test_for(region, mode, array, loops);
        const Expr *holds = (test != NULL ? condition_of_independent_coordinates
                                          : condition_of_independence)(model, loop, array->array);

        if (holds == NULL) {
            return mode_refuse(region, mode, "one iteration may use what another stores to '%s'",
                               label);
        }
        if (test != NULL) {
            g_ptr_array_add(mode->stride_tests, test);
        } else {
            mode_add_guard(
                region, mode, holds,
                region_unsupported(region, module_printf(region->module, MEETING, label)));
        }
    }
    return true;
}
