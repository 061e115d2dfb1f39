/* Sums a finished cell up as a record. The process is the sample: its rounds are not independent.
 */
#include "harness/measure/cell.h"

#include "devices/base/protocol.h"
#include "harness/base/log.h"
#include "harness/base/paths.h"
#include "harness/dispatch/dispatch.h"
#include "harness/measure/place.h"
#include "harness/plan/sizes.h"
#include "harness/platform/machine.h"
#include "harness/platform/sanitizer.h"
#include "results/stats/stats.h"

#include <math.h>
#include <string.h>

static void append_notes(GString *command, const Cell *cell)
{
    const Workload *workload = cell->measured->subject->workload;
    const GPtrArray *given = workload->source->notes;
    const Signature *signature = workload->signature;

    for (guint i = 0; i < given->len; i++) {
        const Note *note = given->pdata[i];
        bool is_in_size = note->kind == NOTE_SET && signature_find(signature, note->name) != NULL;

        if (!is_in_size && (g_ptr_array_find(signature->notes, note, NULL) ||
                            (workload->source->captures && note->kind != NOTE_SET))) {
            shell_append_flag(command, note->origin, note->text);
        }
    }
}

static void append_inputs(GString *command, const GPtrArray *inputs)
{
    for (guint i = 0; i < inputs->len; i++) {
        const DataFile *file = inputs->pdata[i];
        g_autofree char *path = paths_absolute(file->path);
        g_autofree char *named = g_strconcat(file->name, "=", path, NULL);

        shell_append_flag(command, "--input", named);
    }
}

static char *reproducing_command(const Cell *cell)
{
    const Options *options = cell->plan->site.options;
    g_autofree char *program = paths_installed("bin/breakeven");
    g_autofree char *size = size_to_text(cell->measured->size);
    GString *command = g_string_new(NULL);

    shell_append(command, program);
    shell_append(command, options->is_timed ? "run" : "check");
    g_string_append_printf(command, " %s", cell->measured->subject->workload->words);
    shell_append_flag(command, "--variant", cell->variant->word);
    append_notes(command, cell);
    append_inputs(command, cell->measured->subject->inputs);
    shell_append_flag(command, "--set",
                      *size != '\0' && !cell->measured->size->is_captured ? size : NULL);
    source_options_append_flags(cell->measured->subject->workload->source, command);
    options_append_flags(options, cell->plan->site.platform->wanted,
                         cell->plan->site.platform->threads, command);
    return g_string_free(command, FALSE);
}

static bool is_of_directives(const char *target)
{
    return g_str_equal(target, "openmp") || g_str_equal(target, "openacc");
}

static void place_on_host_or_opencl(Result *result, const Cell *cell)
{
    const json_t *device = cell->plan->site.platform->device;
    const char *declared = cell->build->target != NULL ? cell->build->target : "";
    /* These leave the place open, and a record says what ran. */
    bool is_open = g_strv_contains((const char *[]){ "", "auto", "split", NULL }, declared) ||
                   is_of_directives(declared);

    result->target = g_strdup(cell->has_launched               ? "opencl"
                              : !is_open                       ? declared
                              : cell->blindness != BLIND_NEVER ? "unknown"
                                                               : "cpu");
    if (g_str_equal(result->target, "opencl")) {
        const char *team = build_splits(cell->build) ? cell->plan->site.platform->team_names : NULL;

        result->device = g_strdup(team != NULL ? team : json_text_at(device, "name"));
        result->device_kind = g_strdup(json_text_at(device, "kind"));
    } else if (g_str_equal(result->target, "cpu")) {
        result->device = g_strdup(machine_cpu_name());
        result->device_kind = g_strdup("host");
    }
}

static void describe_place(Result *result, const Cell *cell)
{
    const char *link = cell->plan->site.options->emulation.link;

    if (!place_on_other_device(result, &cell->device)) {
        place_on_host_or_opencl(result, cell);
    }
    result->memory = g_strdup(cell->plan->site.options->memory);
    result->emulated_link = g_strdup(link != NULL ? link : "");
    result->threads = cell->plan->site.platform->threads;
}

/* A target that we cannot meter may still work through libraries that we do not recognise. */
static bool is_metered(const Result *result, const Cell *cell)
{
    return cell->blindness == BLIND_NEVER &&
           (g_str_equal(result->target, "opencl") || g_str_equal(result->target, "cpu") ||
            *cell->device.name != '\0');
}

