/* breakeven sweep. */
#include "harness/sweep/sweep.h"
#include "harness/base/error.h"
#include "harness/base/process.h"
#include "harness/commands/commands.h"
#include "harness/measure/conclusion.h"
#include "results/text/table_sweep.h"

#include <stdio.h>

/* Every whole number up to here is a double, and so survives JSON. */
#define MAX_SIZE (G_GINT64_CONSTANT(1) << 53)
#define NOT_GIVEN G_MININT64

static bool check_range(const SweepRange *range, const Options *options, GError **error)
{
    if (range->from == NOT_GIVEN || range->to == NOT_GIVEN) {
        return harness_fail(error, "a sweep needs its range, as in --from 16 --to 1024");
    }
    if (range->from < 1 || range->to > MAX_SIZE) {
        return harness_fail(error, "the range must lie within 1 and 2^53");
    }
    if (range->from >= range->to) {
        return harness_fail(
            error,
            "the range is %s: --from %" G_GINT64_FORMAT " must be below --to %" G_GINT64_FORMAT,
            range->from == range->to ? "empty" : "reversed", range->from, range->to);
    }
    return options->sizes == NULL ||
           (range->param != NULL && options->sizes[1] == NULL && !options->is_auto_size) ||
           harness_fail(
               error,
               "a sweep takes one --size, and only with --param: it is for the other parameters");
}

/* A sweep against a baseline that cannot run would measure for nothing. */
static bool check_baseline(const Plan *plan, GError **error)
{
    const Build *build = NULL;

    for (guint i = 0; i < plan->subjects->len; i++) {
        Build *each = ((const Subject *)plan->subjects->pdata[i])->builds->pdata[plan->baseline];

        if (build_is_possible(each, &plan->site)) {
            return true;
        }
        build = each;
    }
    return build == NULL ||
           harness_fail(error, "the baseline '%s' is %s: %s", plan_baseline(plan),
                        status_name(build->verdict.status), build->verdict.reason->str);
}

static bool sweep_all(Campaign *campaign, const SweepRange *range, GError **error)
{
    const Plan *plan = campaign->plan;
    bool ok = true;

    campaign->progress.n_steps =
        plan->setups->len * plan->subjects->len * sweep_most_sizes(plan, range);
    for (guint setup = 0; ok && setup < plan->setups->len && process_interrupt() == 0; setup++) {
        ok = campaign_enter(campaign, setup, error);
        for (guint i = 0; ok && i < plan->subjects->len && process_interrupt() == 0; i++) {
            ok = sweep_run(campaign, plan->subjects->pdata[i], range, error);
        }
    }
    progress_end(&campaign->progress);
    return ok;
}

static ExitStatus sweep(const Options *options, char *const *work, const SweepRange *range,
                        GError **error)
{
    g_autoptr(Plan) plan =
        check_range(range, options, error) ? plan_new(options, NULL, work, error) : NULL;

    if (plan == NULL || !sweep_check(plan, range, error) || !check_baseline(plan, error) ||
        !plan_build_references(plan, error)) {
        return EXIT_USAGE;
    }
    g_autoptr(Campaign) campaign = campaign_open(plan, error);
    if (campaign == NULL) {
        return EXIT_USAGE;
    }
    bool is_stored = sweep_all(campaign, range, error);
    g_autoptr(Grid) grid = campaign_grid(campaign);
    g_autofree char *table = table_of_sweep(grid);
    fputs(table, stdout);
    return is_stored ? conclude_campaign(campaign, error) : EXIT_USAGE;
}

ExitStatus cmd_sweep(Invocation *invocation, GError **error)
{
    g_auto(Options) options = { 0 };
    SweepRange range = { NOT_GIVEN, NOT_GIVEN, NULL };
    const GOptionEntry entries[] = {
        { "from", 0, 0, G_OPTION_ARG_INT64, &range.from, "The smallest size", "N" },
        { "to", 0, 0, G_OPTION_ARG_INT64, &range.to, "The largest size", "N" },
        { "param", 0, 0, G_OPTION_ARG_FILENAME, (void *)&range.param,
          "Sweep this parameter alone (all that occur in extents)", "NAME" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    ExitStatus status = options_parse(&options, PURPOSE_SWEEP, invocation, error)
                            ? sweep(&options, invocation->words, &range, error)
                            : EXIT_USAGE;
    g_free(range.param);
    return status;
}
