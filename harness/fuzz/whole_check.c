/* Runs a whole program as it was built plainly and by a variant, and compares what it prints. */
#include "devices/base/protocol.h"
#include "harness/base/error.h"
#include "harness/base/log.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/dispatch/dispatch.h"
#include "harness/fuzz/batch.h"
#include "harness/platform/sanitizer.h"

#include <string.h>

static Outcome *launch(const Site *site, const Build *build, guint number)
{
    g_autofree char *launcher = paths_installed("libexec/breakeven-launcher");
    g_autofree char *which = g_strdup_printf("%u", number);
    /* Oclgrind can quote a line only from a program that it built from source. */
    g_autoptr(TemporaryFolder) cache = site->options->sanitize ? temporary_folder_new(NULL) : NULL;
    g_auto(GStrv) environment = dispatch_environment(site, build, cache);
    const char *meter = platform_meter(site->platform, environment);

    return process_run(&(Launch){
        .argv = (char *[]){ launcher, build->object, (char *)(meter ? meter : ""), which, NULL },
        .folder = build->folder,
        .environment = environment,
        .timeout_s = site->options->timeout_s });
}

static bool find_difference(const char *got, const char *expected, GString *reason)
{
    g_auto(GStrv) lines = g_strsplit(got, "\n", -1);
    g_auto(GStrv) others = g_strsplit(expected, "\n", -1);
    guint i = 0;

    while (lines[i] != NULL && g_strcmp0(lines[i], others[i]) == 0) {
        i++;
    }
    if (lines[i] == NULL && others[i] == NULL) {
        return false;
    }
    g_string_printf(reason, "it printed '%s', and the plain build '%s'",
                    lines[i] != NULL ? lines[i] : "", others[i] != NULL ? others[i] : "");
    return true;
}

static Status judge(const Site *site, const Outcome *outcome, const char *expected, GString *reason)
{
    bool lacks_means = strstr(outcome->err, MARK_UNAVAILABLE) != NULL ||
                       (site->options->sanitize && strstr(outcome->err, SANITIZER_GAVE_UP) != NULL);

    if (site->options->sanitize && sanitizer_complained(outcome->err, reason)) {
        return STATUS_WRONG;
    }
    if (outcome_succeeded(outcome) && !lacks_means) {
        return find_difference(outcome->out, expected, reason) ? STATUS_WRONG : STATUS_OK;
    }
    g_autofree char *end = outcome_describe(outcome);

    g_string_printf(reason, "it %s", end);
    log_append_excerpt(reason, outcome->err);
    return outcome->end == END_TIMED_OUT ? STATUS_TIMEOUT
           : lacks_means                 ? STATUS_UNAVAILABLE
                                         : STATUS_CRASH;
}

bool whole_check(const Plan *plan, guint number, Fate *fate, GError **error)
{
    const Subject *subject = plan->subjects->pdata[0];
    const Build *build = subject->builds->pdata[0];
    g_autoptr(GString) reason = g_string_new(build->verdict.reason->str);
    g_autoptr(Outcome) plain = launch(&plan->site, subject->reference, number);
    g_autofree char *end = outcome_describe(plain);

    if ((!outcome_succeeded(plain) || *plain->out == '\0') && process_interrupt() == 0) {
        return harness_fail(error, "the plain build of program %u in '%s' %s: %s", number,
                            subject->workload->signature->path, end, plain->err);
    }
    fate->status = build->verdict.status;
    if (fate->status == STATUS_OK) {
        g_autoptr(Outcome) outcome = launch(&plan->site, build, number);

        log_append_marked(reason, outcome->err, MARK_ON_HOST);
        fate->status = judge(&plan->site, outcome, plain->out, reason);
        fate->has_launched = strstr(outcome->err, MARK_LAUNCHED) != NULL;
    }
    if (status_is_failure(fate->status)) {
        g_string_append_printf(
            reason, "\nthe plain build: cc " FUZZED ".c other.c -lm && ./a.out %u", number);
    }
    fate->reason = g_strdup(reason->str);
    return true;
}
