/* Sets a gate's outcome out as text, Markdown and JUnit XML. */
#include "results/gate/summary.h"

#include "results/base/markup.h"
#include "results/export/junit.h"

#include <string.h>

#define SHORT_DIGEST 12

/* The weightiest verdicts come first. */
static GPtrArray *sorted_cells(const GateSummary *summary)
{
    GPtrArray *cells = g_ptr_array_new();

    for (int verdict = N_GATE_VERDICTS; verdict-- > 0;) {
        for (size_t i = 0; i < json_array_size(summary->cells); i++) {
            if ((int)gate_verdict_of(json_array_get(summary->cells, i)) == verdict) {
                g_ptr_array_add(cells, json_array_get(summary->cells, i));
            }
        }
    }
    return cells;
}

static Columns *make_table(const GPtrArray *cells)
{
    Columns *columns = columns_new("llrrrrr", "cell|verdict|base|candidate|change|interval|pairs");

    for (guint i = 0; i < cells->len; i++) {
        const json_t *cell = cells->pdata[i];

        columns_add(columns, json_text_at(cell, "name"));
        columns_add(columns, json_text_at(cell, "verdict"));
        columns_add_quantity(columns, quantity_time(json_number_at(cell, "base_ns")));
        columns_add_quantity(columns, quantity_time(json_number_at(cell, "candidate_ns")));
        columns_add_quantity(columns, quantity_change(json_number_at(cell, "ratio")));
        columns_add_quantity(columns,
                             quantity_range(quantity_change, json_number_in(cell, "ratio_range", 0),
                                            json_number_in(cell, "ratio_range", 1)));
        columns_add_quantity(columns, quantity_exact(json_number_at(cell, "pairs")));
    }
    return columns;
}

static Columns *make_tools(const json_t *gate)
{
    const json_t *tools = json_object_get(gate, "tools");
    Columns *columns = columns_new("lll", "side|tool|SHA-256");

    for (size_t i = 0; i < json_array_size(tools); i++) {
        const json_t *tool = json_array_get(tools, i);

        columns_add(columns, json_text_at(tool, "side"));
        columns_add(columns, json_text_at(tool, "path"));
        columns_addf(columns, "%.*s", SHORT_DIGEST, json_text_at(tool, "sha256"));
    }
    return columns;
}

static char *make_sentence(const GateSummary *summary)
{
    GString *text = g_string_new(NULL);
    guint counts[N_GATE_VERDICTS] = { 0 };

    for (size_t i = 0; i < json_array_size(summary->cells); i++) {
        counts[gate_verdict_of(json_array_get(summary->cells, i))]++;
    }
    for (int verdict = N_GATE_VERDICTS; verdict-- > 0;) {
        if (counts[verdict] > 0) {
            g_string_append_printf(text, "%s%u %s", text->len > 0 ? ", " : "", counts[verdict],
                                   gate_verdict_name((GateVerdict)verdict));
        }
    }
    g_string_append_printf(text, "; metric: %s, margin: %g%%, in %.0f s",
                           json_text_at(summary->gate, "metric"),
                           100 * (json_number_at(summary->gate, "margin") - 1),
                           json_number_at(summary->gate, "elapsed_ns") * 1e-9);
    if (*json_text_at(summary->gate, "base_commit") != '\0') {
        g_string_append_printf(text, ", against %.*s", SHORT_DIGEST,
                               json_text_at(summary->gate, "base_commit"));
    }
    return g_string_free(text, FALSE);
}

static const char *advice(const GateSummary *summary)
{
    return gate_verdict_of(summary->gate) == GATE_UNDECIDED
               ? "To decide it, raise --time-limit or --margin, gate fewer cells, or use a quieter "
                 "machine."
               : "";
}

/* Once the gate has failed, it leaves other cells open on purpose. */
static bool has_note(const GateSummary *summary, const json_t *cell)
{
    return *json_text_at(cell, "reason") != '\0' &&
           (gate_verdict_of(cell) != GATE_UNDECIDED ||
            gate_verdict_of(summary->gate) != GATE_FAIL ||
            *json_text_at(summary->gate, "problem") != '\0');
}

static void append_indented(GString *out, const char *text, const char *indent)
{
    g_auto(GStrv) lines = g_strsplit_set(text, "\r\n", -1);

    for (char **line = lines; *line != NULL; line++) {
        g_string_append_printf(out, "%s%s\n", **line != '\0' ? indent : "", *line);
    }
}

