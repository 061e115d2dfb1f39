/* Has a fresh worker process do one job. Only a complete report counts, whatever the exit status.
 */
#include "harness/dispatch/dispatch.h"

#include "devices/base/clock.h"
#include "devices/base/protocol.h"
#include "harness/base/log.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/job/misses.h"

#include "harness/platform/sanitizer.h"
#include "results/base/groups.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* The worker's own chores are held to this, or to --timeout if that is longer. */
#define CHORE_TIMEOUT_S 300
/* Loading is foreign code too, but a short --timeout is not meant for the dynamic linker. */
#define LOAD_TIMEOUT_S 5

typedef struct {
    const Report *report;
    double timeout_s;
} Watch;

Dispatch *dispatch_new(JobKind kind, const Site *site, const Size *size, const Size *prelude,
                       const Build *reference, const Build *build)
{
    const Signature *signature = build->workload->signature;
    const char *meter = platform_meter(site->platform, build->environment);
    Dispatch *dispatch = g_new0(Dispatch, 1);

    dispatch->reason = g_string_new(NULL);
    dispatch->warnings = json_array();
    dispatch->size_bytes = sizeof(Exchange) + (kind == JOB_MEASURE ? misses_bytes(size) : 0) +
                           (prelude != NULL ? misses_bytes(prelude) : 0);
    dispatch->fd = memfd_create("breakeven-job", MFD_CLOEXEC);
    dispatch->exchange =
        mmap(NULL, dispatch->size_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, dispatch->fd, 0);
    if (dispatch->exchange == MAP_FAILED ||
        ftruncate(dispatch->fd, (off_t)dispatch->size_bytes) != 0) {
        g_error("cannot share memory with a worker: %s",
                g_strerror(errno)); /* as g_malloc() would */
    }
    Job *job = &dispatch->exchange->job;
    job->kind = kind;
    job->size = *size;
    job->has_prelude = prelude != NULL;
    if (prelude != NULL) {
        job->prelude = *prelude;
    }
    job->seed = (uint64_t)site->options->seed;
    job->cold = site->options->cold;
    job->flushes = site->options->flush_cache;
    g_strlcpy(job->object, build->object, sizeof job->object);
    g_snprintf(job->caller, sizeof job->caller, "%s/breakeven-caller.so", reference->folder);
    g_strlcpy(job->entry, signature->entry, sizeof job->entry);
    g_strlcpy(job->init, signature->init, sizeof job->init);
    g_strlcpy(job->meter, meter != NULL ? meter : "", sizeof job->meter);
    return dispatch;
}

void dispatch_free(Dispatch *dispatch)
{
    munmap(dispatch->exchange, dispatch->size_bytes);
    json_decref(dispatch->warnings);
    close(dispatch->fd);
    g_string_free(dispatch->reason, TRUE);
    g_free(dispatch);
}

static bool is_overdue(void *context)
{
    const Watch *watch = context;
    Stage stage = watch->report->stage;
    double least_s = stage == STAGE_PREPARING ? CHORE_TIMEOUT_S
                     : stage == STAGE_LOADING ? LOAD_TIMEOUT_S
                                              : 0;

    return clock_since_ns(watch->report->stage_start_ns) > MAX(watch->timeout_s, least_s) * 1e9;
}

GStrv dispatch_environment(const Site *site, const Build *build, const char *empty_cache)
{
    static const char *const caches[] = { ENV_CACHE_DIR, "POCL_CACHE_DIR", "XDG_CACHE_HOME",
                                          "CUDA_CACHE_PATH", "MESA_SHADER_CACHE_DIR" };
    GStrv environment = g_strdupv(build->environment);

    environment = g_environ_setenv(environment, ENV_MEMORY, site->options->memory, TRUE);
    /* Else a program's rounds would differ, and a check might see only the source as it is written.
     */
    if (build->workload->files != NULL || site->options->purpose == PURPOSE_CHECK ||
        site->options->purpose == PURPOSE_FUZZ) {
        environment = g_environ_setenv(environment, ENV_WAIT, "yes", TRUE);
    }
    environment = emulation_environment(&site->options->emulation, environment);
    environment = site->options->sanitize ? sanitizer_environment(environment) : environment;
    if (platform_meter(site->platform, environment) != NULL) {
        environment = platform_attach_meter(site->platform, environment);
    }
    if (build_splits(build) && site->platform->team != NULL) {
        environment = g_environ_setenv(environment, ENV_PINNED_TEAM, site->platform->team, TRUE);
    }
    if (g_strcmp0(g_environ_getenv(environment, ENV_LEARN), "no") != 0) {
        environment = g_environ_setenv(environment, ENV_LEARN, "process", TRUE);
    }
    for (size_t i = 0; empty_cache != NULL && i < G_N_ELEMENTS(caches); i++) {
        environment = g_environ_setenv(environment, caches[i], empty_cache, TRUE);
    }
    return environment;
}

