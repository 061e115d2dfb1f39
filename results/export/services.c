/* Exports timings as the JSON of Google Benchmark, github-action-benchmark and Bencher. */
#include "results/base/quantity.h"
#include "results/export/export.h"
#include "results/stats/ratio.h"

#include <math.h>

/* It must stay the same from run to run, for a service to follow the cell. */
static char *name_of(const GridRow *row, const Result *cell)
{
    g_autofree char *name = result_name(cell);

    return g_strconcat(name, *row->where != '\0' ? "/" : "", row->where, NULL);
}

static void write_json(GString *out, json_t *document)
{
    g_autofree char *text = json_dumps(document, JSON_INDENT(1) | JSON_REAL_PRECISION(15));

    g_string_append_printf(out, "%s\n", text);
}

static json_t *gbench_row(const char *name, size_t family, const Result *cell, guint n_processes,
                          double time_ns)
{
    json_t *row = json_pack("{ss ss ss}", "name", name, "run_name", name, "run_type", "iteration");

    json_object_set_new(row, "family_index", json_integer((json_int_t)family));
    json_object_set_new(row, "per_family_instance_index", json_integer(0));
    json_object_set_new(row, "repetitions", json_integer(n_processes));
    json_object_set_new(row, "threads", json_integer(1)); /* that call the function */
    json_object_set_new(row, "iterations", json_from_number(fmax(cell->rounds * cell->batch, 1)));
    json_object_set_new(row, "real_time", json_real(time_ns));
    json_object_set_new(row, "cpu_time", json_real(time_ns));
    json_object_set_new(row, "time_unit", json_string("ns"));
    return row;
}

/* Its U test takes each row of a name for a sample, and our sample is the process. */
static void add_gbench(const GridRow *row, const Result *cell, void *rows)
{
    const json_t *last = json_array_get(rows, json_array_size(rows) - 1);
    size_t family =
        last != NULL ? (size_t)json_integer_value(json_object_get(last, "family_index")) + 1 : 0;
    g_autoptr(GArray) times_ns = ratio_samples(cell, MODE_WARM);
    g_autofree char *name = name_of(row, cell);

    if (isnan(result_time_ns(cell, MODE_WARM))) {
        return;
    }
    if (times_ns->len == 0) {
        g_array_append_val(times_ns, cell->median_ns);
    }
    for (guint i = 0; i < times_ns->len; i++) {
        json_t *process =
            gbench_row(name, family, cell, times_ns->len, g_array_index(times_ns, double, i));

        json_object_set_new(process, "repetition_index", json_integer(i));
        json_array_append_new(rows, process);
    }
}

void export_gbench(GString *out, const Export *export)
{
    const Origin *origin = ((const GridRow *)export->grid->rows->pdata[0])->origin;
    const json_t *machine = json_object_get(origin->run, "machine");
    json_t *context = json_pack("{ss s[]}", "executable", "breakeven", "caches");
    g_autoptr(json_t) document = json_pack("{so s[]}", "context", context, "benchmarks");

    json_object_set_new(context, "date", json_from_text(json_text_at(origin->run, "date")));
    json_object_set_new(context, "host_name", json_from_text(json_text_at(machine, "host")));
    json_object_set_new(context, "num_cpus", json_from_number(json_number_at(machine, "cores")));
    json_object_set_new(context, "conditions", json_from_text(origin->conditions));
    export_visit(export->grid, add_gbench, json_object_get(document, "benchmarks"));
    write_json(out, document);
}

static void add_github(const GridRow *row, const Result *cell, void *rows)
{
    g_autofree char *name = name_of(row, cell);
    g_autofree char *range = g_strdup_printf("%.0f .. %.0f", cell->ci_low_ns, cell->ci_high_ns);

    if (!isnan(result_time_ns(cell, MODE_WARM))) {
        json_array_append_new(rows, json_pack("{ss ss sf ss ss}", "name", name, "unit", "ns",
                                              "value", cell->median_ns, "range",
                                              isnan(cell->ci_low_ns) ? "" : range, "extra",
                                              row->origin->conditions));
    }
}

void export_github(GString *out, const Export *export)
{
    g_autoptr(json_t) rows = json_array();

    export_visit(export->grid, add_github, rows);
    write_json(out, rows);
}

static void add_bencher(const GridRow *row, const Result *cell, void *document)
{
    g_autofree char *name = name_of(row, cell);

    if (isnan(result_time_ns(cell, MODE_WARM))) {
        return;
    }
    json_t *latency = json_pack("{sf}", "value", cell->median_ns);
    if (!isnan(cell->ci_low_ns + cell->ci_high_ns)) {
        json_object_set_new(latency, "lower_value", json_real(cell->ci_low_ns));
        json_object_set_new(latency, "upper_value", json_real(cell->ci_high_ns));
    }
    json_object_set_new(document, name, json_pack("{so}", "latency", latency));
}

void export_bencher(GString *out, const Export *export)
{
    g_autoptr(json_t) document = json_object();

    export_visit(export->grid, add_bencher, document);
    write_json(out, document);
}
