/* breakeven visit: does the most valuable work that fits into a short stay on a machine. */
#include "devices/base/clock.h"
#include "harness/base/error.h"
#include "harness/base/log.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/commands/commands.h"
#include "results/record/store.h"

#include <string.h>

#define DEFAULT_MINUTES 9
#define MAX_MINUTES 100000
#define TOOL_TIMEOUT_S 300
#define ARCHIVE_SUFFIX ".tar.gz"
#define FINISHED_FILE "finished"

#define ON_DEVICE "opencl,omp,poly:target=opencl"
#define TRANSLATORS ON_DEVICE ",glsl,image,image:target=opencl,cil"
#define BRIEFLY " --processes 3 --budget 4"
#define SWEEP "--baseline threads --processes 2 --budget 1 --from 16 --to "

/* Faults come first, and what takes longest comes last. */
// clang-format off
static const struct {
    const char *name;
    const char *command;
} steps[] = {
    { "check-core", "check core --variant " TRANSLATORS },
    { "check-others", "check patterns polybench --variant " TRANSLATORS },
    { "core", "run core --size bench --baseline threads --variant " ON_DEVICE ",glsl,image" BRIEFLY },
    { "sweep-matmul", "sweep matmul --variant " ON_DEVICE " " SWEEP "2048" },
    { "sweep-heat", "sweep heat --variant " ON_DEVICE " " SWEEP "4096" },
    { "sweep-blend", "sweep blend --variant opencl,omp,glsl,image " SWEEP "4096" },
    { "polybench", "run polybench --baseline threads --variant omp,poly:target=opencl" BRIEFLY },
    { "transfers", "run core --size large --baseline omp --variant omp:transfers=naive" BRIEFLY },
    { "targets", "run core --size large --baseline threads --variant omp:target=[opencl,auto,split]" BRIEFLY },
    { "patterns", "run patterns --size bench --baseline threads --variant " ON_DEVICE BRIEFLY },
    { "polybench-large", "run polybench --size large --baseline threads --variant omp,poly:target=opencl" BRIEFLY },
};
// clang-format on

typedef struct {
    double minutes;
    char *out;
    char *resume;
    char *device;
    char *only;
} Request;

static bool run_tool(char *const *argv, char **printed, GError **error)
{
    g_autoptr(Outcome) outcome = process_run(&(Launch){ argv, .timeout_s = TOOL_TIMEOUT_S });
    g_autofree char *end = outcome_describe(outcome);
    g_autoptr(GString) problem = g_string_new(end);

    if (printed != NULL) {
        *printed = g_strconcat(outcome->out, outcome->err, NULL);
    }
    log_append_excerpt(problem, outcome->err);
    return outcome_succeeded(outcome) || harness_fail(error, "'%s' %s", argv[0], problem->str);
}

/* Returns the visit's folder. An archive is unpacked beside itself, unless it already has been. */
static char *open_folder(const Request *request, GError **error)
{
    const char *named = request->resume != NULL ? request->resume : request->out;
    g_autofree char *typed = named != NULL ? g_strdup(named) : paths_new_dated_folder();
    g_autofree char *path = g_canonicalize_filename(typed, NULL);
    size_t ending = g_str_has_suffix(path, ARCHIVE_SUFFIX) ? strlen(ARCHIVE_SUFFIX) : 0;
    g_autofree char *folder = g_strndup(path, strlen(path) - ending);
    g_autofree char *archive = g_strconcat(folder, ARCHIVE_SUFFIX, NULL);
    g_autofree char *devices = g_build_filename(folder, "devices.txt", NULL);
    g_autoptr(GPtrArray) held = paths_list(folder);
    bool has_archive = g_file_test(archive, G_FILE_TEST_EXISTS);

    if (request->resume == NULL && (held->len > 0 || has_archive)) {
        harness_fail(error, "'%s' is in use; --resume goes on with a visit",
                     has_archive ? archive : folder);
        return NULL;
    }
    if (held->len == 0 && has_archive && g_mkdir_with_parents(folder, 0777) == 0 &&
        !run_tool((char *[]){ "tar", "-xzf", archive, "-C", folder, "--strip-components=1", NULL },
                  NULL, error)) {
        paths_remove_tree(folder);
        return NULL;
    }
    if (request->resume != NULL && !g_file_test(devices, G_FILE_TEST_EXISTS)) {
        harness_fail(error, "there is nothing to resume: '%s' holds no visit", typed);
        return NULL;
    }
    return g_steal_pointer(&folder);
}

