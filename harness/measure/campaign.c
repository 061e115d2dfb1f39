/*
 * Measures a plan's cases into a results folder. Within a case the variants take turns, a process
 * each, in an order drawn anew for every pass, so that drift in the machine falls on all alike.
 */
#include "harness/measure/campaign.h"

#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/check/examine.h"
#include "harness/measure/code.h"
#include "harness/measure/roof.h"
#include "harness/measure/saving.h"
#include "harness/plan/provenance.h"
#include "harness/plan/resume.h"
#include "harness/plan/sizes.h"
#include "harness/program/series.h"
#include "results/record/unmeasured.h"
#include "results/stats/ratio.h"

#include <math.h>

static char *cell_key(const char *place, const char *workload, const json_t *size,
                      const char *variant)
{
    g_autofree char *text = json_size_text(size);
    g_autofree char *key = g_strjoin("\n", place, workload, text, variant, NULL);

    return g_utf8_make_valid(key, -1); /* as the names are in a record */
}

static void index_cell(Campaign *campaign, Result *cell)
{
    g_hash_table_insert(campaign->cells,
                        cell_key(cell->origin->place, cell->workload, cell->size, cell->variant),
                        cell);
}

static bool take_over(Campaign *campaign, GError **error)
{
    Results *earlier = results_read(campaign->folder, NULL, error);

    if (earlier == NULL) {
        return false;
    }
    results_free(campaign->results);
    campaign->results = earlier;
    if (!resume_check(campaign->plan, earlier, error)) {
        g_prefix_error(error, "cannot resume '%s': ", campaign->folder);
        return false;
    }
    for (guint i = 0; i < earlier->cells->len; i++) {
        Result *cell = earlier->cells->pdata[i];

        if (g_str_equal(json_text_at(cell->origin->run, "purpose"),
                        purpose_names[campaign->plan->site.options->purpose])) {
            index_cell(campaign, cell);
        }
    }
    progress_say(&campaign->progress, "%u cells are there already",
                 g_hash_table_size(campaign->cells));
    return true;
}

Campaign *campaign_open(Plan *plan, GError **error)
{
    const Options *options = plan->site.options;
    g_autoptr(Campaign) campaign = g_new0(Campaign, 1);

    campaign->plan = plan;
    campaign->folder = options->out != NULL ? g_strdup(options->out) : paths_new_dated_folder();
    campaign->results = results_new();
    campaign->cells = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    campaign->warnings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    campaign->random = g_rand_new_with_seed((guint32)options->seed);
    campaign->progress = progress_new();
    campaign->store =
        (options->resume != NULL ? store_reopen : store_open)(campaign->folder, error);
    return campaign->store != NULL && (options->resume == NULL || take_over(campaign, error))
               ? g_steal_pointer(&campaign)
               : NULL;
}

void campaign_close(Campaign *campaign)
{
    progress_end(&campaign->progress);
    store_close(campaign->store);
    g_rand_free(campaign->random);
    g_hash_table_unref(campaign->warnings);
    g_hash_table_unref(campaign->cells);
    results_free(campaign->results);
    g_free(campaign->folder);
    g_free(campaign);
}

bool campaign_record(Campaign *campaign, json_t *line, GError **error)
{
    if (!store_append(campaign->store, line, error)) {
        if (campaign->plan->site.options->purpose != PURPOSE_GATE) {
            g_prefix_error(error, "the cells so far are kept, and --resume completes the run: ");
        }
        return false;
    }
    return results_add(campaign->results, line, error);
}

bool campaign_record_cell(Campaign *campaign, const Cell *cell, GError **error)
{
    g_autoptr(Result) result = cell_result(cell);
    g_autoptr(json_t) code = code_keep(cell->build, campaign->folder, error);

    if (code == NULL) {
        return false;
    }
    json_object_update(result->code, code);
    g_autoptr(json_t) line = result_to_json(result);
    if (!campaign_record(campaign, line, error)) {
        return false;
    }
    index_cell(campaign, campaign->results->cells->pdata[campaign->results->cells->len - 1]);
    return true;
}

static bool record_roof(Campaign *campaign, const json_t *run, GError **error)
{
    progress_say(&campaign->progress, "measuring bandwidth and peak");
    g_autoptr(json_t) roof = roof_measure(campaign->plan->site.platform, run, error);

    return roof != NULL && campaign_record(campaign, roof, error);
}

static void add_empty_program(Campaign *campaign, json_t *run)
{
    const Plan *plan = campaign->plan;
    bool has_program = false;

    for (guint i = 0; i < plan->subjects->len; i++) {
        has_program |= ((const Subject *)plan->subjects->pdata[i])->workload->files != NULL;
    }
    if (has_program && plan->site.options->is_timed) {
        json_object_set_new(run, "empty_program_ns",
                            json_from_number(series_time_empty_program(&plan->site)));
    }
}

bool campaign_enter(Campaign *campaign, guint setup, GError **error)
{
    Plan *plan = campaign->plan;

    plan_enter_setup(plan, setup);
    g_autoptr(json_t) run = provenance_describe(plan);
    campaign->place = origin_of(run).place;
    add_empty_program(campaign, run);
    if (!campaign_record(campaign, run, error)) {
        return false;
    }
    progress_say(&campaign->progress, "building%s%s", plan->setups->len > 1 ? " for " : "",
                 plan->setups->len > 1 ? origin_of(run).conditions : "");
    plan_build_variants(plan);
    return !plan->site.options->roofline || record_roof(campaign, run, error);
}

Grid *campaign_grid(const Campaign *campaign)
{
    return grid_select(campaign->results,
                       (Selection){ .part = campaign->plan->site.options->purpose == PURPOSE_SWEEP
                                                ? PART_SWEEPS
                                                : PART_RUNS });
}

