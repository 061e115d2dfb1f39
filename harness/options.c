/* The flags that say what to measure, and how. */
#include "harness/options.h"

#include "devices/protocol.h"
#include "harness/error.h"
#include "harness/machine.h"

#include <math.h>

#define DEFAULT_SEED 1
#define MAX_PROCESSES 10000
#define MAX_THREADS 4096

/* A check makes three calls: the first, and a warm one on each data set. */
static const Schedule check_schedule = { .processes = 1, .warmup = 0, .rounds = 2, .batch = 1 };
static const Schedule run_schedule = { .processes = 6, .warmup = 3, .rounds = 10, .batch = 1 };

void options_register(Options *options, bool is_timed, GOptionContext *context)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg list = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionEntry entries[] = {
        { "variant", 0, 0, list, (void *)&options->variants,
          "Names or manifests, each with any :key=value (serial,threads,opencl,omp)", "LIST" },
        { "size", 0, 0, list, (void *)&options->sizes,
          is_timed ? "mini, small, medium, large, xlarge, bench, auto or a number (medium)"
                   : "mini, small, medium, large, xlarge, bench or a number (two awkward sizes)",
          "SIZE" },
        { "input", 0, 0, list, (void *)&options->input_texts,
          "Read an array, and its extents, from .npy, PNG or text", "NAME=FILE" },
        { "save", 0, 0, list, (void *)&options->save_texts,
          "Write an array's right contents as .npy, .png, .txt or .csv", "NAME=FILE" },
        { "device", 0, 0, text, (void *)&options->device,
          "An index, a kind or part of a name (a GPU, else PoCL)", "DEVICE" },
        { "memory", 0, 0, text, (void *)&options->memory,
          "Give the device its own buffers, or share the host's (copy)", "copy|shared" },
        { "threads", 0, 0, G_OPTION_ARG_INT, &options->threads,
          "Threads for the host and for a CPU device (all cores)", "N" },
        { "processes", 0, 0, G_OPTION_ARG_INT, &options->schedule.processes,
          is_timed ? "Fresh processes for each cell (6)" : "Fresh processes for each cell (1)",
          "N" },
        { "warmup", 0, 0, G_OPTION_ARG_INT, &options->schedule.warmup,
          is_timed ? "Untimed calls after the first (3)" : "Calls before the rounds (0)", "N" },
        { "rounds", 0, 0, G_OPTION_ARG_INT, &options->schedule.rounds,
          is_timed ? "Timed rounds in each process (10)" : "Calls after the first (2)", "N" },
        { "budget", 0, 0, G_OPTION_ARG_DOUBLE, &options->budget_s,
          "Make fewer calls where a cell would take longer (20)", "SECONDS" },
        { "timeout", 0, 0, G_OPTION_ARG_DOUBLE, &options->timeout_s,
          "Give up on a call after this long (300)", "SECONDS" },
        { "seed", 0, 0, G_OPTION_ARG_INT64, &options->seed, "For inputs and order (1)", "N" },
        { "cold", 0, 0, G_OPTION_ARG_NONE, &options->cold,
          "Start each process with empty program caches", NULL },
        { "no-meter", 0, 0, G_OPTION_ARG_NONE, &options->no_meter,
          "Leave OpenCL unmetered, and its counters null", NULL },
        { "sanitize", 0, is_timed ? G_OPTION_FLAG_HIDDEN : 0, G_OPTION_ARG_NONE, &options->sanitize,
          "Run kernels under Oclgrind, to find races and invalid accesses", NULL },
        { "dry-run", 0, 0, G_OPTION_ARG_NONE, &options->dry_run,
          "Only list the cells, and estimate how long they would take", NULL },
        { "strict", 0, 0, G_OPTION_ARG_NONE, &options->strict,
          "Fail on unsupported and unavailable cells too", NULL },
        { "out", 0, 0, text, (void *)&options->out,
          "Append the results here (a new folder under out/)", "DIR" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    *options = (Options){ .is_timed = is_timed,
                          .threads = machine_cores(),
                          .schedule = is_timed ? run_schedule : check_schedule,
                          .budget_s = 20,
                          .timeout_s = 300,
                          .seed = DEFAULT_SEED };
    g_option_context_add_main_entries(context, entries, NULL);
    source_options_register(&options->source, context);
}

static bool check_count(const char *flag, int value, int least, int most, GError **error)
{
    return (value >= least && value <= most) ||
           harness_fail(error, "%s must be from %d to %d, not %d", flag, least, most, value);
}

static bool check_seconds(const char *flag, double value, GError **error)
{
    return (value > 0 && isfinite(value)) ||
           harness_fail(error, "%s must be a positive number of seconds, not %g", flag, value);
}

bool options_settle(Options *options, GError **error)
{
    static const char *const memories[] = { "copy", "shared", NULL };

    if (options->memory == NULL) {
        options->memory = g_strdup(memories[0]);
    }
    if (options->device == NULL && !options->sanitize) {
        options->device = g_strdup(g_getenv(ENV_DEVICE));
    }
    if (options->sanitize && (options->is_timed || options->device != NULL)) {
        return harness_fail(error, "--sanitize is for 'check', and chooses its own device");
    }
    options->is_auto_size =
        options->sizes != NULL &&
        g_strv_equal((const char *const *)options->sizes, (const char *[]){ "auto", NULL });
    options->inputs = named_files_parse("--input", options->input_texts, error);
    options->saves =
        options->inputs != NULL ? named_files_parse("--save", options->save_texts, error) : NULL;
    return options->saves != NULL &&
           harness_check_choice("memory mode", options->memory, memories, error) &&
           check_count("--threads", options->threads, 1, MAX_THREADS, error) &&
           check_count("--processes", options->schedule.processes, 1, MAX_PROCESSES, error) &&
           check_count("--warmup", options->schedule.warmup, 0, MAX_ROUNDS, error) &&
           check_count("--rounds", options->schedule.rounds, 1, MAX_ROUNDS, error) &&
           check_seconds("--budget", options->budget_s, error) &&
           check_seconds("--timeout", options->timeout_s, error) &&
           source_options_settle(&options->source, error);
}

static void append_if_changed(GString *command, const char *flag, gint64 value, gint64 usual)
{
    if (value != usual) {
        g_string_append_printf(command, " %s %" G_GINT64_FORMAT, flag, value);
    }
}

void options_append_flags(const Options *options, GString *command)
{
    const Schedule *usual = options->is_timed ? &run_schedule : &check_schedule;

    source_options_append_flags(&options->source, command);
    shell_append_flag(command, "--device", options->device);
    shell_append_flag(command, "--memory", g_str_equal(options->memory, "copy") ? NULL : "shared");
    append_if_changed(command, "--threads", options->threads, machine_cores());
    append_if_changed(command, "--warmup", options->schedule.warmup, usual->warmup);
    append_if_changed(command, "--rounds", options->schedule.rounds, usual->rounds);
    g_string_append_printf(command, " --seed %" G_GINT64_FORMAT "%s%s", options->seed,
                           options->cold ? " --cold" : "", options->sanitize ? " --sanitize" : "");
}

void options_clear(Options *options)
{
    source_options_clear(&options->source);
    g_strfreev(options->variants);
    g_strfreev(options->sizes);
    g_clear_pointer(&options->inputs, g_array_unref);
    g_clear_pointer(&options->saves, g_array_unref);
    g_strfreev(options->input_texts);
    g_strfreev(options->save_texts);
    g_free(options->device);
    g_free(options->memory);
    g_free(options->out);
}
