/* Follows the pointers of a table, and finds how much of the memory behind each a loop may use. */
#include "devices/memory/twin.h"
#include "devices/process/heap.h"
#include "devices/rows/rows.h"

#include <string.h>

static long long divided_down(long long a, long long b)
{
    return a / b - (a % b < 0);
}

/* A row ends where its block does, whatever the subscripts might be. */
static bool add_row(const BeRows *rows, RowState *state, size_t index, uintptr_t start,
                    Range *last_block)
{
    long long item = rows->item_bytes;
    Range block = start >= last_block->start && start < last_block->end
                      ? *last_block
                      : heap_find((const void *)start, false);
    BeSpan items = { divided_down(rows->columns.first, item),
                     -divided_down(-rows->columns.end, item) };

    if (range_size(block) > 0) {
        BeSpan whole = { -(long long)(start - block.start) / item,
                         (long long)(block.end - start) / item };

        items = rows->has_columns
                    ? (BeSpan){ MAX(items.first, whole.first), MIN(items.end, whole.end) }
                    : whole;
    } else if (!rows->has_columns) {
        return false;
    }
    items = items.first < items.end ? items : (BeSpan){ 0, 0 };
    Row row = { index,
                start,
                { start + (uintptr_t)(items.first * item),
                  start + (uintptr_t)(items.end * item) } };

    state->block =
        state->rows->len == 0 || block.start == state->block.start ? block : (Range){ 0, 0 };
    state->is_readable &= range_size(block) > 0;
    *last_block = block;
    g_array_append_val(state->rows, row);
    return true;
}

/* The table's items from `first` on lie in `items`. */
static bool add_rows(BeRows *rows, Range items, size_t first)
{
    size_t stride = (size_t)rows->stride_bytes;
    Range last_block = { 0, 0 };

    for (uintptr_t at = items.start; at + stride <= items.end; at += stride, first++) {
        uintptr_t start = 0;

        memcpy(&start, (const char *)at + rows->pointer_bytes, sizeof start);
        rows->n_starts = MAX(rows->n_starts, (long long)first + 1);
        if (start != 0 && !add_row(rows, rows->state, first, start, &last_block)) {
            return false;
        }
    }
    return true;
}

static Range entries_from(const BeRows *rows, uintptr_t table)
{
    return rows->entries.first < rows->entries.end
               ? (Range){ table + (uintptr_t)(rows->entries.first * rows->stride_bytes),
                          table + (uintptr_t)(rows->entries.end * rows->stride_bytes) }
               : (Range){ table, table };
}

static const char *add_from_table(BeRows *rows)
{
    uintptr_t table = (uintptr_t)rows->table;
    Range object = rows->table_bytes >= 0 ? range_of(rows->table, (size_t)rows->table_bytes)
                                          : heap_find(rows->table, false);
    Range items = rows->has_entries ? entries_from(rows, table) : object;

    if (table == 0) {
        return NULL;
    }
    items = range_size(object) > 0 ? range_common(items, object) : items;
    if (!rows->has_entries && range_size(object) == 0) {
        return "the number of pointers in '%s' is not known, as its allocation was not seen";
    }
    if (items.start < table) {
        return "'%s' may be used before its start";
    }
    if (range_size(object) == 0 && !twin_probe(items, NULL)) {
        return "it may use more of '%s' than there is";
    }
    return add_rows(rows, items, (items.start - table) / (size_t)rows->stride_bytes)
               ? NULL
               : "the length of a row of '%s' is not known, as its allocation was not seen";
}

static const char *add_from_parent(BeRows *rows, const RowState *parent)
{
    for (guint i = 0; i < parent->stretches->len; i++) {
        Stretch stretch = g_array_index(parent->stretches, Stretch, i);

        if (!parent->is_readable && !twin_probe(stretch.host, NULL)) {
            return "it may use more of '%s' than there is";
        }
        if (!add_rows(rows, stretch.host, stretch.at / (size_t)rows->stride_bytes)) {
            return "the length of a row of '%s' is not known, as its allocation was not seen";
        }
    }
    return NULL;
}

static int compare_ranges(const void *a, const void *b)
{
    return (((const Range *)a)->start > ((const Range *)b)->start) -
           (((const Range *)a)->start < ((const Range *)b)->start);
}

/* What lies between rows of one block is of the same array, and goes with them. */
static void join(const BeRows *rows, RowState *state)
{
    g_autoptr(GArray) all = g_array_sized_new(FALSE, FALSE, sizeof(Range), state->rows->len);
    Range hull = { 0, 0 };
    bool ascends = true;

    for (guint i = 0; i < state->rows->len; i++) {
        Range used = g_array_index(state->rows, Row, i).used;

        ascends &= all->len == 0 || g_array_index(all, Range, all->len - 1).start <= used.start;
        hull = range_hull(hull, used);
        g_array_append_vals(all, &used, range_size(used) > 0);
    }
    if (range_size(state->block) > 0 && !(rows->flags & (BE_ROWS_WRITTEN | BE_ROWS_EVEN)) &&
        (rows->flags & BE_ROWS_USED) && !ascends) {
        ranges_add(state->memory, hull);
        return;
    }
    if (!ascends) {
        g_array_sort(all, compare_ranges);
    }
    for (guint i = 0; i < all->len; i++) {
        Range used = g_array_index(all, Range, i);
        Range *last = state->memory->len > 0
                          ? &g_array_index(state->memory, Range, state->memory->len - 1)
                          : NULL;

        if (last != NULL && used.start <= last->end) {
            last->end = MAX(last->end, used.end);
        } else {
            g_array_append_val(state->memory, used);
        }
    }
}

const char *rows_find(BeRows *rows, const BeRows *parent)
{
    const char *obstacle =
        parent != NULL ? add_from_parent(rows, parent->state) : add_from_table(rows);

    join(rows, rows->state);
    return obstacle;
}