static void add_counters(Result *result, const Cell *cell)
{
    for (int i = 0; i < N_COUNTERS; i++) {
        bool is_transfer = i != COUNTER_BUILDS && i != COUNTER_LAUNCHES;

        result->counters[i] = is_transfer && cell->misses_bytes ? NAN : cell->counters[i];
    }
    result->rebuilds = cell->counters[COUNTER_BUILDS] > 0 && cell->build->workload->files == NULL;
    result->device_bytes =
        (g_str_equal(result->target, "opencl") || cell->device_bytes > 0) && !cell->misses_bytes
            ? cell->device_bytes
            : NAN;
    json_array_extend(result->shares, cell->shares);
}

/* Returns the median of the double that lies `offset` bytes into each Sample. */
static double median_at(const GArray *samples, size_t offset)
{
    g_autofree double *values = g_new(double, samples->len);

    for (guint i = 0; i < samples->len; i++) {
        values[i] = G_STRUCT_MEMBER(double, &g_array_index(samples, Sample, i), offset);
        if (isnan(values[i])) {
            return NAN;
        }
    }
    return stats_median(values, samples->len);
}

/* The phases are those of one real round, scaled so that they add up to the median. */
static void add_phases(Result *result, const GArray *samples)
{
    const Round *nearest = &g_array_index(samples, Sample, 0).typical;

    for (guint i = 1; i < samples->len; i++) {
        const Round *typical = &g_array_index(samples, Sample, i).typical;

        if (fabs(typical->elapsed_ns - result->median_ns) <
            fabs(nearest->elapsed_ns - result->median_ns)) {
            nearest = typical;
        }
    }
    for (int i = 0; i < N_PHASES; i++) {
        result->phases_ns[i] =
            round(nearest->phases_ns[i] * result->median_ns / fmax(nearest->elapsed_ns, 1e-3));
    }
}

static void add_resized(Result *result, const GArray *samples)
{
    g_autoptr(GArray) times_ns = g_array_new(FALSE, FALSE, sizeof(double));

    for (guint i = 0; i < samples->len; i++) {
        double time_ns = g_array_index(samples, Sample, i).resized_ns;

        if (!isnan(time_ns)) {
            g_array_append_val(times_ns, time_ns);
            json_array_append_new(result->resized_samples_ns, json_from_number(time_ns));
        }
    }
    result->resized_ns =
        times_ns->len > 0 ? stats_median((const double *)times_ns->data, times_ns->len) : NAN;
}

static void add_timing(Result *result, const Cell *cell)
{
    const GArray *samples = cell->samples;
    const Schedule *wanted = cell_wanted_schedule(cell);
    g_autofree double *medians = g_new(double, samples->len);

    for (guint i = 0; i < samples->len; i++) {
        const Sample *sample = &g_array_index(samples, Sample, i);
        const double *times_ns = (const double *)sample->times_ns->data;

        medians[i] = stats_median(times_ns, sample->times_ns->len);
        json_array_append_new(result->samples_ns,
                              json_from_numbers(times_ns, sample->times_ns->len));
        json_array_append_new(result->first_samples_ns, json_from_number(sample->first_ns));
    }
    Interval interval = stats_median_interval(medians, samples->len);
    result->median_ns = stats_median(medians, samples->len);
    result->ci_low_ns = interval.low;
    result->ci_high_ns = interval.high;
    result->ci_level = interval.level;
    result->first_ns = median_at(samples, offsetof(Sample, first_ns));
    result->load_ns = median_at(samples, offsetof(Sample, load_ns));
    result->marshal_ns = median_at(samples, offsetof(Sample, typical.marshal_ns));
    result->consumption =
        (Consumption){ round(median_at(samples, offsetof(Sample, consumption.cpu_ns))),
                       median_at(samples, offsetof(Sample, consumption.energy_j)),
                       median_at(samples, offsetof(Sample, consumption.gpu_energy_j)) };
    result->batch = cell->schedule.batch;
    result->over_budget = ((int)samples->len < wanted->processes && !cell->is_open_ended) ||
                          cell->schedule.warmup < wanted->warmup ||
                          cell->schedule.rounds < wanted->rounds;
}