char *gate_text(const GateSummary *summary)
{
    g_autoptr(GPtrArray) cells = sorted_cells(summary);
    g_autoptr(Columns) tools = make_tools(summary->gate);
    g_autoptr(Columns) table = make_table(cells);
    g_autofree char *sentence = make_sentence(summary);
    GString *out = g_string_new(NULL);

    columns_render(tools, out);
    g_string_append_printf(out, "\n%s\n\n", summary->conditions);
    columns_render(table, out);
    for (guint i = 0; i < cells->len; i++) {
        if (has_note(summary, cells->pdata[i])) {
            g_string_append_printf(out, "\n%s: %s\n", json_text_at(cells->pdata[i], "name"),
                                   json_text_at(cells->pdata[i], "verdict"));
            append_indented(out, json_text_at(cells->pdata[i], "reason"), "  ");
        }
    }
    g_string_append_printf(out, "\nverdict: %s (%s)\n", json_text_at(summary->gate, "verdict"),
                           sentence);
    append_indented(out, advice(summary), "");
    return g_string_free(out, FALSE);
}

static void append_paragraph(GString *out, const char *before, const char *text, const char *after)
{
    if (*text != '\0') {
        g_string_append(out, before);
        markdown_append_text(out, text);
        g_string_append_printf(out, "%s\n\n", after);
    }
}

/* A reason is an indented block, which nothing in it can close. */
char *gate_markdown(const GateSummary *summary)
{
    const json_t *warnings = json_object_get(summary->gate, "warnings");
    g_autoptr(GPtrArray) cells = sorted_cells(summary);
    g_autoptr(Columns) tools = make_tools(summary->gate);
    g_autoptr(Columns) table = make_table(cells);
    g_autofree char *sentence = make_sentence(summary);
    GString *out = g_string_new(NULL);

    append_paragraph(out, "### Breakeven gate: ", json_text_at(summary->gate, "verdict"), "");
    append_paragraph(out, "", sentence, ".");
    append_paragraph(out, "", advice(summary), "");
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        append_paragraph(out, "**Warning:** ", json_string_value(json_array_get(warnings, i)), ".");
    }
    markdown_append_table(out, table);
    g_string_append_c(out, '\n');
    for (guint i = 0; i < cells->len; i++) {
        if (has_note(summary, cells->pdata[i])) {
            append_paragraph(out, "**", json_text_at(cells->pdata[i], "name"), "**");
            append_indented(out, json_text_at(cells->pdata[i], "reason"), "    ");
            g_string_append_c(out, '\n');
        }
    }
    g_string_append(out, "<details><summary>Device and tools</summary>\n\n");
    append_paragraph(out, "", summary->conditions, "");
    markdown_append_table(out, tools);
    g_string_append(out, "\n</details>\n");
    return g_string_free(out, FALSE);
}

char *gate_junit(const GateSummary *summary, bool fails_undecided)
{
    GString *out = g_string_new(NULL);
    Junit junit = junit_start();

    for (size_t i = 0; i < json_array_size(summary->cells); i++) {
        const json_t *cell = json_array_get(summary->cells, i);
        GateVerdict verdict = gate_verdict_of(cell);
        bool is_failure = verdict == GATE_FAIL || (verdict == GATE_UNDECIDED && fails_undecided &&
                                                   gate_verdict_of(summary->gate) != GATE_FAIL);
        g_autofree char *message =
            g_strjoin(": ", gate_verdict_name(verdict), json_text_at(cell, "reason"), NULL);

        junit_add(&junit, json_text_at(cell, "workload"), json_text_at(cell, "name"),
                  json_number_at(cell, "candidate_ns"),
                  is_failure             ? JUNIT_FAILURE
                  : verdict == GATE_PASS ? JUNIT_PASSED
                                         : JUNIT_SKIPPED,
                  verdict == GATE_PASS ? "" : message);
    }
    if (*json_text_at(summary->gate, "problem") != '\0') {
        junit_add(&junit, "gate", "measures something", 0, JUNIT_ERROR,
                  json_text_at(summary->gate, "problem"));
    }
    junit_finish(&junit, "breakeven gate", out);
    return g_string_free(out, FALSE);
}
