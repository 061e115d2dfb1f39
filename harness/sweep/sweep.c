/*
 * Measures a workload at sizes that double, then at those that narrow each crossing. Every variant
 * that is still in the race runs at every size, in turns with the baseline.
 */
#include "harness/sweep/sweep.h"

#include "harness/base/error.h"
#include "harness/base/process.h"
#include "harness/sweep/ladder.h"
#include "results/grid/breakeven.h"

#include <math.h>

/* With the 11 first sizes of three decades, one variant gets 25 in all. */
#define REFINEMENTS 14
#define REFINEMENTS_PER_FURTHER_VARIANT 6

typedef struct {
    Campaign *campaign;
    const Subject *subject;
    const Ladder *ladder;
    GArray *curves; /* a Curve for each variant; the baseline's stays empty */
    char *limit;    /* why the range ended early for all */
    guint n_sizes;
} Sweep;

bool sweep_check(const Plan *plan, const SweepRange *range, GError **error)
{
    if (plan->variants->len < 2) {
        return harness_fail(error, "a sweep needs a variant besides the baseline");
    }
    for (guint i = 0; i < plan->subjects->len; i++) {
        const Workload *workload = ((const Subject *)plan->subjects->pdata[i])->workload;
        Ladder ladder;

        if (workload_has_main(workload) && !workload->has_placeholders) {
            return harness_fail(
                error, "%s: there is nothing to sweep: put {n} in its --arguments, or in a -D",
                workload->name);
        }
        if (!ladder_init(&ladder, workload->signature, plan->site.options, range->param, error) ||
            !ladder_check(&ladder, range->from, range->to, error)) {
            g_prefix_error(error, "%s: ", workload->name);
            return false;
        }
    }
    return true;
}

static guint count_steps(const SweepRange *range)
{
    return (guint)fmax(ceil(log2((double)range->to / (double)range->from) - 1e-9), 2);
}

guint sweep_most_sizes(const Plan *plan, const SweepRange *range)
{
    return count_steps(range) + 1 + REFINEMENTS +
           REFINEMENTS_PER_FURTHER_VARIANT * (plan->variants->len - 2);
}

static bool is_out_of_race(const Curve *curve, int64_t n)
{
    guint reach = curve_reach(curve);

    return curve_obstacle(curve) != NULL ||
           (reach < curve->points->len && n > g_array_index(curve->points, CurvePoint, reach).n);
}

static void add_point(const Curve *curve, CurvePoint point)
{
    guint place = curve->points->len;

    while (place > 0 && g_array_index(curve->points, CurvePoint, place - 1).n > point.n) {
        place--;
    }
    if (point.cell != NULL && point.base != NULL) {
        g_array_insert_val(curve->points, place, point);
    }
}

static bool measure_size(Sweep *sweep, int64_t n, GError **error)
{
    const Plan *plan = sweep->campaign->plan;
    g_autofree bool *skips = g_new0(bool, plan->variants->len);
    g_autoptr(GError) obstacle = NULL;
    guint n_racing = 0;

    for (guint v = 0; v < plan->variants->len; v++) {
        skips[v] =
            v != plan->baseline && is_out_of_race(&g_array_index(sweep->curves, Curve, v), n);
        n_racing += v != plan->baseline && !skips[v];
    }
    if (n_racing == 0) {
        return true;
    }
    g_autofree Size *size = ladder_size(sweep->ladder, n, &obstacle);
    if (size == NULL) {
        sweep->limit = g_strdup(obstacle->message);
        return true;
    }
    Case measured = { sweep->subject, size };
    sweep->n_sizes++;
    if (!campaign_measure(sweep->campaign, &measured, skips, error)) {
        return false;
    }
    for (guint v = 0; v < plan->variants->len; v++) {
        if (v != plan->baseline && !skips[v]) {
            add_point(&g_array_index(sweep->curves, Curve, v),
                      (CurvePoint){ n, campaign_find(sweep->campaign, &measured, v),
                                    campaign_find(sweep->campaign, &measured, plan->baseline) });
        }
    }
    return true;
}

