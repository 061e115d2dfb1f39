/*
 * Takes a table of pointers to rows for one image with a pitch. The host checks that, for the
 * entries that are read.
 *
 *     before:  set row = offsets[8 * y]; set pixels[row + 4 * x] = 0
 *     after:   set seen[y] = 1; set row = y * pitch; set pixels[row + 4 * x] = 0
 */
#include "translators/image/regions/region.h"

#include "translators/core/analysis/linear.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/footprint.h"
#include "translators/core/passes/scalar/scalar.h"

#define POINTER_BYTES ((int64_t)sizeof(void *))
#define MAX_ENTRY_BYTES (64 * POINTER_BYTES)

/* Returns NULL if it is read with entries of another size as well. */
static RowTable *table_for(Region *region, const Storage *storage, int64_t entry_bytes)
{
    Module *module = region->module;

    for (guint i = 0; i < region->row_tables->len; i++) {
        RowTable *table = region->row_tables->pdata[i];

        if (table->storage == storage) {
            return entry_bytes % table->entry_bytes == 0 ? table : NULL;
        }
    }
    RowTable *table = module_allocate(module, sizeof *table);

    *table = (RowTable){ storage, entry_bytes, 0, var_new(module, "pitch", TYPE_I64),
                         var_new_array(module, "seen", TYPE_I32, NULL) };
    g_ptr_array_add(region->row_tables, table);
    g_ptr_array_add(region->lowered->function->params, table->pitch);
    return table;
}

/* Gives a load of half a pointer its value. Returns what has to stand before it, or NULL. */
static Block *resolve_load(Region *region, Stmt *load)
{
    Module *module = region->module;
    const Expr *element =
        load->kind == STMT_ASSIGN || load->kind == STMT_DECLARE ? load->value : NULL;
    const Storage *storage =
        element != NULL && element->kind == EXPR_ELEMENT ? storage_of(element->var) : NULL;

    if (storage == NULL || !storage->is_host ||
        ((const Origin *)element->var->origin)->part < N_TYPES ||
        element->operands[0]->kind == EXPR_CONSTANT ||
        block_writes(module_entry(module)->body, element->var)) {
        return NULL;
    }
    Linear sum = linear_of(module, element->operands[0]);
    int64_t constant = sum.constant;

    sum.constant = 0;
    int64_t entry_bytes = expr_common_factor(module, linear_to_expr(module, &sum));
    RowTable *table =
        entry_bytes > 0 && entry_bytes % POINTER_BYTES == 0 && entry_bytes <= MAX_ENTRY_BYTES
            ? table_for(region, storage, entry_bytes)
            : NULL;
    int64_t field = table != NULL
                        ? (constant % table->entry_bytes + table->entry_bytes) % table->entry_bytes
                        : 0;
    const Storage *rows = table != NULL ? storage_child(region->lowered, storage, field) : NULL;

    if (rows == NULL) {
        return NULL;
    }
    const Expr *index =
        expr_divided(module, expr_difference(module, element->operands[0], expr_i64(module, field)),
                     table->entry_bytes, NULL, NULL);
    Block *before = module_list(module);

    table->fields |= UINT64_C(1) << (field / POINTER_BYTES);
    block_assign(module, before, expr_element(module, table->seen, index),
                 expr_integer(module, TYPE_I32, 1));
    load->value = ((const Origin *)element->var->origin)->part == PART_WHICH
                      ? expr_integer(module, TYPE_I32, rows->id)
                      : expr_binary(module, OP_MUL, index, expr_var(module, table->pitch));
    return before;
}

static bool resolve_in(Region *region, Block *block)
{
    bool has_changed = false;

    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];
        const Block *before = resolve_load(region, stmt);

        has_changed |= resolve_in(region, stmt->body);
        has_changed |= resolve_in(region, stmt->otherwise);
        if (before != NULL) {
            g_ptr_array_insert(block, (gint)i, before->pdata[0]);
            has_changed = true;
        }
    }
    return has_changed;
}

bool rows_resolve(Region *region)
{
    return resolve_in(region, module_entry(region->module)->body);
}

/* Removes the stores to `array` or, with `keeps_it`, those to all others. */
static void remove_stores(Block *block, const Var *array, bool keeps_it)
{
    for (guint i = block->len; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];

        remove_stores(stmt->body, array, keeps_it);
        remove_stores(stmt->otherwise, array, keeps_it);
        if (stmt->target != NULL && stmt->target->kind == EXPR_ELEMENT &&
            (stmt->target->var == array) != keeps_it) {
            g_ptr_array_remove_index(block, i);
        }
    }
}

bool rows_find_ranges(Region *region, Mode *mode)
{
    Module *module = region->module;

    for (guint i = 0; i < region->row_tables->len; i++) {
        RowRange *range = module_allocate(module, sizeof *range);
        const RowTable *table = range->table = region->row_tables->pdata[i];
        Block *copy = module_list(module);

        block_add_fresh_copy(module, copy, mode->function->body);
        remove_stores(copy, table->seen, true);
        remove_stores(mode->function->body, table->seen, false);
        block_dce(copy);
        const Footprint *seen = footprint_of(footprints_find(module, copy), table->seen);

        if (seen != NULL && footprint_is_bounded(seen)) {
            footprint_hull(module, seen, &range->first, &range->end);
        } else if (seen == NULL) {
            range->first = range->end = expr_i64(module, 0);
        }
        if (range->end == NULL || expr_uses(range->first, table->pitch) ||
            expr_uses(range->end, table->pitch) || expr_uses(mode->when, table->pitch)) {
            return mode_refuse(region, mode, "there is no telling which pointers of '%s' it reads",
                               table->storage->label);
        }
        g_ptr_array_add(mode->row_ranges, range);
    }
    return true;
}
