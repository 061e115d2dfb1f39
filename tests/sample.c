/* Makes up results with known values. */
#include "tests/sample.h"

#include "results/record/store.h"
#include "tests/support.h"

#include <math.h>

json_t *sample_run(const char *host, int threads)
{
    return json_pack("{ss si s{ss ss si} s{ss ss} ss si}", "type", "run", "format", 1, "machine",
                     "host", host, "cpu", "Some CPU", "cores", 4, "device", "name", "Some GPU",
                     "kind", "gpu", "memory", "copy", "threads", threads);
}

Result *sample_cell(const char *workload, const char *variant, int64_t n, double median_ns)
{
    static const double spread[] = { 0.975, 0.99, 1, 1, 1.01, 1.025 };
    bool is_on_host = g_str_equal(variant, "serial") || g_str_equal(variant, "threads");
    Result *cell = result_new();

    cell->emulated_link = g_strdup("");
    cell->workload = g_strdup(workload);
    cell->variant = g_strdup(variant);
    cell->target = g_strdup(is_on_host ? "cpu" : "opencl");
    cell->reason = g_strdup("");
    json_object_set_new(cell->size, "n", json_integer(n));
    cell->median_ns = median_ns;
    cell->ci_low_ns = median_ns * spread[0];
    cell->ci_high_ns = median_ns * spread[5];
    cell->first_ns = median_ns + 1e6;
    for (size_t i = 0; i < G_N_ELEMENTS(spread); i++) {
        json_array_append_new(cell->samples_ns, json_pack("[f]", median_ns * spread[i]));
        json_array_append_new(cell->first_samples_ns, json_real(cell->first_ns * spread[i]));
    }
    for (int i = 0; i < N_PHASES; i++) {
        cell->phases_ns[i] = is_on_host ? (i == PHASE_HOST) * median_ns : i * median_ns / 10;
    }
    for (int i = 0; i < N_COUNTERS; i++) {
        cell->counters[i] = is_on_host ? 0 : i == COUNTER_UPLOAD_BYTES ? 8 * (double)n : i;
    }
    cell->flops = 2 * (double)n;
    cell->array_bytes = 8 * (double)n;
    return cell;
}

Result *sample_fail(Result *cell, Status status)
{
    g_free(cell->reason);
    cell->reason = g_strdup("a[3] is <1>, expected 2\nreproduce with: breakeven run it");
    cell->status = status;
    cell->median_ns = cell->first_ns = cell->ci_low_ns = cell->ci_high_ns = NAN;
    json_array_clear(cell->samples_ns);
    json_array_clear(cell->first_samples_ns);
    return cell;
}

void sample_write(const char *folder, json_t *line)
{
    g_autoptr(Store) store = store_open(scratch_path(folder), NULL);

    if (store == NULL || !store_append(store, line, NULL)) {
        CU_FAIL("the sample cannot be written");
    }
    json_decref(line);
}

void sample_write_cell(const char *folder, Result *cell)
{
    sample_write(folder, result_to_json(cell));
    result_free(cell);
}
