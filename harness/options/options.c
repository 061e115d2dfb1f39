/* The flags that say what to measure, and how. */
#include "harness/options/options.h"

#include "devices/base/protocol.h"
#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/options/repeat.h"
#include "harness/platform/machine.h"
#include "results/record/shards.h"

#include <math.h>

#define DEFAULT_SEED 1
#define MAX_PROCESSES 10000
#define CALL_TIMEOUT_S 300
#define NOT_GIVEN (-G_MAXDOUBLE)

/* A short --timeout is not meant for compilers, which get this long all the same. */
#define LEAST_BUILD_TIMEOUT_S 20

#define CHECK (1U << PURPOSE_CHECK)
#define RUN (1U << PURPOSE_RUN)
#define SWEEP (1U << PURPOSE_SWEEP)
#define GATE (1U << PURPOSE_GATE)
#define FUZZ (1U << PURPOSE_FUZZ)
#define ALL (CHECK | RUN | SWEEP | GATE)

const char *const purpose_names[] = { "check", "run", "sweep", "gate", "fuzz", NULL };

/* A check makes a first call, a warm one on another data set, and one on a fresh set. */
static const Schedule check_schedule = { .processes = 1, .warmup = 0, .rounds = 2, .batch = 1 };
static const Schedule run_schedule = { .processes = 6, .warmup = 3, .rounds = 10, .batch = 1 };

/* A program starts afresh in every round, so nothing but its first run needs warming up. */
static const Schedule program_schedule = { .processes = 6, .warmup = 0, .rounds = 2, .batch = 1 };

