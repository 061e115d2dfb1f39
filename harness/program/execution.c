/* Runs a program once. Its streams are files in memory, so it never waits for us to read them. */
#include "harness/program/execution.h"

#include "devices/base/clock.h"
#include "devices/base/protocol.h"
#include "harness/base/error.h"
#include "harness/base/log.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/build/fingerprint.h"
#include "harness/job/consumption.h"
#include "harness/job/flush.h"
#include "results/base/groups.h"
#include "results/base/quantity.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define LAST_WORDS_BYTES 4096

/* The folder that it runs in, within a temporary one. Programs often look for "../../data". */
#define WORKING_FOLDER ".1/.2/.3/.4"

typedef struct {
    int fds[1 + N_STREAMS]; /* its standard three */
    GPtrArray *results;     /* their paths */
    int64_t start_ns;
    double timeout_s;
} Watch;

static bool is_flooding(const Watch *watch)
{
    struct stat info;
    bool is = false;

    for (int i = 1; i <= N_STREAMS; i++) {
        is |= fstat(watch->fds[i], &info) == 0 && (size_t)info.st_size > MAX_OUTPUT_BYTES;
    }
    for (guint i = 0; i < watch->results->len; i++) {
        is |= stat(watch->results->pdata[i], &info) == 0 && (size_t)info.st_size > MAX_OUTPUT_BYTES;
    }
    return is;
}

static bool is_overdue(void *context)
{
    const Watch *watch = context;

    return clock_since_ns(watch->start_ns) > watch->timeout_s * 1e9 || is_flooding(watch);
}

static void link_from_above(const char *top, const char *folder, const char *file)
{
    g_autofree char *name = g_path_get_basename(file);
    g_autofree char *copy = g_build_filename(folder, name, NULL);

    for (size_t end = strlen(folder); end-- > strlen(top);) {
        g_autofree char *link =
            folder[end] == '/' ? g_strdup_printf("%.*s/%s", (int)end, folder, name) : NULL;

        if (link != NULL && symlink(copy, link) != 0) {
            g_debug("'%s' is taken", link);
        }
    }
}

/* They are copies, since a program may write to what it has read. */
static bool copy_inputs(const Start *start, const char *top, const char *folder, GError **error)
{
    for (char **file = start->build->workload->source->input_files; file != NULL && *file != NULL;
         file++) {
        g_autoptr(Outcome) outcome = process_run(
            &(Launch){ .argv = (char *[]){ "cp", "-RL", "--reflink=auto", "--no-preserve=mode",
                                           *file, (char *)folder, NULL },
                       .timeout_s = start->site->options->build_timeout_s });

        if (!outcome_succeeded(outcome)) {
            return harness_fail(error, "cannot copy '%s': %s", *file, g_strchomp(outcome->err));
        }
        link_from_above(top, folder, *file);
    }
    return true;
}

/* A function's worker runs where the steps did, so a translator may count on finding its kernel
 * files. */
static void copy_generated(const Build *part, const char *folder)
{
    g_autoptr(GPtrArray) names = paths_list(part->folder);
    g_autofree char *source = g_path_get_basename(part->path);
    char **results = part->workload->source->results;

    for (guint i = 0; i < names->len; i++) {
        const char *name = names->pdata[i];
        g_autofree char *from = g_build_filename(part->folder, name, NULL);
        g_autofree char *to = g_build_filename(folder, name, NULL);
        g_autofree char *contents = NULL;
        size_t length = 0;

        if (!g_str_has_suffix(name, ".so") && !g_str_equal(name, source) &&
            (results == NULL || !g_strv_contains((const char *const *)results, name)) &&
            !g_file_test(to, G_FILE_TEST_EXISTS) &&
            g_file_get_contents(from, &contents, &length, NULL)) {
            g_file_set_contents_full(to, contents, (gssize)length, G_FILE_SET_CONTENTS_NONE, 0600,
                                     NULL);
        }
    }
}

