/*
 * Makes one array of the rows that a table points to. They stay where they are if they lie close
 * together, and among no other array's. Else they are copied side by side. Either way, rows that
 * overlap one another still do.
 */
#include "devices/rows/rows.h"

#include "devices/base/error.h"
#include "devices/memory/twin.h"
#include "devices/offload/overlap.h"
#include "devices/offload/resident.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

#define NULL_START LLONG_MIN

typedef struct {
    const BeRowSet *set;
    size_t n_arrays;
    const BeArray *arrays;
} Loop;

static _Thread_local char message[256];

static const char *say(const char *reason, const char *name, const char *other)
{
    g_autoptr(GString) text = g_string_new(reason);

    g_string_replace(text, "%s", name, 1);
    g_string_replace(text, "%o", other, 1);
    g_strlcpy(message, text->str, sizeof message);
    return message;
}

static RowState *state_of(const BeRows *rows)
{
    return rows->state;
}

/* Returns the name of another array that `memory` overlaps, where one of the two is written. */
static const char *find_overlap(const Loop *loop, const BeRows *rows, const Ranges *memory)
{
    bool is_written = rows->flags & BE_ROWS_WRITTEN;

    for (size_t i = 0; i < loop->n_arrays; i++) {
        Footprint footprint;

        overlap_footprint(&loop->arrays[i], &footprint);
        if (ranges_overlap(memory, is_written ? footprint.used : footprint.written)) {
            return loop->arrays[i].name;
        }
    }
    for (const BeRows *other = loop->set->rows; other < loop->set->rows + loop->set->count;
         other++) {
        if (other == rows || other->state == NULL || !(other->flags & BE_ROWS_USED) ||
            !((rows->flags | other->flags) & BE_ROWS_WRITTEN)) {
            continue;
        }
        bool is_in_place = other->host != NULL && state_of(other)->copy == NULL;

        if (is_in_place && memory != state_of(rows)->memory
                ? ranges_overlap(memory, range_of(other->host, (size_t)other->size_bytes))
                : ranges_meet(memory, state_of(other)->memory)) {
            return other->name;
        }
    }
    return NULL;
}

static bool is_table(const Loop *loop, const BeRows *rows)
{
    bool is = false;

    for (size_t i = 0; i < loop->set->count; i++) {
        is |= loop->set->rows[i].parent == rows - loop->set->rows;
    }
    return is;
}

/* Returns the distance from each row to the next, or -1 unless it is one and the same. */
static long long find_pitch(const BeRows *rows)
{
    const GArray *all = state_of(rows)->rows;
    const Row *first = (const Row *)all->data;
    long long width = rows->columns.end - rows->columns.first;
    long long pitch = all->len > 1 ? (long long)(first[1].start - first->start) /
                                         (long long)(first[1].index - first->index)
                                   : width;

    for (const Row *row = first; row < first + all->len; row++) {
        pitch =
            row->start == first->start + (row->index - first->index) * (size_t)pitch ? pitch : -1;
    }
    return pitch >= width && pitch % rows->item_bytes == 0 ? pitch : -1;
}

/* A gap that is shorter than a page is as well mapped as the rows around it. */
static bool can_stay(const Loop *loop, const BeRows *rows)
{
    const RowState *state = state_of(rows);
    g_autoptr(Ranges) hull = ranges_of(ranges_hull(state->memory));
    bool can = (rows->flags & BE_ROWS_USED) && hull->len > 0 && !is_table(loop, rows) &&
               (!(rows->flags & BE_ROWS_EVEN) || find_pitch(rows) >= 0);

    for (guint i = 1; can && i < state->memory->len; i++) {
        Range range = ranges_at(state->memory, i);

        can = (range_size(state->block) > 0 ||
               range.start - ranges_at(state->memory, i - 1).end < (size_t)getpagesize()) &&
              (range.start - ranges_at(hull, 0).start) % (size_t)rows->unit_bytes == 0;
    }
    return can && find_overlap(loop, rows, hull) == NULL &&
           (state->is_readable || twin_probe(ranges_at(hull, 0), NULL));
}

/* Returns the stretch that holds a row, which is usually the one that held the last, or the next.
 */