static void register_flags(Options *options, Invocation *invocation)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionArg list = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE;
    const struct {
        unsigned purposes;
        GOptionArg type;
        const char *name;
        void *value;
        const char *operand;
        const char *help;
    } flags[] = {
        { CHECK | RUN, list, "variant", (void *)&options->variants, "LIST",
          "Names or manifests, each with any :key=value (serial,threads,opencl,omp)" },
        { SWEEP, list, "variant", (void *)&options->variants, "LIST",
          "Names or manifests, each with any :key=value (omp, or poly:target=opencl for a file "
          "without OpenMP)" },
        { FUZZ, list, "variant", (void *)&options->variants, "LIST",
          "Names or manifests, each with any :key=value" },
        { RUN | SWEEP, text, "baseline", (void *)&options->baseline, "VARIANT",
          "Compare with this variant, which is then run too (serial, if that is among them)" },
        { CHECK, list, "size", (void *)&options->sizes, "SIZE",
          "mini, small, medium, large, xlarge, bench or a number (two awkward sizes)" },
        { RUN | GATE, list, "size", (void *)&options->sizes, "SIZE",
          "mini, small, medium, large, xlarge, bench, auto or a number (medium)" },
        { SWEEP, list, "size", (void *)&options->sizes, "SIZE",
          "With --param, a preset or a number for the other parameters (medium)" },
        { ALL & ~SWEEP, list, "input", (void *)&options->input_texts, "NAME=FILE",
          "Read an array, and its extents, from .npy, PNG or text" },
        { CHECK | RUN, list, "save", (void *)&options->save_texts, "NAME=FILE",
          "Write an array's right contents as .npy, .png, .txt or .csv" },
        { ALL | FUZZ, list, "device", (void *)&options->device_texts, "LIST",
          "Indices, kinds or parts of names; 0+1 has target=split use both (a GPU, else PoCL)" },
        { ALL | FUZZ, text, "memory", (void *)&options->memory, "copy|shared",
          "Give the device its own buffers, or share the host's (copy)" },
        { ALL | FUZZ, text, "device-memory", (void *)&options->emulation.memory_text, "BYTES",
          "Let a device have only this much memory, as in 64M" },
        { ALL, text, "link", (void *)&options->emulation.link_text, "RATE,LATENCY",
          "Emulate a bus to the device, as in 8GB/s,20us; results say so" },
        { ALL | FUZZ, list, "threads", (void *)&options->thread_texts, "LIST",
          "Threads for the host and for a CPU device, as in 4 or 1,2,4 (all cores that may be "
          "used)" },
        { CHECK, G_OPTION_ARG_INT, "processes", &options->schedule.processes, "N",
          "Fresh processes for each cell (1)" },
        { GATE, G_OPTION_ARG_INT, "processes", &options->schedule.processes, "N",
          "How many processes --budget is to allow for; a gate runs as many as it needs (6)" },
        { RUN | SWEEP, G_OPTION_ARG_INT, "processes", &options->schedule.processes, "N",
          "Fresh processes for each cell (6)" },
        { CHECK, G_OPTION_ARG_INT, "warmup", &options->schedule.warmup, "N",
          "Calls before the rounds (0)" },
        { ALL & ~CHECK, G_OPTION_ARG_INT, "warmup", &options->schedule.warmup, "N",
          "Untimed calls after the first (3; for a program, 0)" },
        { CHECK, G_OPTION_ARG_INT, "rounds", &options->schedule.rounds, "N",
          "Calls after the first (2)" },
        { ALL & ~CHECK, G_OPTION_ARG_INT, "rounds", &options->schedule.rounds, "N",
          "Timed rounds in each process (10; for a program, 2)" },
        { ALL, G_OPTION_ARG_DOUBLE, "budget", &options->budget_s, "SECONDS",
          "Make fewer calls where a cell would take longer (20)" },
        { ALL | FUZZ, G_OPTION_ARG_DOUBLE, "timeout", &options->timeout_s, "SECONDS",
          "Give up on a call or a program after this long (300)" },
        { ALL | FUZZ, G_OPTION_ARG_DOUBLE, "build-timeout", &options->build_timeout_s, "SECONDS",
          "Give up on a translate or build command after this long (600; with --timeout, that or "
          "20)" },
        { ALL | FUZZ, G_OPTION_ARG_INT64, "seed", &options->seed, "N", "For inputs and order (1)" },
        { ALL, flag, "cold", &options->cold, NULL, "Start each process with empty program caches" },
        { ALL, flag, "flush-cache", &options->flush_cache, NULL,
          "Empty the processors' caches before each call" },
        { RUN, flag, "resized", &options->resized, NULL,
          "Time the first call after a change of size too, in processes of its own" },
        { ALL, flag, "no-meter", &options->no_meter, NULL,
          "Leave devices unmetered, and their counters null" },
        { CHECK | FUZZ, flag, "sanitize", &options->sanitize, NULL,
          "Run kernels under Oclgrind, to find races and invalid accesses" },
        { RUN, flag, "roofline", &options->roofline, NULL,
          "Measure memory bandwidth and peak arithmetic too, for the roofline figure" },
        { CHECK | RUN, flag, "dry-run", &options->dry_run, NULL,
          "Only list the cells, and estimate how long they would take" },
        { ALL | FUZZ, flag, "strict", &options->strict, NULL,
          "Fail on unsupported and unavailable cells too, and on weak checks" },
        { ALL, text, "out", (void *)&options->out, "DIR",
          "Append the results here (a new folder under out/)" },
        { FUZZ, text, "out", (void *)&options->out, "DIR",
          "Keep failing programs here (a new folder under out/)" },
        { ALL & ~GATE, text, "resume", (void *)&options->resume, "DIR",
          "Measure only what this folder lacks; without WORK, repeat its command" },
        { ALL & ~GATE, text, "shard", (void *)&options->shard_text, "I/N",
          "Take only every Nth workload, from the Ith on, for 'merge' to join" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(flags); i++) {
        const GOptionEntry entries[] = { { flags[i].name, 0, 0, flags[i].type, flags[i].value,
                                           flags[i].help, flags[i].operand },
                                         { NULL, 0, 0, 0, NULL, NULL, NULL } };

        if (flags[i].purposes & (1U << options->purpose)) {
            invocation_add_flags(invocation, entries);
        }
    }
    source_options_register(&options->source, invocation);
    if (options->purpose != PURPOSE_FUZZ) {
        source_options_register_program(&options->source, invocation);
    }
}

bool options_check_count(const char *flag, int value, int least, int most, GError **error)
{
    return (value >= least && value <= most) ||
           harness_fail(error, "%s must be from %d to %d, not %d", flag, least, most, value);
}

bool options_check_seconds(const char *flag, double value, GError **error)
{
    return (value > 0 && isfinite(value)) ||
           harness_fail(error, "%s must be a positive number of seconds, not %g", flag, value);
}

GPtrArray *options_split(char *const *texts)
{
    GPtrArray *items = g_ptr_array_new_with_free_func(g_free);

    for (; texts != NULL && *texts != NULL; texts++) {
        g_auto(GStrv) parts = g_strsplit(*texts, ",", -1);

        for (char **part = parts; *part != NULL; part++) {
            if (*g_strstrip(*part) != '\0' &&
                !g_ptr_array_find_with_equal_func(items, *part, g_str_equal, NULL)) {
                g_ptr_array_add(items, g_strdup(*part));
            }
        }
    }
    return items;
}