static void append_stage(GString *reason, const Exchange *exchange)
{
    switch (exchange->report.stage) {
    case STAGE_LOADING:
        g_string_append(reason, " while it was being loaded");
        break;
    case STAGE_INIT:
        g_string_append_printf(reason, " in '%.200s'", exchange->job.init);
        break;
    default:
        g_string_append_printf(reason, " %s call %d",
                               exchange->report.stage == STAGE_CALLING ? "in" : "after",
                               exchange->report.calls);
        break;
    }
}

static void explain_death(Dispatch *dispatch, const Outcome *outcome, double timeout_s)
{
    const char *unavailable = strstr(outcome->err, MARK_UNAVAILABLE);
    g_autofree char *end = outcome_describe(outcome);

    if (outcome->end == END_EXITED && unavailable != NULL) {
        dispatch->status = STATUS_UNAVAILABLE;
        log_append_excerpt(dispatch->reason, unavailable + strlen(MARK_UNAVAILABLE));
        return;
    }
    if (outcome->end == END_TIMED_OUT) {
        dispatch->status = STATUS_TIMEOUT;
        g_string_printf(dispatch->reason, "it ran past the timeout of %g s", timeout_s);
    } else {
        dispatch->status = outcome->end == END_NOT_STARTED ? STATUS_ERROR : STATUS_CRASH;
        g_string_printf(dispatch->reason, "it %s", end);
    }
    append_stage(dispatch->reason, dispatch->exchange);
    log_append_line(dispatch->reason, dispatch->exchange->report.reason);
    g_autoptr(GString) err = g_string_new(outcome->err);
    g_string_replace(err, MARK_MIXED_CALL, "", 0);
    log_append_excerpt(dispatch->reason, err->len > 0 ? err->str : outcome->out);
    if (outcome->end == END_SIGNALLED && outcome->code == SIGKILL) {
        log_append_line(dispatch->reason, "note: the system may have run out of memory");
    } else if (outcome->code == 127 && strstr(outcome->err, "undefined symbol") != NULL) {
        dispatch->status = STATUS_ERROR;
        log_append_line(dispatch->reason,
                        "note: link what defines it, with -l, or an --extra-source for each file");
    }
}

/* Foreign code can reach the report, so nothing that indexes memory is taken on trust. */
static bool is_sound(const Report *report, JobKind kind)
{
    const Schedule *schedule = &report->schedule;

    return report->is_complete && report->status < N_STATUSES &&
           (kind != JOB_MEASURE || report->status != STATUS_OK ||
            (schedule->rounds >= 1 && schedule->rounds <= MAX_ROUNDS && schedule->batch >= 1 &&
             report->fresh_round < schedule->rounds));
}