static const Stretch *stretch_of(const GArray *stretches, const Row *row, const Stretch *last)
{
    const Stretch *low = (const Stretch *)stretches->data;
    const Stretch *high = low + stretches->len;

    for (const Stretch *near = last; near < high && near <= last + 1; near++) {
        if (near->host.start <= row->used.start && row->used.start < near->host.end) {
            return near;
        }
    }
    while (high - low > 1) {
        const Stretch *middle = low + (high - low) / 2;

        *(middle->host.start <= row->used.start ? &low : &high) = middle;
    }
    return low;
}

static void add_stretch(BeRows *rows, Range host, size_t at)
{
    g_array_append_val(state_of(rows)->stretches, ((Stretch){ host, at }));
    rows->size_bytes = MAX(rows->size_bytes, (long long)(at + range_size(host)));
}

/* Returns false if two rows that overlap are not a whole number of items apart. */
static bool lay_out(BeRows *rows, bool stays, long long alignment)
{
    RowState *state = state_of(rows);
    bool ok = true;

    for (guint i = 0; i < (stays ? 1 : state->memory->len); i++) {
        add_stretch(rows, stays ? ranges_hull(state->memory) : ranges_at(state->memory, i),
                    (size_t)((rows->size_bytes + rows->item_bytes - 1) / rows->item_bytes *
                             rows->item_bytes));
    }
    const Stretch *stretch = (const Stretch *)state->stretches->data;

    for (guint i = 0; i < state->rows->len; i++) {
        const Row *row = &g_array_index(state->rows, Row, i);

        stretch = range_size(row->used) > 0 ? stretch_of(state->stretches, row, stretch) : stretch;
        long long start = range_size(row->used) > 0
                              ? (long long)(stretch->at + row->start - stretch->host.start)
                              : 0;

        ok &= start % alignment == 0;
        state->starts[row->index] = start / rows->unit_bytes;
    }
    return ok;
}

/* Each row gets room for all the columns. Returns false if rows that are written overlap. */
static bool lay_out_evenly(BeRows *rows, bool stays)
{
    const RowState *state = state_of(rows);
    const Row *first = (const Row *)state->rows->data;
    long long item = rows->item_bytes;
    long long before =
        (rows->columns.first < 0 ? rows->columns.first - item + 1 : rows->columns.first) / item *
        item;
    long long pitch =
        stays ? find_pitch(rows) : MAX((rows->columns.end - before + item - 1) / item * item, 0);
    long long origin =
        state->rows->len == 0
            ? 0
            : (stays ? (long long)(first->start - ranges_hull(state->memory).start) : -before) -
                  (long long)first->index * pitch;
    size_t sum_bytes = 0;

    for (const Row *row = first; row < first + state->rows->len; row++) {
        add_stretch(rows, row->used,
                    (size_t)(origin + (long long)row->index * pitch) +
                        (row->used.start - row->start) * (range_size(row->used) > 0));
        g_array_set_size(state->stretches, state->stretches->len - (range_size(row->used) == 0));
        sum_bytes += range_size(row->used);
    }
    rows->size_bytes =
        stays ? (long long)range_size(ranges_hull(state->memory))
        : state->rows->len > 0
            ? (long long)(first[state->rows->len - 1].index - first->index + 1) * pitch
            : 0;
    rows->origin = origin / rows->unit_bytes;
    rows->pitch = pitch / rows->unit_bytes;
    return !(rows->flags & BE_ROWS_WRITTEN) || sum_bytes == ranges_size(state->memory);
}

static bool copy_in(BeCall *call, BeRows *rows)
{
    RowState *state = state_of(rows);
    bool ok = true;

    rows->host = state->copy = be_borrow(rows->size_bytes + 1, 1);
    be_host_reads(call, (const void *)ranges_hull(state->memory).start,
                  range_size(ranges_hull(state->memory)));
    for (guint i = 0; ok && i < state->stretches->len; i++) {
        Stretch stretch = g_array_index(state->stretches, Stretch, i);

        ok = state->is_readable || twin_probe(stretch.host, NULL);
        memcpy(state->copy + stretch.at, (const void *)stretch.host.start,
               ok ? range_size(stretch.host) : 0);
    }
    if (ok && (rows->flags & BE_ROWS_WRITTEN)) {
        state->twin =
            memcpy(be_borrow(rows->size_bytes + 1, 1), state->copy, (size_t)rows->size_bytes);
    }
    return ok;
}