const Result *campaign_find(const Campaign *campaign, const Case *measured, guint variant)
{
    g_autoptr(json_t) size = sizes_describe(measured->size);
    g_autofree char *key =
        cell_key(campaign->place, measured->subject->workload->name, size,
                 ((const Variant *)campaign->plan->variants->pdata[variant])->label);

    return g_hash_table_lookup(campaign->cells, key);
}

Reference *campaign_reference(Campaign *campaign, const Case *measured)
{
    Reference *reference = reference_compute(campaign->plan, measured->subject, measured->size);
    g_autofree char *title = case_title(measured);

    examine_reference(reference);
    for (guint i = 0; i < reference->warnings->len; i++) {
        const char *warning = reference->warnings->pdata[i];

        if (g_hash_table_add(campaign->warnings,
                             g_strconcat(measured->subject->workload->name, warning, NULL))) {
            progress_say(&campaign->progress, "breakeven: warning: %s: %s", title, warning);
        }
    }
    return reference;
}

/* Writes the cells that have ended, and drops them. */
static bool retire_cells(Campaign *campaign, GPtrArray *cells, GError **error)
{
    for (guint i = 0; i < cells->len;) {
        if (!((const Cell *)cells->pdata[i])->is_finished) {
            i++;
        } else if (campaign_record_cell(campaign, cells->pdata[i], error)) {
            g_ptr_array_remove_index(cells, i);
        } else {
            return false;
        }
    }
    return true;
}

/* Returns the cells that have not ended, in a new order. */
static GPtrArray *shuffled(const GPtrArray *cells, GRand *random)
{
    GPtrArray *order = g_ptr_array_new();

    for (guint i = 0; i < cells->len; i++) {
        if (!((const Cell *)cells->pdata[i])->is_finished) {
            g_ptr_array_insert(order, g_rand_int_range(random, 0, (gint32)order->len + 1),
                               cells->pdata[i]);
        }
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

/* Where noise hides which of a variant and the baseline is ahead, both get as many processes again.
 */
static void prolong_level_cells(const Plan *plan, const GPtrArray *cells)
{
    Cell *base = NULL;
    bool is_prolonged = false;

    for (guint i = 0; i < cells->len; i++) {
        base = ((Cell *)cells->pdata[i])->variant == plan->variants->pdata[plan->baseline]
                   ? cells->pdata[i]
                   : base;
    }
    if (base == NULL) {
        return;
    }
    g_autoptr(Result) against = cell_result(base);
    for (guint i = 0; i < cells->len; i++) {
        g_autoptr(Result) result = cell_result(cells->pdata[i]);
        Ratio ratio = ratio_of(result, against, MODE_WARM);

        if (cells->pdata[i] != base && !isnan(ratio.low) && ratio_side(ratio) == 0 &&
            !result->over_budget && !against->over_budget) {
            cell_prolong(cells->pdata[i]);
            is_prolonged = true;
        }
    }
    if (is_prolonged) {
        cell_prolong(base);
    }
}

static bool are_finished(const GPtrArray *cells)
{
    for (guint i = 0; i < cells->len; i++) {
        if (!((const Cell *)cells->pdata[i])->is_finished) {
            return false;
        }
    }
    return true;
}

static bool take_turns(Campaign *campaign, const Case *measured, const char *title,
                       GPtrArray *cells, GError **error)
{
    g_autoptr(Reference) reference = campaign_reference(campaign, measured);
    bool may_prolong = campaign->plan->site.options->purpose == PURPOSE_SWEEP;

    if (!saving_write(reference, error)) {
        return false;
    }
    while (cells->len > 0 && process_interrupt() == 0) {
        g_autoptr(GPtrArray) order = shuffled(cells, campaign->random);

        for (guint i = 0; i < order->len && process_interrupt() == 0; i++) {
            cell_step(order->pdata[i], reference);
            if (may_prolong && are_finished(cells)) {
                may_prolong = false;
                prolong_level_cells(campaign->plan, cells);
            }
            if (!may_prolong && !retire_cells(campaign, cells, error)) {
                return false;
            }
            progress_show(&campaign->progress, fraction_done(campaign->plan, cells), title);
        }
    }
    return retire_cells(campaign, cells, error);
}

static bool record_unmeasured(Campaign *campaign, const Case *measured, const GPtrArray *cells,
                              GError **error)
{
    g_autoptr(json_t) size = sizes_describe(measured->size);
    bool ok = true;

    for (guint i = 0; ok && i < cells->len; i++) {
        g_autoptr(json_t) line =
            unmeasured_describe(measured->subject->workload->name, size,
                                ((const Cell *)cells->pdata[i])->variant->label);

        ok = campaign_record(campaign, line, error);
    }
    return ok;
}

bool campaign_measure(Campaign *campaign, const Case *measured, const bool *skips, GError **error)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func((GDestroyNotify)cell_free);
    g_autofree char *title = case_title(measured);

    for (guint v = 0; v < campaign->plan->variants->len; v++) {
        if ((skips == NULL || !skips[v]) && campaign_find(campaign, measured, v) == NULL) {
            g_ptr_array_add(cells, cell_new(campaign->plan, measured, v));
        }
    }
    if (cells->len == 0) {
        progress_skip(&campaign->progress, 1);
        return true;
    }
    /* A build that was interrupted looks as if it had failed. */
    if (process_interrupt() != 0) {
        return record_unmeasured(campaign, measured, cells, error);
    }
    progress_begin(&campaign->progress, title);
    bool ok = retire_cells(campaign, cells, error) &&
              (cells->len == 0 || take_turns(campaign, measured, title, cells, error));
    campaign->progress.n_done++;
    return ok && record_unmeasured(campaign, measured, cells, error);
}