/* Each stay adds what it found, since it may be on another node. */
static bool describe_devices(const Request *request, const char *folder, GError **error)
{
    g_autofree char *program = paths_installed("bin/breakeven");
    g_autofree char *path = g_build_filename(folder, "devices.txt", NULL);
    g_autofree char *earlier = NULL;
    g_autofree char *printed = NULL;
    char *argv[] = { program, "devices", request->device != NULL ? "--device" : NULL,
                     request->device, NULL };

    if (!run_tool(argv, &printed, error)) {
        return false;
    }
    g_file_get_contents(path, &earlier, NULL, NULL);
    g_autofree char *text = g_strdup_printf("%son %s:\n%s\n", earlier != NULL ? earlier : "",
                                            g_get_host_name(), printed);

    fputs(printed, stdout);
    return paths_write(path, text, error);
}

static ExitStatus run_step(const Request *request, const char *command, char *const *flags,
                           const char *const place[2], GError **error)
{
    g_auto(GStrv) words = g_strsplit(command, " ", -1);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add(builder, "breakeven");
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_addv(builder, (const char **)flags);
    if (request->device != NULL) {
        g_strv_builder_add_many(builder, "--device", request->device, NULL);
    }
    g_strv_builder_add_many(builder, place[0], place[1], NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);

    return commands_run(argv, error);
}

/* What cannot be resumed, as on another node, is measured anew beside what is there. */
static ExitStatus take_step(const Request *request, size_t index, char *const *flags,
                            const char *folder)
{
    g_autofree char *results = g_build_filename(folder, RESULTS_FILE, NULL);
    g_autoptr(GError) error = NULL;
    bool has_begun = g_file_test(results, G_FILE_TEST_EXISTS);
    const char *command = steps[index].command;

    fflush(stdout);
    fprintf(stderr, "\n%s: breakeven %s\n", steps[index].name, command);
    ExitStatus status =
        run_step(request, command, flags,
                 (const char *[]){ has_begun ? "--resume" : "--out", folder }, &error);

    if (has_begun && error != NULL && process_interrupt() == 0) {
        print_warning("%s", error->message);
        g_clear_error(&error);
        status = run_step(request, command, flags, (const char *[]){ "--out", folder }, &error);
    }
    if (error != NULL && process_interrupt() == 0) {
        print_warning("the step '%s' failed: %s", steps[index].name, error->message);
    }
    return status;
}

/* A finished step's file holds its status, so a fault still counts after --resume. */
static ExitStatus visit_step(const Request *request, size_t index, char *const *flags,
                             const char *visit)
{
    g_autofree char *folder = g_build_filename(visit, steps[index].name, NULL);
    g_autofree char *mark = g_build_filename(folder, FINISHED_FILE, NULL);
    g_autofree char *stored = NULL;

    if (g_file_get_contents(mark, &stored, NULL, NULL)) {
        return *stored == '0' ? EXIT_FINE : EXIT_FAULT;
    }
    ExitStatus status =
        process_interrupt() == 0 ? take_step(request, index, flags, folder) : EXIT_UNFINISHED;

    if (process_interrupt() != 0) {
        return EXIT_UNFINISHED;
    }
    if (status != EXIT_USAGE) {
        paths_write(mark, status == EXIT_FINE ? "0\n" : "1\n", NULL);
    }
    return status;
}

static bool choose_steps(const char *only, bool *is_chosen, GError **error)
{
    g_auto(GStrv) names = g_strsplit(only != NULL ? only : "", ",", -1);
    g_autoptr(GPtrArray) known = g_ptr_array_new();

    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_ptr_array_add(known, (char *)steps[i].name);
        is_chosen[i] = *names == NULL;
    }
    for (char **name = names; *name != NULL; name++) {
        guint index = 0;

        if (!harness_find("step", *name, known, &index, error)) {
            return false;
        }
        is_chosen[index] = true;
    }
    return true;
}