static bool sample(Sweep *sweep, const SweepRange *range, GError **error)
{
    guint n_steps = count_steps(range);
    int64_t last = 0;

    for (guint step = 0; step <= n_steps && sweep->limit == NULL && process_interrupt() == 0;
         step++) {
        double aim = (double)range->from *
                     pow((double)range->to / (double)range->from, (double)step / n_steps);
        int64_t n = ladder_snap(sweep->ladder, aim, range->from, range->to);

        if (n > last && !measure_size(sweep, n, error)) {
            return false;
        }
        last = MAX(last, n);
    }
    return true;
}

static bool refine(Sweep *sweep, guint most_sizes, GError **error)
{
    for (guint tries = sweep->n_sizes; tries < most_sizes && process_interrupt() == 0; tries++) {
        g_autofree char *limit = g_steal_pointer(&sweep->limit);
        Wish best = { 0, 0 };

        for (guint v = 0; v < sweep->curves->len; v++) {
            Wish wish = curve_wish(&g_array_index(sweep->curves, Curve, v));

            best = wish.urgency > best.urgency ? wish : best;
        }
        bool ok = best.n == 0 || measure_size(sweep, best.n, error);
        /* A size within the range that cannot be had now does not shorten the range. */
        g_free(sweep->limit);
        sweep->limit = g_steal_pointer(&limit);
        if (!ok || best.n == 0) {
            return ok;
        }
    }
    return true;
}

/* A resumed sweep arrives at the verdicts that it has recorded before. */
static bool is_recorded(const Campaign *campaign, const json_t *line)
{
    static const char *const keys[] = { "type", "workload", "variant", "baseline",
                                        "mode", "params",   "swept",   "crossings" };

    for (guint i = 0; i < campaign->results->findings->len; i++) {
        const Finding *finding = campaign->results->findings->pdata[i];
        bool is_same = finding->origin->place == campaign->place;

        for (size_t k = 0; is_same && k < G_N_ELEMENTS(keys); k++) {
            const json_t *value = json_object_get(line, keys[k]);

            is_same = value == NULL || json_equal(value, json_object_get(finding->line, keys[k]));
        }
        if (is_same) {
            return true;
        }
    }
    return false;
}

static bool conclude(const Sweep *sweep, GError **error)
{
    for (guint v = 0; v < sweep->curves->len && process_interrupt() == 0; v++) {
        const Curve *curve = &g_array_index(sweep->curves, Curve, v);
        g_autoptr(json_t) lines = curve->points->len > 0
                                      ? breakeven_describe(curve, sweep->ladder->name, sweep->limit)
                                      : NULL;

        for (size_t i = 0; i < json_array_size(lines); i++) {
            json_t *line = json_array_get(lines, i);

            json_object_set_new(line, "params", ladder_names(sweep->ladder));
            if (!is_recorded(sweep->campaign, line) &&
                !campaign_record(sweep->campaign, line, error)) {
                return false;
            }
        }
    }
    return true;
}

static int64_t snap(const void *ladder, double n, int64_t least, int64_t most)
{
    return ladder_snap(ladder, n, least, most);
}

static void curve_clear(void *curve)
{
    g_array_unref(((Curve *)curve)->points);
}

bool sweep_run(Campaign *campaign, const Subject *subject, const SweepRange *range, GError **error)
{
    const Plan *plan = campaign->plan;
    g_autoptr(GArray) curves = g_array_new(FALSE, FALSE, sizeof(Curve));
    guint most_sizes = sweep_most_sizes(plan, range);
    Ladder ladder;
    Sweep sweep = { campaign, subject, &ladder, curves, NULL, 0 };

    g_array_set_clear_func(curves, curve_clear);
    for (guint v = 0; v < plan->variants->len; v++) {
        Curve curve = { g_array_new(FALSE, FALSE, sizeof(CurvePoint)), snap, &ladder };

        g_array_append_val(curves, curve);
    }
    bool ok = ladder_init(&ladder, subject->workload->signature, plan->site.options, range->param,
                          error) &&
              sample(&sweep, range, error) && refine(&sweep, most_sizes, error) &&
              conclude(&sweep, error);
    progress_skip(&campaign->progress, most_sizes - sweep.n_sizes);
    g_free(sweep.limit);
    return ok;
}
