/* breakeven run, and breakeven check, which is the same without the clock. */
#include "harness/base/process.h"
#include "harness/commands/commands.h"
#include "harness/measure/autosize.h"
#include "harness/measure/conclusion.h"
#include "harness/measure/dry_run.h"
#include "harness/measure/saving.h"
#include "results/text/table.h"

#include <stdio.h>

static bool measure_all(Campaign *campaign, GError **error)
{
    const Plan *plan = campaign->plan;
    bool ok = true;

    campaign->progress.n_steps = plan->setups->len * plan->cases->len;
    for (guint setup = 0; ok && setup < plan->setups->len && process_interrupt() == 0; setup++) {
        ok = campaign_enter(campaign, setup, error);
        for (guint i = 0; ok && i < plan->cases->len; i++) {
            ok = campaign_measure(campaign, plan->cases->pdata[i], NULL, error);
        }
    }
    progress_end(&campaign->progress);
    return ok;
}

static ExitStatus carry_out(Plan *plan, GError **error)
{
    g_autoptr(Campaign) campaign = campaign_open(plan, error);

    if (campaign == NULL || !autosize_add_cases(plan, campaign->results, error) ||
        !saving_check(plan, error)) {
        return EXIT_USAGE;
    }
    bool is_stored = measure_all(campaign, error);
    g_autoptr(Grid) grid = campaign_grid(campaign);
    g_autofree char *table = plan->site.options->is_timed
                                 ? table_of_timings(grid, results_baseline(campaign->results))
                                 : table_of_checks(grid);
    fputs(table, stdout);
    return is_stored ? conclude_campaign(campaign, error) : EXIT_USAGE;
}

static ExitStatus rehearse(Plan *plan, GError **error)
{
    if (!autosize_add_cases(plan, NULL, error) || !saving_check(plan, error)) {
        return EXIT_USAGE;
    }
    g_autofree char *text = dry_run_describe(plan);
    fputs(text, stdout);
    return EXIT_FINE;
}

static ExitStatus measure(Invocation *invocation, Purpose purpose, GError **error)
{
    g_auto(Options) options = { 0 };

    if (!options_parse(&options, purpose, invocation, error)) {
        return EXIT_USAGE;
    }
    g_autoptr(Plan) plan = plan_new(&options, NULL, invocation->words, error);
    if (plan == NULL || !plan_build_references(plan, error)) {
        return EXIT_USAGE;
    }
    return options.dry_run ? rehearse(plan, error) : carry_out(plan, error);
}

ExitStatus cmd_run(Invocation *invocation, GError **error)
{
    return measure(invocation, PURPOSE_RUN, error);
}

ExitStatus cmd_check(Invocation *invocation, GError **error)
{
    return measure(invocation, PURPOSE_CHECK, error);
}