/* The last archive stays whole until the new one is. */
static bool pack(const char *folder, const char *archive, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(folder);
    g_autofree char *name = g_path_get_basename(folder);
    g_autofree char *draft = g_strconcat(archive, ".new", NULL);
    bool ok =
        run_tool((char *[]){ "tar", "-czf", draft, "-C", parent, "--", name, NULL }, NULL, error) &&
        (rename(draft, archive) == 0 || harness_fail(error, "it cannot be put in place"));

    paths_remove_tree(draft);
    g_prefix_error(error, "the results are in '%s', but there is no archive: ", folder);
    return ok;
}

static ExitStatus conclude(const ExitStatus *statuses, const bool *is_chosen, const char *archive)
{
    static const char *const words[] = { "done", "done, with faults", "failed", "left" };
    bool has[G_N_ELEMENTS(words)] = { false };
    g_autofree char *quoted = g_shell_quote(archive);

    putchar('\n');
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        if (is_chosen[i]) {
            printf("%-16s %s\n", steps[i].name, words[statuses[i]]);
            has[statuses[i]] = true;
        }
    }
    fflush(stdout);
    fprintf(stderr, "\nresults in %s\n", archive);
    if (has[EXIT_UNFINISHED]) {
        fprintf(stderr, "to go on: breakeven visit --resume %s\n", quoted);
    }
    return has[EXIT_FAULT]        ? EXIT_FAULT
           : has[EXIT_USAGE]      ? EXIT_USAGE
           : has[EXIT_UNFINISHED] ? EXIT_UNFINISHED
                                  : EXIT_FINE;
}

static ExitStatus visit(const Request *request, char *const *flags, GError **error)
{
    bool is_chosen[G_N_ELEMENTS(steps)];
    ExitStatus statuses[G_N_ELEMENTS(steps)] = { EXIT_FINE };
    int64_t start_ns = clock_ns();

    if (!(request->minutes > 0 && request->minutes <= MAX_MINUTES)) {
        harness_fail(error, "--minutes must be more than 0, and at most %d", MAX_MINUTES);
        return EXIT_USAGE;
    }
    g_autofree char *folder =
        choose_steps(request->only, is_chosen, error) ? open_folder(request, error) : NULL;

    if (folder == NULL || !describe_devices(request, folder, error)) {
        return EXIT_USAGE;
    }
    g_autofree char *archive = g_strconcat(folder, ARCHIVE_SUFFIX, NULL);

    process_interrupt_after(request->minutes * 60 - clock_since_ns(start_ns) / 1e9);
    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        statuses[i] = is_chosen[i] ? visit_step(request, i, flags, folder) : EXIT_FINE;
    }
    process_carry_on();
    return pack(folder, archive, error) ? conclude(statuses, is_chosen, archive) : EXIT_USAGE;
}

static void describe_steps(Invocation *invocation)
{
    g_autoptr(GString) help = g_string_new("Steps:\n");

    for (size_t i = 0; i < G_N_ELEMENTS(steps); i++) {
        g_string_append_printf(help, "  %-16s %s\n", steps[i].name, steps[i].command);
    }
    invocation_describe(invocation,
                        g_string_append(help, "\nFlags after -- go to every step.\n")->str);
}

ExitStatus cmd_visit(Invocation *invocation, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    Request request = { .minutes = DEFAULT_MINUTES };
    const GOptionEntry entries[] = {
        { "minutes", 0, 0, G_OPTION_ARG_DOUBLE, &request.minutes,
          "Stop measuring after this long (" G_STRINGIFY(DEFAULT_MINUTES) ")", "N" },
        { "out", 0, 0, text, (void *)&request.out,
          "Write this folder, and DIR" ARCHIVE_SUFFIX " (a new folder under out/)", "DIR" },
        { "resume", 0, 0, text, (void *)&request.resume,
          "Go on with the visit in this folder or archive", "DIR" },
        { "device", 0, 0, text, (void *)&request.device,
          "An index, a kind or part of a name (a GPU, else PoCL)", "DEVICE" },
        { "steps", 0, 0, text, (void *)&request.only, "Take only these steps", "LIST" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    describe_steps(invocation);
    ExitStatus status = invocation_parse(invocation, 0, 0, error)
                            ? visit(&request, invocation->rest, error)
                            : EXIT_USAGE;

    g_free(request.out);
    g_free(request.resume);
    g_free(request.device);
    g_free(request.only);
    return status;
}
