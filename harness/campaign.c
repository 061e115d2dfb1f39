/*
 * Measures all cells of a plan, case by case. Within a case the variants take turns, a process
 * each, in an order drawn anew for every pass, so that drift in the machine falls on all alike.
 */
#include "harness/campaign.h"

#include "harness/cell.h"
#include "harness/process.h"
#include "harness/progress.h"
#include "harness/provenance.h"
#include "harness/saving.h"

typedef struct {
    const Plan *plan;
    Store *store;
    Results *results;
    GRand *random;
    Progress progress;
} Campaign;

/* Writes the cells that have ended, and drops them. */
static bool retire_cells(Campaign *campaign, GPtrArray *cells, GError **error)
{
    for (guint i = 0; i < cells->len;) {
        if (!((const Cell *)cells->pdata[i])->is_finished) {
            i++;
            continue;
        }
        Result *result = cell_result(cells->pdata[i]);
        g_autoptr(json_t) line = result_to_json(result);
        g_ptr_array_add(campaign->results->cells, result);
        g_ptr_array_remove_index(cells, i);
        if (!store_append(campaign->store, line, error)) {
            return false;
        }
    }
    return true;
}

static GPtrArray *shuffled(const GPtrArray *cells, GRand *random)
{
    GPtrArray *order = g_ptr_array_new();

    for (guint i = 0; i < cells->len; i++) {
        g_ptr_array_insert(order, g_rand_int_range(random, 0, (gint32)i + 1), cells->pdata[i]);
    }
    return order;
}

static double fraction_done(const Plan *plan, const GPtrArray *cells)
{
    double left = 0;

    for (guint i = 0; i < cells->len; i++) {
        const Cell *cell = cells->pdata[i];

        left += 1 - (double)cell->samples->len / cell->schedule.processes;
    }
    return 1 - left / plan->variants->len;
}

static bool take_turns(Campaign *campaign, guint index, const char *title, GPtrArray *cells,
                       GError **error)
{
    const Case *measured = campaign->plan->cases->pdata[index];
    g_autoptr(Reference) reference =
        reference_compute(campaign->plan, measured->subject, measured->size);

    for (guint i = 0; i < reference->warnings->len; i++) {
        progress_say(&campaign->progress, "breakeven: warning: %s: %s", title,
                     (const char *)reference->warnings->pdata[i]);
    }
    if (!saving_write(reference, error)) {
        return false;
    }
    while (cells->len > 0 && process_interrupt() == 0) {
        g_autoptr(GPtrArray) order = shuffled(cells, campaign->random);

        for (guint i = 0; i < order->len && process_interrupt() == 0; i++) {
            cell_step(order->pdata[i], reference);
            if (!retire_cells(campaign, cells, error)) {
                return false;
            }
            double fraction = fraction_done(campaign->plan, cells);
            if (fraction > 0) {
                progress_show(&campaign->progress, index, fraction, title);
            }
        }
    }
    return true;
}

static bool measure_case(Campaign *campaign, guint index, GError **error)
{
    const Plan *plan = campaign->plan;
    const Case *measured = plan->cases->pdata[index];
    g_autofree char *size = size_to_text(measured->size);
    g_autofree char *title =
        g_strchomp(g_strjoin(" ", measured->subject->workload->name, size, NULL));
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)cell_free);

    progress_show(&campaign->progress, index, 0, title);
    for (guint v = 0; v < plan->variants->len; v++) {
        g_ptr_array_add(cells, cell_new(plan, measured, v));
    }
    return retire_cells(campaign, cells, error) &&
           (cells->len == 0 || take_turns(campaign, index, title, cells, error));
}

bool campaign_run(const Plan *plan, const char *command, Store *store, Results *results,
                  GError **error)
{
    g_autoptr(GRand) random = g_rand_new_with_seed((guint32)plan->site.options->seed);
    g_autoptr(json_t) run = provenance_describe(plan, command);
    Campaign campaign = { plan, store, results, random, progress_start(plan->cases->len) };
    bool ok = store_append(store, run, error);

    json_array_append(results->runs, run);
    for (guint i = 0; ok && i < plan->cases->len && process_interrupt() == 0; i++) {
        ok = measure_case(&campaign, i, error);
    }
    progress_end(&campaign.progress);
    return ok;
}
