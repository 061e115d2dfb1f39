/* Follows cells through many folders, in the order of their commits. */
#include "results/grid/history.h"

#include <math.h>
#include <string.h>

#define SHORT_COMMIT 7

typedef struct {
    char *label;
    const json_t *run;
    GPtrArray *cells;
} Stage;

static void stage_free(void *data)
{
    Stage *stage = data;

    g_ptr_array_unref(stage->cells);
    g_free(stage->label);
    g_free(stage);
}

static void track_free(void *data)
{
    Track *track = data;

    g_array_unref(track->changes);
    g_free(track->values);
    g_free((void *)track->cells);
    g_free(track->setting);
    g_free(track);
}

static char *label_stage(const json_t *run, const char *folder)
{
    const char *commit = json_text_at(run, "commit");

    if (*commit == '\0') {
        g_autofree char *name = g_path_get_basename(folder);

        return g_utf8_make_valid(name, -1);
    }
    g_autofree char *start =
        g_utf8_substring(commit, 0, MIN(g_utf8_strlen(commit, -1), SHORT_COMMIT));
    return g_strconcat(start, json_is_true(json_object_get(run, "dirty")) ? "+" : "", NULL);
}

/* The grid has dropped cells that were measured again, so this goes back to the results. */
static void add_stages(GPtrArray *stages, const Grid *grid, const char *folder)
{
    g_autoptr(Groups) commits = groups_new();

    for (guint i = 0; i < grid->results->cells->len; i++) {
        const Result *cell = grid->results->cells->pdata[i];

        if (grid->selection.workloads == NULL ||
            texts_contain(grid->selection.workloads, cell->workload)) {
            groups_add(commits, json_text_at(cell->origin->run, "commit"), cell);
        }
    }
    for (guint i = 0; i < commits->lists->len; i++) {
        GPtrArray *cells = commits->lists->pdata[i];
        const json_t *run = ((const Result *)cells->pdata[0])->origin->run;
        Stage stage = { label_stage(run, folder), run, g_ptr_array_ref(cells) };

        g_ptr_array_add(stages, g_memdup2(&stage, sizeof stage));
    }
}

static int compare_stages(const void *a, const void *b, void *key)
{
    return strcmp(json_text_at((*(Stage *const *)a)->run, key),
                  json_text_at((*(Stage *const *)b)->run, key));
}

/* The sort is stable: ties, and folders without dates, stay in the order given. */
static void sort_stages(GPtrArray *stages, const char *key)
{
    for (guint i = 0; i < stages->len; i++) {
        if (*json_text_at(((const Stage *)stages->pdata[i])->run, key) == '\0') {
            return;
        }
    }
    g_ptr_array_sort_with_data(stages, compare_stages, (char *)key);
}

static char *describe_setting(const Result *cell)
{
    const json_t *machine = json_object_get(cell->origin->run, "machine");
    g_autofree char *size = result_size_text(cell);

    return g_strdup_printf("%s%s%s, %s", size, *size != '\0' ? ", " : "",
                           json_is_object(machine) ? json_text_at(machine, "cpu")
                                                   : "unknown machine",
                           cell->origin->conditions);
}

static Track *track_for(GHashTable *tracks, GPtrArray *all, const Result *cell, guint n_stages)
{
    g_autofree char *setting = describe_setting(cell);
    g_autofree char *key = g_strjoin("\n", cell->workload, setting, cell->variant, NULL);
    Track *track = g_hash_table_lookup(tracks, key);

    if (track == NULL) {
        track = g_new0(Track, 1);
        track->example = cell;
        track->setting = g_steal_pointer(&setting);
        track->cells = g_new0(const Result *, n_stages);
        track->values = g_new(Ratio, n_stages);
        g_hash_table_insert(tracks, g_steal_pointer(&key), track);
        g_ptr_array_add(all, track);
    }
    return track;
}

