/* Looks for two iterations that meet at an element. */
#include "translators/core/model/dependence.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/model.h"

static bool may_meet_across(const Stmt *loop, const Access *write, const Access *other)
{
    if (write->depth == 0 || other->depth == 0 || write->loops[0] != loop ||
        other->loops[0] != loop) {
        return write->depth == 0 || other->depth == 0; /* in its bounds; or else in a reduction */
    }
    g_autoptr(isl_map) meetings = access_meetings(write, other);
    g_autoptr(isl_map) within =
        isl_map_equate(isl_map_copy(meetings), isl_dim_in, 0, isl_dim_out, 0);

    return isl_map_is_subset(meetings, within) != isl_bool_true;
}

static bool is_affine(const Access *access)
{
    return access->relation != NULL && isl_map_is_single_valued(access->relation) == isl_bool_true;
}

static bool access_is_like(const Access *a, const Access *b)
{
    return a->depth == b->depth && (a->depth == 0 || a->loops[0] == b->loops[0]) &&
           isl_map_plain_is_equal(a->relation, b->relation) == isl_bool_true;
}

/* Unrolled code has many accesses that are alike, of which one, a write if there is any, will do.
 */
static GPtrArray *list_distinct(const GPtrArray *accesses)
{
    GPtrArray *distinct = g_ptr_array_new();

    for (guint i = 0; i < accesses->len; i++) {
        Access *access = accesses->pdata[i];
        guint k = 0;

        while (k < distinct->len && !access_is_like(distinct->pdata[k], access)) {
            k++;
        }
        if (k == distinct->len) {
            g_ptr_array_add(distinct, access);
        } else if (access->is_write) {
            distinct->pdata[k] = access;
        }
    }
    return distinct;
}

static bool conflicts(Model *model, const Stmt *loop, const ArrayModel *array)
{
    model_renew(model);
    g_autoptr(GPtrArray) accesses = list_distinct(array->accesses);
    bool found = affine_may_hold(&model->affine, array_ambiguities(model, array));

    for (guint i = 0; !found && i < accesses->len; i++) {
        const Access *write = accesses->pdata[i];

        for (guint k = 0; !found && write->is_write && k < accesses->len; k++) {
            const Access *other = accesses->pdata[k];

            found = !(other->is_write && k < i) && may_meet_across(loop, write, other);
        }
    }
    return found;
}

bool loop_conflicts_on(Module *module, const Stmt *loop, const Var *array)
{
    if (!block_writes(loop->body, array)) {
        return false;
    }
    g_autoptr(Model) model = model_new(module, block_of(module, loop));

    return conflicts(model, loop, model_find(model, array));
}

bool loop_shows_conflict_on(Module *module, const Stmt *loop, const Var *array)
{
    g_autoptr(Model) model = model_new(module, block_of(module, loop));
    const ArrayModel *known = model_find(model, array);
    bool found = false;

    for (guint i = 0; known != NULL && !found && i < known->accesses->len; i++) {
        const Access *write = known->accesses->pdata[i];

        for (guint k = 0; !found && write->is_write && is_affine(write) && k < known->accesses->len;
             k++) {
            model_renew(model);
            found = is_affine(known->accesses->pdata[k]) &&
                    may_meet_across(loop, write, known->accesses->pdata[k]);
        }
    }
    return found;
}

bool loop_has_parallel_form(Module *module, const Stmt *loop)
{
    g_autoptr(GPtrArray) used = block_free_vars(block_of(module, loop));
    int64_t step = loop_constant_step(module, loop);
    bool fits = loop->declares &&
                (step > 0 ? loop->relation == OP_LT || loop->relation == OP_LE
                          : step < 0 && (loop->relation == OP_GT || loop->relation == OP_GE)) &&
                !block_leaves_by(loop->body, STMT_BREAK) &&
                !block_leaves_by(loop->body, STMT_RETURN) && expr_is_plain(loop->limit);

    for (guint i = 0; fits && i < used->len; i++) {
        const Var *var = used->pdata[i];

        fits = var->rank > 0 || !block_writes(loop->body, var);
    }
    return fits;
}

bool loop_is_independent(Module *module, const Stmt *loop)
{
    const Block *block = block_of(module, loop);
    g_autoptr(Model) model = loop_has_parallel_form(module, loop) ? model_new(module, block) : NULL;

    for (guint i = 0; model != NULL && i < model->arrays->len; i++) {
        const ArrayModel *array = model->arrays->pdata[i];

        if (block_writes(block, array->array) && !loop_reduces(loop, array->array) &&
            conflicts(model, loop, array)) {
            return false;
        }
    }
    return model != NULL;
}
