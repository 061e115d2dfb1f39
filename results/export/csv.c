/* Exports a row for each cell. Most columns are the record's own fields. */
#include "results/base/markup.h"
#include "results/export/export.h"

#include <math.h>

static const char *const names[] = {
    "workload",       "variant",        "size",      "status",       "median_ns",
    "ci_low_ns",      "ci_high_ns",     "baseline",  "speedup",      "first_ns",
    "translate_ns",   "setup_ns",       "upload_ns", "kernel_ns",    "download_ns",
    "host_ns",        "builds",         "launches",  "uploads",      "upload_bytes",
    "downloads",      "download_bytes", "flops",     "max_error",    "processes",
    "partly_on_host", "cold",           "target",    "device",       "device_kind",
    "memory",         "threads",        "machine",   "cpu",          "commit",
    "reason",         "emulated_link",  "weak",      "busy",         "device_bytes",
    "resident_bytes", "cpu_ns",         "energy_j",  "gpu_energy_j", "flushed",
};

typedef struct {
    Columns *columns;
    const GPtrArray *chosen;
    const char *baseline;
} Sheet;

GPtrArray *csv_column_names(void)
{
    GPtrArray *list = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_ptr_array_add(list, (char *)names[i]);
    }
    return list;
}

/* Returns the record, with a plain value for each of the names. */
static json_t *flatten(const GridRow *row, const Result *cell, const char *baseline)
{
    const json_t *machine = json_object_get(row->origin->run, "machine");
    json_t *fields = result_to_json(cell);

    json_object_set_new(fields, "size", json_from_text(row->size));
    json_object_set_new(fields, "ci_low_ns", json_from_number(cell->ci_low_ns));
    json_object_set_new(fields, "ci_high_ns", json_from_number(cell->ci_high_ns));
    json_object_set_new(fields, "baseline", json_from_text(baseline));
    json_object_set_new(
        fields, "speedup",
        json_from_number(grid_time_ns(row, baseline) / grid_time_ns(row, cell->variant)));
    json_object_set_new(fields, "machine", json_from_text(json_text_at(machine, "host")));
    json_object_set_new(fields, "cpu", json_from_text(json_text_at(machine, "cpu")));
    json_object_set_new(fields, "commit",
                        json_from_text(json_text_at(cell->origin->run, "commit")));
    for (Phase phase = 0; phase < N_PHASES; phase++) {
        g_autofree char *name = g_strconcat(phase_name(phase), "_ns", NULL);

        json_object_set_new(fields, name, json_from_number(cell->phases_ns[phase]));
    }
    return fields;
}

static void add_cell(const GridRow *row, const Result *cell, void *context)
{
    const Sheet *sheet = context;
    g_autoptr(json_t) fields = flatten(row, cell, sheet->baseline);

    for (guint i = 0; i < sheet->chosen->len; i++) {
        const char *name = sheet->chosen->pdata[i];
        const json_t *value = json_object_get(fields, name);

        if (json_is_number(value)) {
            columns_add_quantity(sheet->columns, quantity_exact(json_number_value(value)));
        } else {
            columns_add(sheet->columns, json_is_boolean(value)
                                            ? (json_is_true(value) ? "true" : "false")
                                            : json_text_at(fields, name));
        }
    }
}

void export_csv(GString *out, const Export *export)
{
    g_autoptr(GPtrArray) all = csv_column_names();
    g_autoptr(Columns) columns = columns_new("", "");
    Sheet sheet = { columns, export->columns->len > 0 ? export->columns : all, export->baseline };

    for (guint i = 0; i < sheet.chosen->len; i++) {
        columns_widen(columns, 'l', "%s", (const char *)sheet.chosen->pdata[i]);
    }
    export_visit(export->grid, add_cell, &sheet);
    csv_append_table(out, columns);
}