static bool prepare(const Start *start, const char *top, const char *folder, Watch *watch,
                    GError **error)
{
    const SourceOptions *source = start->build->workload->source;
    g_autofree char *link = g_build_filename(folder, "..", start->build->workload->stem, NULL);

    watch->fds[0] =
        open(source->stdin_path != NULL ? source->stdin_path : "/dev/null", O_RDONLY | O_CLOEXEC);
    for (int i = 1; i <= N_STREAMS; i++) {
        watch->fds[i] = memfd_create("breakeven-output", MFD_CLOEXEC);
        fcntl(watch->fds[i], F_SETFL, O_APPEND);
    }
    for (char **name = source->results; name != NULL && *name != NULL; name++) {
        g_ptr_array_add(watch->results, g_build_filename(folder, *name, NULL));
    }
    if (MIN(watch->fds[0], MIN(watch->fds[1], watch->fds[2])) < 0 ||
        g_mkdir_with_parents(folder, 0700) != 0 || symlink(start->build->object, link) != 0) {
        return harness_fail(error, "cannot set up its folder and streams: %s", g_strerror(errno));
    }
    bool ok = copy_inputs(start, top, folder, error);

    for (guint i = 0; ok && start->build->parts != NULL && i < start->build->parts->len; i++) {
        copy_generated(start->build->parts->pdata[i], folder);
    }
    return ok;
}

static void keep_output(Execution *run, GMappedFile *file)
{
    g_ptr_array_add(run->outputs, file != NULL ? g_mapped_file_get_bytes(file) : NULL);
    g_clear_pointer(&file, g_mapped_file_unref);
}

char *execution_last_words(const Execution *run, guint output)
{
    size_t size_bytes = 0;
    const char *text = output < run->outputs->len && run->outputs->pdata[output] != NULL
                           ? g_bytes_get_data(run->outputs->pdata[output], &size_bytes)
                           : NULL;
    size_t kept_bytes = MIN(size_bytes, LAST_WORDS_BYTES);

    return kept_bytes > 0 ? g_utf8_make_valid(text + size_bytes - kept_bytes, (gssize)kept_bytes)
                          : g_strdup("");
}

static void judge(Execution *run, const Outcome *outcome, const Watch *watch)
{
    g_autofree char *end = outcome_describe(outcome);
    g_autofree char *err = execution_last_words(run, OUTPUT_STDERR);
    g_autofree char *out = execution_last_words(run, OUTPUT_STDOUT);
    const char *unavailable = strstr(err, MARK_UNAVAILABLE);

    if (is_flooding(watch)) {
        run->status = STATUS_ERROR;
        g_string_printf(
            run->reason,
            "it wrote more than %s to a stream or a --result, which is the most that is compared",
            quantity_bytes((double)MAX_OUTPUT_BYTES).text);
    } else if (outcome->end == END_TIMED_OUT) {
        run->status = STATUS_TIMEOUT;
        g_string_printf(run->reason, "it ran past the timeout of %g s", watch->timeout_s);
    } else if (outcome->end != END_EXITED) {
        run->status = outcome->end == END_NOT_STARTED ? STATUS_ERROR : STATUS_CRASH;
        g_string_printf(run->reason, "it %s", end);
        log_append_excerpt(run->reason, *outcome->err != '\0' ? outcome->err
                                        : *err != '\0'        ? err
                                                              : out);
    } else if (outcome->code != 0 && unavailable != NULL) {
        run->status = STATUS_UNAVAILABLE;
        log_append_excerpt(run->reason, unavailable + strlen(MARK_UNAVAILABLE));
    }
}

static char *find_unchecked(const char *folder, const GPtrArray *before, const GPtrArray *results)
{
    g_autoptr(GPtrArray) names = paths_list(folder);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        bool is_known =
            texts_contain(before, names->pdata[i]) || !g_file_test(path, G_FILE_TEST_IS_REGULAR);

        for (guint k = 0; !is_known && k < results->len; k++) {
            g_autofree char *result = g_canonicalize_filename(results->pdata[k], NULL);

            is_known = g_str_equal(result, path);
        }
        if (!is_known) {
            return g_strdup(names->pdata[i]);
        }
    }
    return NULL;
}