static Ratio value_of(const Result *cell, const Track *base, guint stage, const char *baseline)
{
    const Result *against = base != NULL ? base->cells[stage] : NULL;

    if (baseline != NULL) {
        return ratio_of(cell,
                        cell != NULL && against != NULL &&
                                against->origin->place == cell->origin->place
                            ? against
                            : NULL,
                        MODE_WARM);
    }
    if (isnan(result_time_ns(cell, MODE_WARM))) {
        return (Ratio){ NAN, NAN, NAN };
    }
    return (Ratio){ cell->median_ns, cell->ci_low_ns, cell->ci_high_ns };
}

static void evaluate(Track *track, GHashTable *tracks, const History *history)
{
    g_autofree char *key =
        g_strjoin("\n", track->example->workload, track->setting, history->baseline, NULL);
    g_autofree double *medians = g_new(double, history->stages->len);

    for (guint s = 0; s < history->stages->len; s++) {
        track->values[s] =
            value_of(track->cells[s], g_hash_table_lookup(tracks, key), s, history->baseline);
        medians[s] = track->values[s].value;
    }
    track->changes = changes_find(medians, history->stages->len);
}

static void drop_unwanted(History *history, const GPtrArray *variants)
{
    for (guint i = history->tracks->len; i-- > 0;) {
        const char *variant = ((const Track *)history->tracks->pdata[i])->example->variant;

        if (g_strcmp0(variant, history->baseline) == 0 ||
            (variants != NULL && !texts_contain(variants, variant))) {
            g_ptr_array_remove_index(history->tracks, i);
        }
    }
}

/* Later runs of one commit are "abc1234 (2)" and so on. */
static char *number_label(Groups *seen, const char *label)
{
    groups_add(seen, label, label);
    guint count = groups_find(seen, label)->len;
    return count > 1 ? g_strdup_printf("%s (%u)", label, count) : g_strdup(label);
}

History *history_new(const GPtrArray *grids, char *const *folders, const char *baseline)
{
    g_autoptr(GHashTable) tracks = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) stages = g_ptr_array_new_with_free_func(stage_free);
    g_autoptr(Groups) labels = groups_new();
    History *history = g_new0(History, 1);

    *history = (History){ g_ptr_array_new_with_free_func(g_free),
                          g_ptr_array_new_with_free_func(track_free), baseline };
    for (guint i = 0; i < grids->len; i++) {
        add_stages(stages, grids->pdata[i], folders[i]);
    }
    sort_stages(stages, "date");
    sort_stages(stages, "commit_date");
    for (guint s = 0; s < stages->len; s++) {
        const Stage *stage = stages->pdata[s];

        g_ptr_array_add(history->stages, number_label(labels, stage->label));
        for (guint i = 0; i < stage->cells->len; i++) {
            track_for(tracks, history->tracks, stage->cells->pdata[i], stages->len)->cells[s] =
                stage->cells->pdata[i];
        }
    }
    for (guint i = 0; i < history->tracks->len; i++) {
        evaluate(history->tracks->pdata[i], tracks, history);
    }
    drop_unwanted(history, ((const Grid *)grids->pdata[0])->selection.variants);
    return history;
}

void history_free(History *history)
{
    g_ptr_array_unref(history->tracks);
    g_ptr_array_unref(history->stages);
    g_free(history);
}

Columns *history_table(const History *history)
{
    Columns *columns = columns_new("llllr", "workload|size|variant|from|time");

    for (guint i = 0; i < history->tracks->len; i++) {
        const Track *track = history->tracks->pdata[i];
        g_autofree char *size = result_size_text(track->example);

        for (guint k = 0; k < track->changes->len; k++) {
            const Change *change = &g_array_index(track->changes, Change, k);

            columns_add(columns, track->example->workload);
            columns_add(columns, size);
            columns_add(columns, track->example->variant);
            columns_add(columns, history->stages->pdata[change->index]);
            columns_add_quantity(columns, quantity_change(change->ratio));
        }
    }
    return columns;
}