static void add_measurements(Result *result, const Cell *cell, GString *reason)
{
    bool has_counters = is_metered(result, cell);

    result->compared = cell->compared;
    result->translate_ns = cell->build->verdict.translate_ns;
    result->processes = cell->samples->len;
    result->warmup = cell->schedule.warmup;
    result->rounds = cell->schedule.rounds;
    result->excused = cell->excuse != NULL;
    result->resident_bytes = cell->resident_bytes > 0 ? cell->resident_bytes : NAN;
    if (has_counters) {
        add_counters(result, cell);
    }
    if (cell->plan->site.options->is_timed && cell->samples->len > 0) {
        add_timing(result, cell);
        add_resized(result, cell->samples);
        result->other_load = load_between(cell->load_before, cell->load_after);
        result->busy =
            !isnan(result->other_load) && load_is_heavy(cell->load_before, cell->load_after);
        if (has_counters && !cell->misses_times) {
            add_phases(result, cell->samples);
        }
    }
    const char *declared = cell->build->target != NULL ? cell->build->target : "";

    if (cell->has_fallen_back && (*declared == '\0' || is_of_directives(declared))) {
        log_append_line(reason, place_fallback_reason);
    } else if (has_counters && !cell->has_launched && reason->len == 0 &&
               (g_str_equal(result->target, "opencl") || is_of_directives(declared))) {
        log_append_line(reason, "it launched no kernel, so all of it ran on the host");
    }
    result->partly_on_host =
        reason->len > 0 && g_regex_match_simple("^(?!.*" MARK_REMARK ")", reason->str,
                                                G_REGEX_RAW | G_REGEX_MULTILINE, 0);
    log_append_line(reason, cell->excuse != NULL ? cell->excuse : "");
}

static void add_doubt(Result *result, GString *reason, const char *doubt)
{
    json_append_text_once(result->warnings, doubt);
    if (result->status == STATUS_OK) {
        result->weak |= g_str_has_prefix(doubt, MARK_WEAK);
        log_append_line(reason, doubt);
    }
}

/* Only the meter can tell that kernels ran, and where. */
static void doubt_sanitizer(Result *result, const Cell *cell, GString *reason)
{
    if (g_str_equal(result->target, "opencl") && cell->has_launched && is_metered(result, cell)) {
        json_append_text_once(result->warnings, SANITIZER_BLIND_SPOTS);
    } else if (g_str_equal(result->target, "cpu") && is_metered(result, cell)) {
        add_doubt(result, reason, "it has no OpenCL kernel, so --sanitize saw none of it");
    } else {
        add_doubt(result, reason, MARK_WEAK "no kernel was seen to run under Oclgrind");
    }
}

static void add_warnings(Result *result, const Cell *cell, GString *reason)
{
    for (guint i = 0; i < cell->doubts->len; i++) {
        add_doubt(result, reason, cell->doubts->pdata[i]);
    }
    if (cell->plan->site.options->sanitize && cell->status == STATUS_OK) {
        doubt_sanitizer(result, cell, reason);
    }
    if (cell->blindness != BLIND_NEVER && !cell_forgoes_meter(cell)) {
        add_doubt(result, reason, meter_log_explain(cell->blindness, cell->plan->site.platform));
    }
    if (result->busy) {
        json_append_text_once(result->warnings, "the machine was busy with other work");
    }
    json_array_extend(result->warnings, cell->build->warnings);
    json_array_extend(result->warnings, cell->warnings);
}

static void add_making(Result *result, const Cell *cell)
{
    if (cell->build->steps != NULL) {
        g_autoptr(json_t) environment =
            dispatch_describe_environment(&cell->plan->site, cell->build);

        json_object_update(result->steps, cell->build->steps);
        json_array_extend(result->tools, cell->build->tools);
        json_object_update(result->environment, environment);
    }
}

Result *cell_result(const Cell *cell)
{
    Result *result = result_new();
    GString *reason = g_string_new(cell->reason->str);
    const Size *size = cell->measured->size;
    const Subject *instance = subject_at(cell->measured->subject, size, &cell->plan->site);

    result->workload = g_strdup(cell->measured->subject->workload->name);
    result->variant = g_strdup(cell->variant->label);
    json_decref(result->size);
    result->size = sizes_describe(size);
    result->flops = size->flops > 0 ? size->flops : NAN;
    result->array_bytes =
        instance->workload->files != NULL
            ? NAN
            : (double)(instance->captured != NULL ? &instance->captured->size : size)->total_bytes;
    result->status = cell->status;
    result->cold = cell->plan->site.options->cold;
    result->flushed = cell->plan->site.options->flush_cache;
    /* A cell that is wrong for a fence or an input has no value to blame. */
    result->max_error = cell->has_report && (cell->status == STATUS_OK || cell->max_error > 0)
                            ? cell->max_error
                            : NAN;
    describe_place(result, cell);
    if (cell->status == STATUS_OK) {
        add_measurements(result, cell, reason);
    } else if (status_is_failure(cell->status)) {
        result->reproduce = reproducing_command(cell);
        g_string_append_printf(reason, "\nreproduce with: %s", result->reproduce);
    }
    add_warnings(result, cell, reason);
    add_making(result, cell);
    result->reason = g_string_free(reason, FALSE);
    return result;
}
