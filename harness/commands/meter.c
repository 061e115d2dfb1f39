/* breakeven meter: runs any command once, and says what it had a device do. */
#include "devices/base/clock.h"
#include "devices/base/protocol.h"
#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/commands/commands.h"
#include "harness/job/consumption.h"
#include "harness/job/metering.h"
#include "harness/measure/place.h"
#include "harness/plan/provenance.h"

#include "harness/platform/machine.h"
#include "harness/program/meter_log.h"
#include "results/base/quantity.h"
#include "results/record/store.h"

#include <math.h>
#include <signal.h>
#include <sys/wait.h>

/* As a shell has them. */
#define EXIT_NOT_STARTED 127
#define EXIT_SIGNALLED 128

typedef struct {
    int wait_status;
    int64_t elapsed_ns;
    Metered metered;
    Consumption consumption;
} Ending;

static void ignore_signal(int number G_GNUC_UNUSED)
{
}

/* It shares our terminal, so an interrupt reaches it by itself; and we outlive that. */
static bool run_command(char **command, const Platform *platform, Ending *ending, GError **error)
{
    g_autoptr(TemporaryFolder) folder = temporary_folder_new(error);
    g_autofree char *log = g_build_filename(folder, "meter", NULL);
    g_auto(GStrv) environment =
        folder != NULL
            ? meter_log_start(platform_attach_meter(platform, g_strdupv(platform->environment)),
                              platform->meter, log)
            : NULL;
    ConsumptionStart before = consumption_start(BY_CHILDREN, INFINITY);
    int64_t start_ns = clock_ns();

    signal(SIGXFSZ, SIG_DFL);
    signal(SIGINT, ignore_signal);
    if (folder == NULL || !g_spawn_sync(NULL, command, environment,
                                        G_SPAWN_SEARCH_PATH | G_SPAWN_CHILD_INHERITS_STDIN |
                                            G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                                        NULL, NULL, NULL, NULL, &ending->wait_status, error)) {
        return false;
    }
    ending->elapsed_ns = clock_ns() - start_ns;
    ending->consumption = consumption_since(&before, (double)ending->elapsed_ns, 1);
    ending->metered = meter_log_read(log);
    return true;
}

static void add_readings(Result *result, const Ending *ending, const Platform *platform)
{
    const MeterReading *reading = &ending->metered.reading;
    g_autofree Report *report = g_new0(Report, 1);
    Round round = metering_round(reading, ending->elapsed_ns, 1);

    bool is_seen = ending->metered.blindness == BLIND_NEVER;

    metering_count(report, reading, 1, true);
    if (!place_on_other_device(result, &reading->device)) {
        result->target = g_strdup(report->has_launched ? "opencl" : is_seen ? "cpu" : "unknown");
        result->device = g_strdup(report->has_launched ? json_text_at(platform->device, "name")
                                                       : machine_cpu_name());
        result->device_kind =
            g_strdup(report->has_launched ? json_text_at(platform->device, "kind") : "host");
    }
    for (int i = 0; is_seen && i < N_COUNTERS; i++) {
        result->counters[i] = reading->misses_bytes && i != COUNTER_BUILDS && i != COUNTER_LAUNCHES
                                  ? NAN
                                  : report->counters[i];
    }
    for (int i = 0; is_seen && !reading->misses_times && i < N_PHASES; i++) {
        result->phases_ns[i] = round.phases_ns[i];
    }
    result->device_bytes =
        is_seen && report->device_bytes > 0 && !reading->misses_bytes ? report->device_bytes : NAN;
    result->resident_bytes =
        ending->metered.resident_bytes > 0 ? (double)ending->metered.resident_bytes : NAN;
    result->consumption = ending->consumption;
    result->partly_on_host = report->has_fallen_back;
    if (report->has_fallen_back) {
        json_append_text_once(result->warnings, place_fallback_reason);
    }
    if (!is_seen) {
        json_append_text_once(result->warnings,
                              meter_log_explain(ending->metered.blindness, platform));
    }
}

