/* Tells the report's reader where the numbers came from, and how they were made. */
#include "plots/report/html.h"
#include "plots/report/report.h"

static const char *const method[] = {
    "Every call is checked, element by element, against the same source built without OpenMP, "
    "vectorisation or contraction. Each value is allowed what its own size and its own sensitivity "
    "to rounding call for. Each process times one round on data that the variant has not seen. A "
    "cell that is not 'ok' has no timing.",
    "A time is wall time from host arrays to host arrays, transfers included. Each cell runs in "
    "fresh processes, which take turns with those of the other variants. In each, the first call "
    "is timed apart from the warm ones.",
    "The process is the sample: a median is the median of the processes' medians. Its interval, "
    "and that of a ratio, come from order statistics and assume no distribution. They hold at 95% "
    "from six processes on, and at less below that.",
    "Means are geometric, and cover only the cases that every variant ran, so that none gains by "
    "refusing its worst workloads.",
    "A break-even is the size from which the variant stays ahead. Its range reaches from the last "
    "size at which it is clearly behind to the first at which it is clearly ahead.",
};

G_GNUC_PRINTF(3, 4)
static void append_fact(GString *page, const char *name, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    if (*g_strstrip(text) != '\0') {
        html_element(page, "dt", "%s", name);
        html_element(page, "dd", "%s", text);
    }
}

static void append_run(GString *page, const json_t *run)
{
    const json_t *machine = json_object_get(run, "machine");
    const json_t *device = json_object_get(run, "device");
    const json_t *tools = json_object_get(run, "tools");
    const json_t *schedule = json_object_get(run, "schedule");

    g_string_append(page, "<dl>\n");
    append_fact(page, "command", "%s", json_text_at(run, "command"));
    append_fact(page, "date", "%s", json_text_at(run, "date"));
    append_fact(page, "commit", "%s%s", json_text_at(run, "commit"),
                json_is_true(json_object_get(run, "dirty")) ? ", with changes" : "");
    if (json_is_object(machine)) {
        append_fact(page, "machine", "%s: %s, %g cores, %s", json_text_at(machine, "host"),
                    json_text_at(machine, "cpu"), json_number_at(machine, "cores"),
                    quantity_bytes(json_number_at(machine, "memory_bytes")).text);
        append_fact(page, "system", "%s, kernel %s", json_text_at(machine, "system"),
                    json_text_at(machine, "kernel"));
    }
    append_fact(page, "conditions", "%s", origin_of(run).conditions);
    append_fact(page, "driver", "%s %s", json_text_at(device, "platform"),
                json_text_at(device, "driver"));
    append_fact(page, "compiler", "%s %s", json_text_at(tools, "cc"), json_text_at(run, "cflags"));
    if (json_is_object(schedule)) {
        append_fact(page, "calls", "%g processes, each with %g warm-ups and %g rounds",
                    json_number_at(schedule, "processes"), json_number_at(schedule, "warmup"),
                    json_number_at(schedule, "rounds"));
    }
    append_fact(page, "Breakeven", "%s", json_text_at(tools, "breakeven"));
    g_string_append(page, "</dl>\n");
}

static void append_words(GString *page, const char *step, const json_t *words)
{
    g_autoptr(GString) command = g_string_new(NULL);

    for (size_t i = 0; json_is_string(json_array_get(words, i)); i++) {
        g_string_append_printf(command, " %s", json_string_value(json_array_get(words, i)));
    }
    append_fact(page, step, "%s", command->str);
}

static void append_making(GString *page, const Result *cell)
{
    const char *key = NULL;
    json_t *value = NULL;

    g_string_append(page, "<details>\n");
    html_element(page, "summary", "How %s was made, for %s", cell->variant, cell->workload);
    g_string_append(page, "<dl>\n");
    json_object_foreach (cell->steps, key, value) {
        for (size_t i = 0; i < json_array_size(value); i++) {
            append_words(page, key, json_array_get(value, i));
        }
    }
    for (size_t i = 0; i < json_array_size(cell->tools); i++) {
        const json_t *tool = json_array_get(cell->tools, i);

        append_fact(page, "tool", "%s %s (SHA-256 %.12s)", json_text_at(tool, "path"),
                    json_text_at(tool, "version"), json_text_at(tool, "sha256"));
    }
    json_object_foreach (cell->environment, key, value) {
        append_fact(page, "environment", "%s%s%s", key, json_is_string(value) ? "=" : " is unset",
                    json_text_at(cell->environment, key));
    }
    for (size_t i = 0; json_is_string(json_array_get(cell->warnings, i)); i++) {
        append_fact(page, "warning", "%s", json_string_value(json_array_get(cell->warnings, i)));
    }
    g_string_append(page, "</dl>\n</details>\n");
}

/* One cell stands for each variant; results.jsonl has the same for all. */
static void append_makings(GString *page, const Grid *grid)
{
    g_autoptr(GPtrArray) cells = grid_cells(grid);
    g_autoptr(Groups) variants = groups_new();

    for (guint i = 0; i < cells->len; i++) {
        const Result *cell = cells->pdata[i];

        if (json_object_size(cell->steps) > 0) {
            groups_add(variants, cell->variant, cell);
        }
    }
    g_autoptr(GPtrArray) firsts = groups_firsts(variants);
    for (guint i = 0; i < firsts->len; i++) {
        append_making(page, firsts->pdata[i]);
    }
}

void report_append_method(GString *page, const ReportSource *source)
{
    const json_t *runs = source->grid->results->runs;

    for (size_t i = 0; i < json_array_size(runs); i++) {
        append_run(page, json_array_get(runs, i));
    }
    append_makings(page, source->grid);
    for (size_t i = 0; i < G_N_ELEMENTS(method); i++) {
        html_element(page, "p", "%s", method[i]);
    }
}
