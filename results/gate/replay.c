/* Replays gates from recorded pairs. They are drawn in blocks, which keeps bursts of noise whole.
 */
#include "results/gate/replay.h"

#include <math.h>

#define BLOCK_PAIRS 10
#define LEAST_PAIRS (3 * BLOCK_PAIRS)

typedef struct {
    const json_t *ratios;
    double pair_ns;
} PoolCell;

static bool add_cell(Pool *pool, const json_t *line, GError **error)
{
    PoolCell cell = { json_object_get(line, "ratios"), json_number_at(line, "pair_ns") };

    if (gate_verdict_of(line) == GATE_SKIPPED) {
        return true;
    }
    if (json_array_size(cell.ratios) < (size_t)LEAST_PAIRS || !(cell.pair_ns > 0)) {
        return results_fail(
            error, "'%s' has %zu pairs, and a replay needs %d; record with 'gate --use-all-time'",
            json_text_at(line, "name"), json_array_size(cell.ratios), LEAST_PAIRS);
    }
    pool->n_pairs += (guint)json_array_size(cell.ratios);
    g_array_append_val(pool->cells, cell);
    return true;
}

Pool *pool_new(const Results *results, GError **error)
{
    g_autoptr(Pool) pool = g_new0(Pool, 1);
    const Origin *origin = NULL;

    pool->cells = g_array_new(FALSE, FALSE, sizeof(PoolCell));
    for (guint i = results->findings->len; i-- > 0;) {
        const Finding *finding = results->findings->pdata[i];
        const char *type = json_text_at(finding->line, "type");

        if (origin == NULL && g_str_equal(type, TYPE_GATE)) {
            origin = finding->origin;
            pool->check_ns = fmax(json_number_at(finding->line, "check_ns"), 0);
        }
        if (finding->origin == origin && g_str_equal(type, TYPE_GATE_CELL) &&
            !add_cell(pool, finding->line, error)) {
            return NULL;
        }
    }
    if (pool->cells->len == 0) {
        results_fail(error, "it holds no gate that timed a cell");
        return NULL;
    }
    return g_steal_pointer(&pool);
}

void pool_free(Pool *pool)
{
    g_array_unref(pool->cells);
    g_free(pool);
}

static GateVerdict replay(const Pool *pool, Terms terms, double slowdown, GRand *random,
                          double *elapsed_ns)
{
    g_autoptr(Referee) referee = referee_new(terms, pool->cells->len);
    g_autofree size_t *places = g_new0(size_t, pool->cells->len);
    guint slowed = (guint)g_rand_int_range(random, 0, (gint32)pool->cells->len);
    GateVerdict verdict = GATE_PASS;
    guint index = 0;

    for (guint i = 0; i < pool->cells->len; i++) {
        referee_contest(referee, i)->is_timed = true;
    }
    for (*elapsed_ns = pool->check_ns; referee_next(referee, *elapsed_ns, &index);) {
        const PoolCell *cell = &g_array_index(pool->cells, PoolCell, index);
        size_t count = json_array_size(cell->ratios);

        if (referee_contest(referee, index)->ratios->len % BLOCK_PAIRS == 0) {
            places[index] = (size_t)g_rand_int_range(random, 0, (gint32)count);
        }
        double ratio = json_number_value(json_array_get(cell->ratios, places[index]++ % count));
        referee_add_pair(referee, index, index == slowed ? ratio * slowdown : ratio, cell->pair_ns);
        *elapsed_ns += cell->pair_ns;
    }
    for (guint i = 0; i < pool->cells->len; i++) {
        Ruling ruling = referee_contest(referee, i)->ruling;

        verdict = MAX(verdict, ruling == RULING_FAIL   ? GATE_FAIL
                               : ruling == RULING_OPEN ? GATE_UNDECIDED
                                                       : GATE_PASS);
    }
    return verdict;
}

Replays pool_replay(const Pool *pool, Terms terms, double slowdown, guint n_gates, guint32 seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    g_autofree double *times_ns = g_new(double, n_gates);
    Replays replays = { 0 };

    for (guint i = 0; i < n_gates; i++) {
        replays.counts[replay(pool, terms, slowdown, random, &times_ns[i])]++;
        replays.longest_ns = fmax(replays.longest_ns, times_ns[i]);
    }
    replays.median_ns = stats_median(times_ns, n_gates);
    return replays;
}
