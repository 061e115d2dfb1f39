/* Clears away unsupported constructs, and what stands beside them. */
#include "translators/image/regions/region.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/conditions.h"
#include "translators/core/passes/scalar/scalar.h"

/* The claims about two clamped spans side by side take several times what isl usually may. */
#define EFFORT 12

const Unsupported *unsupported_alone(const Region *region, const Block *block)
{
    return block->len == 1 ? lowered_unsupported(region->lowered, block->pdata[0]) : NULL;
}

/* The device never gets to an unsupported construct, so what stands beside one can go, and its
 * `else` is sure. */
bool unsupported_prune(const Region *region, Block *block)
{
    bool has_changed = false;
    bool may_have_left = false;

    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        has_changed |= unsupported_prune(region, stmt->body);
        has_changed |= unsupported_prune(region, stmt->otherwise);
        if (lowered_unsupported(region->lowered, stmt) != NULL) {
            has_changed |= block->len > (may_have_left ? i + 1 : 1);
            g_ptr_array_set_size(block, (gint)i + 1);
            g_ptr_array_remove_range(block, 0, may_have_left ? 0 : i);
            break;
        }
        if (unsupported_alone(region, stmt->otherwise) != NULL &&
            unsupported_alone(region, stmt->body) == NULL) {
            Block *body = stmt->otherwise;

            stmt->value = expr_not(region->module, stmt->value);
            stmt->otherwise = stmt->body;
            stmt->body = body;
        }
        if (stmt->otherwise->len > 0 && unsupported_alone(region, stmt->body) != NULL) {
            g_ptr_array_insert(stmt->otherwise, 0, stmt);
            block_replace(block, i, stmt->otherwise);
            stmt->otherwise = module_list(region->module);
            has_changed = true;
        }
        may_have_left |= block_may_leave(block_of(region->module, stmt));
    }
    return has_changed;
}

void unsupported_remove(const Region *region, Block *block, GHashTable *arrays)
{
    for (guint i = block->len; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];
        const Unsupported *unsupported = lowered_unsupported(region->lowered, stmt);

        unsupported_remove(region, stmt->body, arrays);
        unsupported_remove(region, stmt->otherwise, arrays);
        if (unsupported != NULL &&
            (arrays == NULL || g_hash_table_contains(arrays, unsupported->array))) {
            g_ptr_array_remove_index(block, i);
        }
    }
}

static void remove_other_stores(const Region *region, Block *block)
{
    for (guint i = block->len; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];

        remove_other_stores(region, stmt->body);
        remove_other_stores(region, stmt->otherwise);
        if (stmt->target != NULL && stmt->target->kind == EXPR_ELEMENT &&
            lowered_unsupported(region->lowered, stmt) == NULL) {
            g_ptr_array_remove_index(block, i);
        }
    }
}

void unsupported_disprove(const Region *region, Block *block)
{
    Block *copy = module_list(region->module);
    g_autoptr(GHashTable) spared = g_hash_table_new(NULL, NULL);

    block_add_fresh_copy(region->module, copy, block);
    remove_other_stores(region, copy);
    block_dce(copy);
    g_autoptr(Model) model = model_new_with_effort(region->module, copy, EFFORT);

    for (guint i = 0; i < model->arrays->len; i++) {
        const Var *array = ((const ArrayModel *)model->arrays->pdata[i])->array;

        if (g_hash_table_contains(region->lowered->unsupported, array) &&
            model_spares(model, array)) {
            g_hash_table_add(spared, (Var *)array);
        }
    }
    unsupported_remove(region, block, spared);
}

/* The model knows nothing of data or of reals, but their ends may still rule a test out. */
static const Expr *condition_by_estimate(Region *region, Mode *mode, const Var *array)
{
    const Estimated *stores = estimate_stores(region, mode, array);

    return stores != NULL
               ? expr_binary(region->module, OP_LT, expr_var(region->module, stores->high),
                             expr_var(region->module, stores->low))
               : NULL;
}

bool unsupported_guard(Region *region, Mode *mode, Model *model)
{
    const Var *witness = NULL;

    for (guint i = 0; witness == NULL && i < model->arrays->len; i++) {
        const Var *array = ((const ArrayModel *)model->arrays->pdata[i])->array;

        witness =
            storage_of(array) != NULL && block_writes(mode->function->body, array) ? array : NULL;
    }
    for (guint i = 0; i < model->arrays->len; i++) {
        const Var *array = ((const ArrayModel *)model->arrays->pdata[i])->array;
        const Unsupported *unsupported = g_hash_table_lookup(region->lowered->unsupported, array);

        if (unsupported == NULL) {
            continue;
        }
        const Expr *holds = condition_to_spare(model, array, witness);

        holds = holds != NULL ? holds : condition_by_estimate(region, mode, array);
        if (holds == NULL) {
            mode->refusal = mode->refusal == NULL || array_is_affine(model_find(model, witness))
                                ? unsupported
                                : mode->refusal;
            return false;
        }
        mode_add_guard(region, mode, holds, unsupported);
    }
    return true;
}