static const char *place(const Loop *loop, BeRows *rows)
{
    RowState *state = state_of(rows);
    bool stays = can_stay(loop, rows);

    state->stretches = g_array_new(FALSE, FALSE, sizeof(Stretch));
    rows->starts = state->starts = be_borrow(rows->n_starts + 1, sizeof *state->starts);
    for (long long i = 0; i < rows->n_starts; i++) {
        state->starts[i] = NULL_START;
    }
    if (!(rows->flags & BE_ROWS_EVEN
              ? lay_out_evenly(rows, stays)
              : lay_out(rows, stays, is_table(loop, rows) ? rows->item_bytes : rows->unit_bytes))) {
        return "rows of '%s' overlap";
    }
    rows->host = stays ? (const void *)ranges_hull(state->memory).start : NULL;
    return stays || !(rows->flags & BE_ROWS_USED) || copy_in(loop->set->call, rows)
               ? NULL
               : "it may use more of '%s' than there is";
}

/* A table is laid out before its rows are found. The others wait until all are, to see who is near.
 */
const char *be_rows_gather(const BeRowSet *set, size_t n_arrays, const BeArray *arrays)
{
    KEEP_ERRNO;
    const Loop loop = { set, n_arrays, arrays };

    for (size_t i = 0; i < 2 * set->count; i++) {
        BeRows *rows = &set->rows[i % set->count];
        const char *obstacle = NULL;

        if (i < set->count) {
            rows->state = g_memdup2(&(RowState){ g_array_new(FALSE, FALSE, sizeof(Row)),
                                                 ranges_new(), .is_readable = true },
                                    sizeof(RowState));
            obstacle = rows_find(rows, rows->parent >= 0 ? &set->rows[rows->parent] : NULL);
        }
        const char *other = i >= set->count && (rows->flags & BE_ROWS_USED)
                                ? find_overlap(&loop, rows, state_of(rows)->memory)
                                : NULL;

        obstacle = other != NULL ? "'%s' and '%o' overlap, and one is written"
                   : obstacle == NULL && is_table(&loop, rows) == (i < set->count)
                       ? place(&loop, rows)
                       : obstacle;
        if (obstacle != NULL) {
            return say(obstacle, rows->name, other != NULL ? other : "");
        }
    }
    return NULL;
}

static void give_back(BeCall *call, const void *memory, long long size_bytes)
{
    if (memory != NULL) {
        resident_drop(call, range_of(memory, (size_t)size_bytes));
        be_give_back((const void *)&memory);
    }
}

/* Other objects may lie between rows in several blocks, and nobody would tell of their changes. */
static void scatter(BeCall *call, const BeRows *rows)
{
    RowState *state = state_of(rows);

    if (state->twin != NULL || (state->copy == NULL && range_size(state->block) == 0)) {
        resident_return(call,
                        range_of(rows->host, rows->host != NULL ? (size_t)rows->size_bytes : 0));
    }
    if (state->twin != NULL) {
        resident_return(call, ranges_hull(state->memory));
    }
    for (guint i = 0; state->twin != NULL && i < state->stretches->len; i++) {
        Stretch stretch = g_array_index(state->stretches, Stretch, i);

        twin_merge(stretch.host, state->copy + stretch.at, state->twin + stretch.at,
                   (size_t)rows->unit_bytes);
    }
    give_back(call, state->copy, rows->size_bytes);
    give_back(NULL, state->twin, rows->size_bytes);
    give_back(call, state->starts, rows->n_starts * (long long)sizeof *state->starts);
    g_clear_pointer(&state->stretches, g_array_unref);
    g_array_unref(state->rows);
    g_array_unref(state->memory);
    g_free(state);
}

void be_rows_scatter(const BeRowSet *set)
{
    KEEP_ERRNO;

    for (size_t i = 0; i < set->count && set->rows[i].state != NULL; i++) {
        scatter(set->call, &set->rows[i]);
    }
}
