/* Lists a plan's cells and estimates how long they would take. */
#include "harness/measure/dry_run.h"

#include "harness/job/data.h"
#include "harness/job/schedule.h"
#include "harness/measure/trial.h"
#include "results/base/columns.h"

#include <math.h>

/* Rough costs of the harness itself. */
#define PROCESS_NS 5e6
#define OPENCL_START_NS 8e7
#define FIRST_TOUCH_NS_PER_BYTE 0.6
#define CHECK_NS_PER_BYTE 0.25
#define FILL_NS_PER_BYTE 1.5

static double cell_ns(const Options *options, const Build *build, const Size *size, double call_ns)
{
    double bytes = (double)size->total_bytes;
    Costs costs = { .call_ns = call_ns + CHECK_NS_PER_BYTE * bytes };

    costs.start_ns = costs.call_ns + PROCESS_NS + FIRST_TOUCH_NS_PER_BYTE * bytes +
                     (g_str_equal(build->target, "opencl") ? OPENCL_START_NS : 0);
    return schedule_cost_ns(options->is_timed
                                ? schedule_fit(options->schedule, costs, options->budget_s * 1e9)
                                : options->schedule,
                            costs);
}

/* Returns the case's estimate, and adds to `n_cells` those that would run. */
static double add_case(Columns *columns, const Plan *plan, const Case *planned, unsigned *n_cells)
{
    const Size *size = planned->size;
    g_autofree char *values = size_to_text(size);
    double call_ns = trial_extrapolate_ns(plan, planned->subject, size);
    /* The standing sets, a fresh one for each process, and two calls for the mixed set. */
    int n_reference_calls = N_STANDING_SETS + plan->site.options->schedule.processes + 2;
    double total_ns = n_reference_calls * (call_ns + FILL_NS_PER_BYTE * (double)size->total_bytes);

    for (guint v = 0; v < plan->variants->len; v++) {
        Build *build = planned->subject->builds->pdata[v];
        bool runs = build_is_possible(build, &plan->site);
        double estimate_ns = runs ? cell_ns(plan->site.options, build, size, call_ns) : 0;

        columns_add(columns, planned->subject->workload->name);
        columns_add(columns, v == 0 ? values : "");
        columns_add(columns, v == 0 && !workload_has_main(planned->subject->workload)
                                 ? quantity_bytes((double)data_peak_bytes(size)).text
                                 : "");
        columns_add(columns, ((const Variant *)plan->variants->pdata[v])->label);
        columns_add(columns, !runs                ? status_name(build->verdict.status)
                             : isnan(estimate_ns) ? "unknown"
                                                  : quantity_time(estimate_ns).text);
        *n_cells += runs;
        total_ns += estimate_ns;
    }
    return total_ns;
}

char *dry_run_describe(const Plan *plan)
{
    g_autoptr(Columns) columns = columns_new("llrlr", "workload|size|memory|variant|estimate");
    GString *out = g_string_new(NULL);
    unsigned n_cells = 0;
    double total_s = 0;
    bool has_unknown = false;

    for (guint i = 0; i < plan->cases->len; i++) {
        double case_ns = add_case(columns, plan, plan->cases->pdata[i], &n_cells);

        has_unknown |= isnan(case_ns);
        total_s += isnan(case_ns) ? 0 : case_ns * 1e-9;
    }
    n_cells *= plan->setups->len;
    total_s *= plan->setups->len;
    columns_render(columns, out);
    g_string_append_printf(
        out,
        "\n%u of %u cells would run, for about %.0f %s plus building, if each variant "
        "were as fast as the reference\n",
        n_cells, plan->setups->len * plan->cases->len * plan->variants->len,
        ceil(total_s < 100 ? total_s : total_s / 60), total_s < 100 ? "s" : "min");
    g_string_append(out, has_unknown ? "that leaves out those whose time is unknown\n" : "");
    return g_string_free(out, FALSE);
}
