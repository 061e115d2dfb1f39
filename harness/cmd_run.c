/* breakeven run, and breakeven check, which is the same without the clock. */
#include "harness/autosize.h"
#include "harness/campaign.h"
#include "harness/command.h"
#include "harness/dry_run.h"
#include "harness/error.h"
#include "harness/process.h"
#include "harness/saving.h"
#include "results/table.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static char *new_dated_folder(void)
{
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *base = g_date_time_format(now, "out/%Y-%m-%d_%H-%M-%S");
    char *folder = g_strdup(base);

    /* Any other failure is left for store_open() to report. */
    g_mkdir_with_parents("out", 0777);
    for (int attempt = 2; mkdir(folder, 0777) != 0 && errno == EEXIST; attempt++) {
        g_free(folder);
        folder = g_strdup_printf("%s_%d", base, attempt);
    }
    return folder;
}

static ExitStatus conclude(const Results *results, const Options *options, GError **error)
{
    guint counts[N_STATUSES] = { 0 };
    guint n_failed = 0;

    for (guint i = 0; i < results->cells->len; i++) {
        const Result *cell = results->cells->pdata[i];

        counts[cell->status]++;
        n_failed += options->strict ? cell->status != STATUS_OK : status_is_failure(cell->status);
    }
    g_autoptr(GString) summary = g_string_new(NULL);
    for (Status status = STATUS_OK; status < N_STATUSES; status++) {
        if (counts[status] > 0) {
            g_string_append_printf(summary, "%u %s, ", counts[status], status_name(status));
        }
    }
    fflush(stdout);
    fprintf(stderr, "\n%s%sresults in %s\n", process_interrupt() != 0 ? "interrupted: " : "",
            summary->str, options->out);
    if (n_failed == 0 && counts[STATUS_OK] == 0) {
        harness_fail(error, "nothing was measured");
        return EXIT_USAGE;
    }
    return n_failed > 0 ? EXIT_FAULT : EXIT_FINE;
}

static void print_table(const Results *results, bool is_timed)
{
    g_autoptr(Grid) grid = grid_new(results);
    g_autofree char *table = is_timed ? table_of_timings(grid) : table_of_checks(grid);

    if (results->cells->len > 0) {
        fputs(table, stdout);
    }
}

static bool add_auto_sizes(Plan *plan, GError **error)
{
    for (guint i = 0; plan->site.options->is_auto_size && i < plan->subjects->len; i++) {
        const Subject *subject = plan->subjects->pdata[i];
        g_autofree char *warning = NULL;

        fprintf(stderr, "finding a size for %s\n", subject->workload->name);
        Size *size = autosize_find(plan, subject, &warning, error);
        if (size == NULL) {
            g_prefix_error(error, "%s: ", subject->workload->name);
            return false;
        }
        if (warning != NULL) {
            fprintf(stderr, "breakeven: warning: %s: %s\n", subject->workload->name, warning);
        }
        plan_add_case(plan, subject, size);
    }
    return true;
}

static ExitStatus carry_out(Plan *plan, Options *options, const char *command, GError **error)
{
    options->out = options->out != NULL ? options->out : new_dated_folder();
    g_autoptr(Store) store = store_open(options->out, error);
    if (store == NULL || !add_auto_sizes(plan, error) || !saving_check(plan, error)) {
        return EXIT_USAGE;
    }
    fprintf(stderr, "building\n");
    plan_build_variants(plan);

    g_autoptr(Results) results = results_new();
    bool is_stored = campaign_run(plan, command, store, results, error);
    print_table(results, options->is_timed);
    return is_stored ? conclude(results, options, error) : EXIT_USAGE;
}

static ExitStatus rehearse(Plan *plan, GError **error)
{
    if (!add_auto_sizes(plan, error) || !saving_check(plan, error)) {
        return EXIT_USAGE;
    }
    g_autofree char *text = dry_run_describe(plan);
    fputs(text, stdout);
    return EXIT_FINE;
}

static ExitStatus measure(Invocation *invocation, bool is_timed, GError **error)
{
    g_auto(Options) options = { 0 };

    options_register(&options, is_timed, invocation->context);
    if (!invocation_parse(invocation, 0, G_MAXUINT, error) || !options_settle(&options, error)) {
        return EXIT_USAGE;
    }
    if (*invocation->rest != NULL) {
        harness_fail(error, "unexpected '-- %s'; give compiler flags with -I, -D and --cflags",
                     *invocation->rest);
        return EXIT_USAGE;
    }
    g_autoptr(Plan) plan = plan_new(&options, invocation->words, error);
    if (plan == NULL || !plan_build_references(plan, error)) {
        return EXIT_USAGE;
    }
    return options.dry_run ? rehearse(plan, error)
                           : carry_out(plan, &options, invocation->typed, error);
}

ExitStatus cmd_run(Invocation *invocation, GError **error)
{
    return measure(invocation, true, error);
}

ExitStatus cmd_check(Invocation *invocation, GError **error)
{
    return measure(invocation, false, error);
}
