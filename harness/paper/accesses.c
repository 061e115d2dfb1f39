/* Gathers the access descriptions that `explain` prints into one table. */
#include "harness/paper/replica.h"

#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/catalog/work.h"
#include "harness/options/options.h"

#define TITLES "array|pattern|access|frequency|stride|neighbors|borders|suits"
#define N_TERMS 8
#define TIMEOUT_S 600

/* A table stands behind a margin, and its columns are two or more blanks apart. */
static void add_rows(Columns *columns, const char *workload, const char *explanation)
{
    g_auto(GStrv) lines = g_strsplit(explanation, "\n", -1);
    int loop = 0;

    for (char **line = lines; *line != NULL; line++) {
        g_auto(GStrv) terms =
            g_regex_split_simple("^ *\\| | {2,}", g_strchomp(*line), G_REGEX_RAW, 0);

        if (g_strv_length(terms) != 1 + N_TERMS) {
            continue;
        }
        if (g_str_equal(terms[2], "pattern")) {
            loop++;
            continue;
        }
        columns_add(columns, workload);
        columns_addf(columns, "%d", loop);
        for (int i = 1; i <= N_TERMS; i++) {
            columns_add(columns, terms[i]);
        }
    }
}

Columns *accesses_tabulate(const char *workloads, GError **error)
{
    g_autoptr(GPtrArray) words = options_split((char *[]){ (char *)workloads, NULL });
    g_autoptr(Columns) columns = columns_new("lrllllllll", "workload|loop|" TITLES);
    g_autofree char *program = paths_installed("bin/breakeven");

    g_ptr_array_add(words, NULL);
    g_autoptr(GPtrArray) works = work_expand((char *const *)words->pdata, NULL, error);

    for (guint i = 0; works != NULL && i < works->len; i++) {
        g_autofree char *name = work_name(works->pdata[i]);
        g_autoptr(Outcome) outcome = process_run(
            &(Launch){ .argv = (char *[]){ program, "explain",
                                           ((const Work *)works->pdata[i])->files[0], NULL },
                       .timeout_s = TIMEOUT_S });

        if (!outcome_succeeded(outcome)) {
            harness_fail(error, "cannot explain '%s': %s", name, g_strchomp(outcome->err));
            return NULL;
        }
        add_rows(columns, name, outcome->out);
    }
    return works != NULL ? g_steal_pointer(&columns) : NULL;
}