static Result *describe(char *const *command, const Ending *ending, const Platform *platform,
                        const char *memory)
{
    Result *result = result_new();
    g_autoptr(GError) failure = NULL;
    double elapsed_ns = (double)ending->elapsed_ns;

    g_spawn_check_wait_status(ending->wait_status, &failure);
    result->workload = g_path_get_basename(command[0]);
    result->variant = g_strdup("command");
    result->memory = g_strdup(memory);
    result->status = failure == NULL                    ? STATUS_OK
                     : WIFSIGNALED(ending->wait_status) ? STATUS_CRASH
                                                        : STATUS_ERROR;
    result->weak = failure == NULL;
    result->reason =
        g_strdup(failure != NULL ? failure->message : MARK_WEAK "it was metered, and not checked");
    result->median_ns = result->first_ns = elapsed_ns;
    result->processes = result->rounds = result->batch = 1;
    result->threads = platform->threads;
    json_array_append_new(result->samples_ns, json_from_numbers(&elapsed_ns, 1));
    add_readings(result, ending, platform);
    return result;
}

static void print_summary(const Result *result, const char *folder)
{
    const double *counters = result->counters;

    fprintf(stderr, "breakeven: %s took %s", result->workload,
            quantity_time(result->median_ns).text);
    if (!isnan(counters[COUNTER_LAUNCHES])) {
        fprintf(stderr, " on %s\n  launches   %.0f\n  builds     %.0f", result->device,
                counters[COUNTER_LAUNCHES], counters[COUNTER_BUILDS]);
    }
    if (!isnan(counters[COUNTER_UPLOADS])) {
        fprintf(stderr, "\n  uploads    %.0f, of %s\n  downloads  %.0f, of %s",
                counters[COUNTER_UPLOADS], quantity_bytes(counters[COUNTER_UPLOAD_BYTES]).text,
                counters[COUNTER_DOWNLOADS], quantity_bytes(counters[COUNTER_DOWNLOAD_BYTES]).text);
    }
    for (Phase phase = 0; phase < N_PHASES && !isnan(result->phases_ns[phase]); phase++) {
        fprintf(stderr, "%s%s %s", phase == 0 ? "\n  phases     " : ", ", phase_name(phase),
                quantity_time(result->phases_ns[phase]).text);
    }
    fprintf(stderr, "\n  CPU time   %s", quantity_time(result->consumption.cpu_ns).text);
    if (!isnan(result->resident_bytes)) {
        fprintf(stderr, "\n  resident   %s", quantity_bytes(result->resident_bytes).text);
    }
    for (size_t i = 0; i < json_array_size(result->warnings); i++) {
        fprintf(stderr, "\n  %s", json_string_value(json_array_get(result->warnings, i)));
    }
    fprintf(stderr, "\nresults in %s\n", folder);
}

static ExitStatus meter(const Invocation *invocation, const char *out, const char *device,
                        GError **error)
{
    g_autoptr(Platform) platform =
        platform_probe(&(PlatformChoice){ device, machine_cores(), false, false }, error);
    g_autofree char *folder = platform == NULL ? NULL
                              : out != NULL    ? g_strdup(out)
                                               : paths_new_dated_folder();
    g_autoptr(Store) store = folder != NULL ? store_open(folder, error) : NULL;
    const char *memory = g_getenv(ENV_MEMORY) != NULL ? g_getenv(ENV_MEMORY) : "default";
    Ending ending;

    if (store == NULL) {
        return EXIT_USAGE;
    }
    if (!run_command(invocation->rest, platform, &ending, error)) {
        return (ExitStatus)EXIT_NOT_STARTED;
    }
    g_autoptr(Result) result = describe(invocation->rest, &ending, platform, memory);
    g_autoptr(json_t) lines = json_pack(
        "[oo]", provenance_begin("meter", invocation, platform, memory), result_to_json(result));

    print_summary(result, folder);
    return !store_append_all(store, lines, error)
               ? EXIT_USAGE
               : (ExitStatus)(WIFSIGNALED(ending.wait_status)
                                  ? EXIT_SIGNALLED + WTERMSIG(ending.wait_status)
                                  : WEXITSTATUS(ending.wait_status));
}

ExitStatus cmd_meter(Invocation *invocation, GError **error)
{
    g_autofree char *out = NULL;
    g_autofree char *device = NULL;
    const GOptionEntry entries[] = {
        { "out", 0, 0, G_OPTION_ARG_FILENAME, (void *)&out,
          "Write the record here (a new folder under out/)", "DIR" },
        { "device", 0, 0, G_OPTION_ARG_FILENAME, (void *)&device,
          "Show the command only this OpenCL device", "DEVICE" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    return invocation_parse(invocation, 0, G_MAXUINT, error) &&
                   ((*invocation->words == NULL && *invocation->rest != NULL) ||
                    harness_fail(
                        error,
                        "give the command after '--', as in: breakeven meter -- ./program 100"))
               ? meter(invocation, out, device, error)
               : EXIT_USAGE;
}
