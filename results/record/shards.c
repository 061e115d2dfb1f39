/* Checks that some folders hold all of a sharded campaign, once. */
#include "results/record/shards.h"

#include "results/base/groups.h"

/* What one folder holds of one campaign's shard. */
typedef struct {
    const char *folder;
    const Results *results;
    const json_t *run;
    int index;
    int count;
} Shard;

static bool is_of(const json_t *run, const Shard *shard)
{
    return g_str_equal(json_text_at(run, "campaign"), json_text_at(shard->run, "campaign")) &&
           json_equal(json_object_get(run, "shard"), json_object_get(shard->run, "shard"));
}

/* A run that was resumed has several lines, but is one shard. */
static void add_shards(GArray *shards, const Results *results, const char *folder)
{
    guint first = shards->len;

    for (size_t r = 0; r < json_array_size(results->runs); r++) {
        const json_t *run = json_array_get(results->runs, r);
        Shard shard = { folder, results, run,
                        (int)json_integer_value(json_array_get(json_object_get(run, "shard"), 0)),
                        (int)json_integer_value(json_array_get(json_object_get(run, "shard"), 1)) };
        guint known = first;

        while (known < shards->len && !is_of(run, &g_array_index(shards, Shard, known))) {
            known++;
        }
        if (known == shards->len && shard.index >= 1 && shard.index <= shard.count &&
            shard.count <= MAX_SHARDS) {
            g_array_append_val(shards, shard);
        }
    }
}

/* Counts cells or, for a sweep, the variants of a workload that have their verdict. */
static guint count_done(const Shard *shard)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    bool is_sweep = g_str_equal(json_text_at(shard->run, "purpose"), "sweep");

    for (guint i = 0; !is_sweep && i < shard->results->cells->len; i++) {
        const Result *cell = shard->results->cells->pdata[i];
        g_autofree char *name = result_name(cell);

        if (is_of(cell->origin->run, shard)) {
            g_hash_table_add(seen, g_strjoin("\n", cell->origin->place, name, NULL));
        }
    }
    for (guint i = 0; is_sweep && i < shard->results->findings->len; i++) {
        const Finding *finding = shard->results->findings->pdata[i];

        if (is_of(finding->origin->run, shard) &&
            *json_text_at(finding->line, "baseline") != '\0') {
            g_hash_table_add(seen, g_strjoin("\n", finding->origin->place,
                                             json_text_at(finding->line, "workload"),
                                             json_text_at(finding->line, "variant"), NULL));
        }
    }
    return g_hash_table_size(seen);
}

/* `shards` are all of one campaign. */
static bool check_campaign(const GPtrArray *shards, GPtrArray *gaps, GError **error)
{
    int count = ((const Shard *)shards->pdata[0])->count;
    g_autofree const Shard **found = g_new0(const Shard *, (size_t)count + 1);
    g_autoptr(GString) missing = g_string_new(NULL);

    for (guint i = 0; i < shards->len; i++) {
        const Shard *shard = shards->pdata[i];
        double planned = json_number_at(shard->run, "planned");

        if (shard->count != count) {
            return results_fail(error, "'%s' is shard %d/%d, but '%s' is one of %d", shard->folder,
                                shard->index, shard->count,
                                ((const Shard *)shards->pdata[0])->folder, count);
        }
        if (found[shard->index] != NULL) {
            return results_fail(error, "shard %d/%d is duplicated: it is in both '%s' and '%s'",
                                shard->index, count, found[shard->index]->folder, shard->folder);
        }
        found[shard->index] = shard;
        if (count_done(shard) < planned) {
            g_ptr_array_add(
                gaps, g_strdup_printf(
                          "shard %d/%d in '%s' is unfinished, with %u of %g; --resume completes it",
                          shard->index, count, shard->folder, count_done(shard), planned));
        }
    }
    for (int index = 1; index <= count; index++) {
        if (found[index] == NULL) {
            g_string_append_printf(missing, "%s%d/%d", missing->len > 0 ? ", " : "", index, count);
        }
    }
    if (missing->len > 0) {
        g_ptr_array_add(gaps,
                        g_strdup_printf("missing: shard %s of the campaign that '%s' belongs to",
                                        missing->str, ((const Shard *)shards->pdata[0])->folder));
    }
    return true;
}

bool shards_check(const GPtrArray *parts, char *const *folders, GPtrArray *gaps, GError **error)
{
    g_autoptr(GArray) shards = g_array_new(FALSE, FALSE, sizeof(Shard));
    g_autoptr(Groups) campaigns = groups_new();
    bool ok = true;

    for (guint i = 0; i < parts->len; i++) {
        add_shards(shards, parts->pdata[i], folders[i]);
    }
    for (guint i = 0; i < shards->len; i++) {
        const Shard *shard = &g_array_index(shards, Shard, i);

        groups_add(campaigns, json_text_at(shard->run, "campaign"), shard);
    }
    for (guint i = 0; ok && i < campaigns->lists->len; i++) {
        ok = check_campaign(campaigns->lists->pdata[i], gaps, error);
    }
    return ok;
}
