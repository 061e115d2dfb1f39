/* Writes JUnit XML, and exports a test for each cell. */
#include "results/export/junit.h"

#include "results/base/markup.h"
#include "results/export/export.h"

#include <math.h>
#include <string.h>

Junit junit_start(void)
{
    return (Junit){ .cases = g_string_new(NULL) };
}

static void append_attribute(GString *out, const char *name, const char *value)
{
    g_string_append_printf(out, " %s=\"", name);
    xml_append_text(out, value);
    g_string_append_c(out, '"');
}

void junit_add(Junit *junit, const char *class, const char *name, double time_ns,
               JunitOutcome outcome, const char *message)
{
    static const char *const elements[N_JUNIT_OUTCOMES] = { "system-out", "failure", "error",
                                                            "skipped" };
    g_autofree char *summary = g_strndup(message, strcspn(message, "\n"));
    double time_s = isfinite(time_ns) ? time_ns * 1e-9 : 0;
    GString *out = junit->cases;

    junit->counts[outcome]++;
    junit->total_s += time_s;
    g_string_append(out, "    <testcase");
    append_attribute(out, "name", name);
    append_attribute(out, "classname", class);
    g_string_append_printf(out, " time=\"%.9f\">", time_s);
    if (outcome != JUNIT_PASSED || *message != '\0') {
        g_string_append_printf(out, "<%s", elements[outcome]);
        if (outcome != JUNIT_PASSED) {
            append_attribute(out, "message", summary);
        }
        g_string_append_c(out, '>');
        xml_append_text(out, message);
        g_string_append_printf(out, "</%s>", elements[outcome]);
    }
    g_string_append(out, "</testcase>\n");
}

void junit_finish(Junit *junit, const char *suite, GString *out)
{
    const guint *counts = junit->counts;
    g_autofree char *totals = g_strdup_printf("tests=\"%u\" failures=\"%u\" errors=\"%u\"",
                                              counts[JUNIT_PASSED] + counts[JUNIT_FAILURE] +
                                                  counts[JUNIT_ERROR] + counts[JUNIT_SKIPPED],
                                              counts[JUNIT_FAILURE], counts[JUNIT_ERROR]);

    g_string_append_printf(
        out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n  <testsuite", totals);
    append_attribute(out, "name", suite);
    g_string_append_printf(out,
                           " %s skipped=\"%u\" time=\"%.9f\">\n%s  </testsuite>\n</testsuites>\n",
                           totals, counts[JUNIT_SKIPPED], junit->total_s, junit->cases->str);
    g_string_free(junit->cases, TRUE);
}

static void add_cell(const GridRow *row, const Result *cell, void *junit)
{
    const char *where =
        *cell->emulated_link != '\0' && *row->where == '\0' ? "emulated" : row->where;
    g_autofree char *name = g_strchomp(g_strjoin(" ", cell->variant, row->size, where, NULL));
    g_autofree char *message = cell->status == STATUS_OK
                                   ? g_strdup(cell->reason)
                                   : g_strjoin(": ", status_name(cell->status), cell->reason, NULL);
    JunitOutcome outcome = cell->status == STATUS_OK         ? JUNIT_PASSED
                           : cell->status == STATUS_WRONG    ? JUNIT_FAILURE
                           : status_is_failure(cell->status) ? JUNIT_ERROR
                                                             : JUNIT_SKIPPED;

    junit_add(junit, cell->workload, name, cell->median_ns, outcome, message);
}

void export_junit(GString *out, const Export *export)
{
    Junit junit = junit_start();

    export_visit(export->grid, add_cell, &junit);
    junit_finish(&junit, "breakeven", out);
}