static bool resolve_threads(Options *options, GError **error)
{
    g_autoptr(GPtrArray) texts = options_split(options->thread_texts);

    options->thread_counts = g_array_new(FALSE, FALSE, sizeof(int));
    for (guint i = 0; i < texts->len; i++) {
        gint64 count = 0;

        /* Without a sign or leading zeros, distinct texts are distinct counts. */
        if (*(const char *)texts->pdata[i] < '1' ||
            !g_ascii_string_to_signed(texts->pdata[i], 10, 1, MAX_THREADS, &count, NULL)) {
            return harness_fail(error, "--threads must be from 1 to %d, not '%s'", MAX_THREADS,
                                (const char *)texts->pdata[i]);
        }
        g_array_append_vals(options->thread_counts, &(int){ (int)count }, 1);
    }
    if (texts->len == 0) {
        g_array_append_vals(options->thread_counts, &(int){ machine_cores() }, 1);
    }
    return true;
}

static bool resolve_devices(Options *options, GError **error)
{
    options->devices = options_split(options->device_texts);
    if (options->sanitize && options->devices->len > 0) {
        return harness_fail(error, "--sanitize chooses its own device");
    }
    if (options->devices->len == 0) {
        g_ptr_array_add(options->devices,
                        options->sanitize ? NULL : g_strdup(g_getenv(ENV_DEVICE)));
    }
    return true;
}

static bool resolve_shard(Options *options, GError **error)
{
    g_auto(GStrv) parts = g_strsplit(options->shard_text, "/", -1);
    guint64 count = 0;
    guint64 index = 0;

    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, MAX_SHARDS, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL)) {
        return harness_fail(error, "--shard takes I/N, with I from 1 to N, not '%s'",
                            options->shard_text);
    }
    options->shard = (guint)index;
    options->n_shards = (guint)count;
    return true;
}

static bool resolve_resume(Options *options, GError **error)
{
    g_autofree char *folder = paths_absolute(options->resume);
    g_autofree char *out = paths_absolute(options->out != NULL ? options->out : options->resume);
    g_autofree char *path = g_build_filename(folder, RESULTS_FILE, NULL);

    if (!g_str_equal(folder, out)) {
        return harness_fail(error,
                            "--resume appends to its own folder, so --out cannot name another");
    }
    if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
        return harness_fail(error, "there is nothing to resume: '%s' has no " RESULTS_FILE,
                            options->resume);
    }
    g_free(options->out);
    options->out = g_strdup(options->resume);
    return options->invocation->words[0] != NULL || options->source.programs != NULL ||
           command_repeat(options->resume, purpose_names[options->purpose],
                          options->invocation->argv, error);
}

static bool resolve_emulation(Options *options, GError **error)
{
    bool has_link = options->emulation.link_text != NULL;

    if (has_link && options->no_meter) {
        return harness_fail(error, "the meter emulates --link, so that cannot go with --no-meter");
    }
    if (has_link && !g_str_equal(options->memory, "copy")) {
        return harness_fail(error,
                            "--link needs --memory copy, since shared memory crosses no link");
    }
    return emulation_resolve(&options->emulation, error);
}

static bool resolve_timeouts(Options *options, GError **error)
{
    if (options->build_timeout_s == NOT_GIVEN) {
        options->build_timeout_s = options->timeout_s == NOT_GIVEN
                                       ? BUILD_TIMEOUT_S
                                       : fmax(options->timeout_s, LEAST_BUILD_TIMEOUT_S);
    }
    options->timeout_s = options->timeout_s == NOT_GIVEN ? CALL_TIMEOUT_S : options->timeout_s;
    return options_check_seconds("--timeout", options->timeout_s, error) &&
           options_check_seconds("--build-timeout", options->build_timeout_s, error);
}

static void resolve_schedules(Options *options)
{
    const Schedule *usual = options->is_timed ? &run_schedule : &check_schedule;
    Schedule given = options->schedule;

    options->program_schedule = given;
    if (given.warmup == G_MININT) {
        options->schedule.warmup = usual->warmup;
        options->program_schedule.warmup = program_schedule.warmup;
    }
    if (given.rounds == G_MININT) {
        options->schedule.rounds = usual->rounds;
        options->program_schedule.rounds = program_schedule.rounds;
    }
}