static void judge(Dispatch *dispatch, JobKind kind, const Outcome *outcome, const Options *options)
{
    Report *report = &dispatch->exchange->report;

    report->reason[sizeof report->reason - 1] = '\0';
    dispatch->has_report = is_sound(report, kind);
    dispatch->elapsed_ns = (double)outcome->elapsed_ns;
    if (options->sanitize && sanitizer_complained(outcome->err, dispatch->reason)) {
        dispatch->status = STATUS_WRONG;
        dispatch->is_sanitizer_finding = true;
        dispatch->has_report = false;
    } else if (options->sanitize && strstr(outcome->err, SANITIZER_GAVE_UP) != NULL) {
        dispatch->status = STATUS_UNAVAILABLE;
        dispatch->has_report = false;
        g_string_assign(dispatch->reason,
                        "Oclgrind cannot run this kernel; check it without --sanitize");
        log_append_excerpt(dispatch->reason, strstr(outcome->err, SANITIZER_GAVE_UP));
    } else if (!dispatch->has_report) {
        explain_death(dispatch, outcome, options->timeout_s);
    } else {
        /* What a variant says of the call on mixed data is not about those that were measured. */
        const char *end = strstr(outcome->err, MARK_MIXED_CALL);
        g_autofree char *log = g_strndup(outcome->err, end != NULL ? (size_t)(end - outcome->err)
                                                                   : strlen(outcome->err));

        dispatch->status = report->status;
        g_string_assign(dispatch->reason, report->reason);
        log_append_marked(dispatch->reason, log, MARK_ON_HOST);
        log_append_marked(dispatch->reason, log, MARK_REMARK);
    }
    log_list_warnings(dispatch->warnings, outcome->err);
}

bool dispatch_run(Dispatch *dispatch, const Site *site, const Build *build, int data_fd)
{
    const Job *job = &dispatch->exchange->job;
    JobKind kind = job->kind;
    g_autoptr(GError) error = NULL;
    /* Oclgrind can quote a line only from a program that it built from source. */
    bool is_cold = kind == JOB_MEASURE && (job->cold || site->options->sanitize);
    g_autoptr(TemporaryFolder) empty_cache = is_cold ? temporary_folder_new(&error) : NULL;
    g_autofree char *worker = paths_installed("libexec/breakeven-worker");
    g_auto(GStrv) environment = dispatch_environment(site, build, empty_cache);
    Watch watch = { &dispatch->exchange->report, site->options->timeout_s };

    if (error != NULL) {
        dispatch->status = STATUS_ERROR;
        g_string_printf(dispatch->reason, "cannot make an empty cache: %s", error->message);
        return false;
    }
    dispatch->exchange->report.stage_start_ns = clock_ns();
    g_autoptr(Outcome) outcome =
        process_run(&(Launch){ .argv = (char *[]){ worker, NULL },
                               .folder = build->folder,
                               .environment = environment,
                               .fds = (int[]){ dispatch->fd, data_fd, dispatch->prelude_fd },
                               .n_fds = job->has_prelude ? 3 : 2,
                               .is_overdue = is_overdue,
                               .context = &watch });
    process_kill_strays();
    judge(dispatch, kind, outcome, site->options);
    return dispatch->status == STATUS_OK;
}

/* Results are passed around, so they hold none of the user's other variables, and no secret. */
json_t *dispatch_describe_environment(const Site *site, const Build *build)
{
    g_autoptr(GRegex) steers = g_regex_new(
        "^(BREAKEVEN|OMP|GOMP|KMP|ACC|LIBOMPTARGET|OPENBLAS|POCL|OCL|OPENCL|OCLGRIND|RUSTICL|MESA|"
        "GALLIUM|LP|MONO|CUDA|HIP|HSA|ROCR|ZE|MALLOC)_|^(LD_LIBRARY_PATH|LD_PRELOAD|GLIBC_TUNABLES|"
        "CPATH|C_INCLUDE_PATH|LIBRARY_PATH|CC|CXX)$",
        G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) secret = g_regex_new("TOKEN|SECRET|PASSW|KEY|CREDENTIAL|LICEN[SC]E|AUTH",
                                           G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
    g_auto(GStrv) environment = dispatch_environment(site, build, NULL);
    g_autoptr(GPtrArray) own = settings_keys(build->manifest->environment);
    g_auto(GStrv) inherited = g_listenv();
    json_t *described = json_object();

    for (char **entry = environment; *entry != NULL; entry++) {
        g_autofree char *name = g_utf8_make_valid(*entry, (gssize)strcspn(*entry, "="));
        const char *value = g_environ_getenv(environment, name);

        if (g_regex_match(steers, name, 0, NULL) || texts_contain(own, name)) {
            json_object_set_new(
                described, name,
                json_from_text(g_regex_match(secret, name, 0, NULL) ? "(hidden)" : value));
        }
    }
    for (char **name = inherited; *name != NULL; name++) {
        if (g_environ_getenv(environment, *name) == NULL) {
            json_object_set_new(described, *name, json_null());
        }
    }
    return described;
}
