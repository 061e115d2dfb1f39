/* Gives a measuring command its last line, and its exit status. */
#include "harness/measure/conclusion.h"

#include "harness/base/error.h"
#include "harness/base/process.h"
#include "harness/platform/sanitizer.h"
#include "results/base/quantity.h"
#include "results/record/unmeasured.h"
#include "results/text/table.h"

#include <stdio.h>

/* The last line counts all cells that were not measured, and the results name them. */
#define MAX_NAMED 12

ExitStatus conclude_campaign(const Campaign *campaign, GError **error)
{
    g_autoptr(Grid) grid = campaign_grid(campaign);
    g_autoptr(GPtrArray) cells = grid_cells(grid);
    g_autofree char *tally = table_tally(cells);
    g_autoptr(GPtrArray) unmeasured = unmeasured_names(campaign->results);
    const json_t *runs = campaign->results->runs;
    double empty_ns =
        json_number_at(json_array_get(runs, json_array_size(runs) - 1), "empty_program_ns");
    guint n_failed = 0;
    guint n_ok = 0;

    for (guint i = 0; i < cells->len; i++) {
        const Result *cell = cells->pdata[i];

        n_ok += cell->status == STATUS_OK;
        n_failed += campaign->plan->site.options->strict ? cell->status != STATUS_OK || cell->weak
                                                         : status_is_failure(cell->status);
    }
    if (campaign->plan->site.options->sanitize) {
        puts("\nnote: " SANITIZER_BLIND_SPOTS);
    }
    if (empty_ns > 0) {
        printf("\nnote: an empty program takes %s here, which a program's wall time includes\n",
               quantity_time(empty_ns).text);
    }
    for (guint i = 0; i < MIN(unmeasured->len, MAX_NAMED); i++) {
        printf("%snot measured: %s\n", i == 0 ? "\n" : "", (const char *)unmeasured->pdata[i]);
    }
    fflush(stdout);
    fprintf(stderr, "\n%s%s%s", process_interrupt() != 0 ? "interrupted: " : "", tally,
            *tally != '\0' ? ", " : "");
    if (unmeasured->len > 0) {
        fprintf(stderr, "%u not measured, ", unmeasured->len);
    }
    fprintf(stderr, "results in %s\n", campaign->folder);
    if (n_failed == 0 && n_ok == 0) {
        harness_fail(error, "nothing was measured");
        return EXIT_USAGE;
    }
    return n_failed > 0 ? EXIT_FAULT : EXIT_FINE;
}