static bool resolve_all(Options *options, GError **error)
{
    static const char *const memories[] = { "copy", "shared", NULL };

    if (options->memory == NULL) {
        options->memory = g_strdup(memories[0]);
    }
    resolve_schedules(options);
    options->is_auto_size =
        options->sizes != NULL &&
        g_strv_equal((const char *const *)options->sizes, (const char *[]){ "auto", NULL });
    options->inputs = named_files_parse("--input", options->input_texts, error);
    options->saves =
        options->inputs != NULL ? named_files_parse("--save", options->save_texts, error) : NULL;
    return options->saves != NULL &&
           harness_check_choice("memory mode", options->memory, memories, error) &&
           resolve_emulation(options, error) && resolve_threads(options, error) &&
           resolve_devices(options, error) &&
           options_check_count("--processes", options->schedule.processes, 1, MAX_PROCESSES,
                               error) &&
           options_check_count("--warmup", options->schedule.warmup, 0, MAX_ROUNDS, error) &&
           options_check_count("--rounds", options->schedule.rounds, 1, MAX_ROUNDS, error) &&
           options_check_seconds("--budget", options->budget_s, error) &&
           resolve_timeouts(options, error) &&
           source_options_resolve(&options->source, NULL, error);
}

bool options_parse(Options *options, Purpose purpose, Invocation *invocation, GError **error)
{
    bool is_timed = purpose != PURPOSE_CHECK && purpose != PURPOSE_FUZZ;

    *options = (Options){ .purpose = purpose,
                          .is_timed = is_timed,
                          .invocation = invocation,
                          .schedule = is_timed ? run_schedule : check_schedule,
                          .budget_s = 20,
                          .timeout_s = NOT_GIVEN,
                          .build_timeout_s = NOT_GIVEN,
                          .seed = DEFAULT_SEED };
    options->schedule.warmup = options->schedule.rounds = G_MININT; /* not given */
    register_flags(options, invocation);
    if (!invocation_parse(invocation, 0, G_MAXUINT, error)) {
        return false;
    }
    if (*invocation->rest != NULL) {
        return harness_fail(error,
                            "unexpected '-- %s'; give compiler flags with -I, -D and --cflags",
                            *invocation->rest);
    }
    return (options->resume == NULL || resolve_resume(options, error)) &&
           (options->shard_text == NULL || resolve_shard(options, error)) &&
           resolve_all(options, error);
}

static void append_if_changed(GString *command, const char *flag, gint64 value, gint64 usual)
{
    if (value != usual) {
        g_string_append_printf(command, " %s %" G_GINT64_FORMAT, flag, value);
    }
}

void options_append_flags(const Options *options, const char *device, int threads, GString *command)
{
    const Schedule *usual = options->is_timed ? &run_schedule : &check_schedule;

    shell_append_flag(command, "--device", device);
    shell_append_flag(command, "--memory", g_str_equal(options->memory, "copy") ? NULL : "shared");
    shell_append_flag(command, "--device-memory", options->emulation.memory_text);
    shell_append_flag(command, "--link", options->emulation.link);
    append_if_changed(command, "--threads", threads, machine_cores());
    append_if_changed(command, "--processes", MAX(options->schedule.processes, usual->processes),
                      usual->processes);
    append_if_changed(command, "--warmup", options->schedule.warmup, usual->warmup);
    append_if_changed(command, "--rounds", options->schedule.rounds, usual->rounds);
    g_string_append_printf(command, " --seed %" G_GINT64_FORMAT "%s%s%s%s", options->seed,
                           options->flush_cache ? " --flush-cache" : "",
                           options->cold ? " --cold" : "", options->resized ? " --resized" : "",
                           options->sanitize ? " --sanitize" : "");
}

void options_clear(Options *options)
{
    GStrv lists[] = { options->variants,   options->sizes,        options->input_texts,
                      options->save_texts, options->device_texts, options->thread_texts };

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        g_strfreev(lists[i]);
    }
    source_options_clear(&options->source);
    emulation_clear(&options->emulation);
    g_clear_pointer(&options->inputs, g_array_unref);
    g_clear_pointer(&options->saves, g_array_unref);
    g_clear_pointer(&options->thread_counts, g_array_unref);
    g_clear_pointer(&options->devices, g_ptr_array_unref);
    g_free(options->baseline);
    g_free(options->memory);
    g_free(options->out);
    g_free(options->resume);
    g_free(options->shard_text);
}