static void launch(Execution *run, const Start *start, const char *top, const char *folder,
                   Watch *watch)
{
    g_autofree char *log = g_build_filename(top, ".meter", NULL);
    g_auto(GStrv) environment =
        g_environ_setenv(g_strdupv((char **)start->environment), "PWD", folder, TRUE);

    environment =
        start->meter != NULL ? meter_log_start(environment, start->meter, log) : environment;
    if (start->site->options->flush_cache) {
        flush_caches();
    }
    ConsumptionStart before = consumption_start(BY_CHILDREN, start->expected_ns);

    watch->start_ns = clock_ns();
    g_autoptr(Outcome) outcome = process_run(&(Launch){ .argv = start->build->command,
                                                        .folder = folder,
                                                        .environment = environment,
                                                        .streams = watch->fds,
                                                        .fixes_addresses = start->fixes_addresses,
                                                        .is_overdue = is_overdue,
                                                        .context = watch });
    run->consumption = consumption_since(&before, (double)outcome->elapsed_ns, 1);
    process_kill_strays();
    run->code = outcome->code;
    run->elapsed_ns = (double)outcome->elapsed_ns;
    run->metered = meter_log_read(log);
    for (int i = 1; i <= N_STREAMS; i++) {
        keep_output(run, g_mapped_file_new_from_fd(watch->fds[i], FALSE, NULL));
    }
    for (guint i = 0; i < watch->results->len; i++) {
        const char *path = watch->results->pdata[i];

        keep_output(run, g_file_test(path, G_FILE_TEST_IS_REGULAR)
                             ? g_mapped_file_new(path, FALSE, NULL)
                             : NULL);
    }
    judge(run, outcome, watch);
}

Execution *execution_new(const Start *start)
{
    Execution run = { STATUS_OK, g_string_new(NULL),
                      .outputs = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref) };
    g_autoptr(GError) error = NULL;
    g_autoptr(TemporaryFolder) top = temporary_folder_new(&error);
    g_autofree char *folder = g_build_filename(top, WORKING_FOLDER, NULL);
    g_autoptr(GPtrArray) results = g_ptr_array_new_with_free_func(g_free);
    Watch watch = { { -1, -1, -1 }, results, 0, start->site->options->timeout_s };

    if (top != NULL && prepare(start, top, folder, &watch, &error)) {
        g_autoptr(GPtrArray) before = paths_list(folder);

        launch(&run, start, top, folder, &watch);
        run.unchecked = find_unchecked(folder, before, results);

    } else {
        run.status = STATUS_ERROR;
        g_string_assign(run.reason, error->message);
    }
    for (int i = 0; i <= N_STREAMS; i++) {
        if (watch.fds[i] >= 0) {
            close(watch.fds[i]);
        }
    }
    return g_memdup2(&run, sizeof run);
}

static void digest_file(GChecksum *sum, const char *path)
{
    g_autofree char *digest = path != NULL ? fingerprint_file(path) : NULL;
    g_autofree char *name = g_path_get_basename(path != NULL ? path : "");
    g_autofree char *line = g_strconcat("\n", name, " ", digest, NULL);

    g_checksum_update(sum, (const guchar *)line, -1);
}

char *execution_fingerprint(const SourceOptions *source)
{
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    g_checksum_update(sum, (const guchar *)(source->arguments != NULL ? source->arguments : ""),
                      -1);
    digest_file(sum, source->stdin_path);
    for (char **file = source->input_files; file != NULL && *file != NULL; file++) {
        digest_file(sum, *file);
    }
    return g_strndup(g_checksum_get_string(sum), 32);
}

void execution_free(Execution *run)
{
    g_ptr_array_unref(run->outputs);
    g_string_free(run->reason, TRUE);
    g_free(run->unchecked);
    g_free(run);
}
