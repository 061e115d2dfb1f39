/* breakeven-worker: the process in which foreign code runs. Only the harness starts it. */
#include "devices/base/clock.h"
#include "harness/base/process.h"
#include "harness/job/caller.h"
#include "harness/job/metering.h"
#include "harness/worker/worker.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static Worker worker;

/* The handler is reset on entry, so raising the signal again ends the process. */
static void name_faulting_array(int number, siginfo_t *info, void *context G_GNUC_UNUSED)
{
    const char *name = worker.arena != NULL ? arena_neighbour(worker.arena, info->si_addr) : NULL;
    Report *report = worker.report;

    if (name != NULL) {
        g_strlcpy(report->reason, "it reaches outside '", sizeof report->reason);
        g_strlcat(report->reason, name, sizeof report->reason);
        g_strlcat(report->reason, "'", sizeof report->reason);
    }
    raise(number);
}

static void prepare_for_crashes(void)
{
    struct sigaction action = { .sa_sigaction = name_faulting_array,
                                .sa_flags = SA_SIGINFO | (int)SA_RESETHAND };

    sigaction(SIGSEGV, &action, NULL);
}

static Exchange *map_exchange(void)
{
    struct stat info;

    if (fstat(WORKER_EXCHANGE_FD, &info) != 0 || (size_t)info.st_size < sizeof(Exchange)) {
        return NULL;
    }
    Exchange *exchange =
        mmap(NULL, (size_t)info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, WORKER_EXCHANGE_FD, 0);
    close(WORKER_EXCHANGE_FD);
    return exchange != MAP_FAILED ? exchange : NULL;
}

static bool run_job(void)
{
    const Job *job = worker.job;

    if (!data_map(&worker.data, WORKER_DATA_FD, &job->size, job->kind != JOB_MEASURE)) {
        return worker_fail(&worker, STATUS_ERROR, "there is no memory to map the inputs");
    }
    close(WORKER_DATA_FD);
    worker.call = (Caller)worker_load(&worker, job->caller, CALLER_FUNCTION);
    if (worker.call == NULL) {
        return false;
    }
    metering_open(job->kind == JOB_MEASURE ? job->meter : ""); /* before any run time of OpenMP */
    int64_t start_ns = clock_ns();
    worker.entry = worker_load(&worker, job->object, job->entry);
    worker.report->load_ns = clock_since_ns(start_ns);
    if (worker.entry == NULL) {
        return false;
    }
    worker.call_hook = (HookCaller)worker_load(&worker, job->caller, CALLER_HOOK_FUNCTION);
    worker.marshal_in = worker_find_hook(&worker, "_marshal_in");
    worker.marshal_out = worker_find_hook(&worker, "_marshal_out");
    if (job->size.is_captured && !worker_bind_capture(&worker)) {
        return false;
    }
    return job->kind == JOB_REFERENCE ? job_reference(&worker)
           : job->kind == JOB_RERUN   ? job_rerun(&worker)
           : job->kind == JOB_WIDENED ? job_widened(&worker)
                                      : job_measure(&worker);
}

int main(void)
{
    Exchange *exchange = map_exchange();

    process_prepare_for_foreign_code();
    if (exchange == NULL) {
        fputs("breakeven-worker: only the 'breakeven' of the same build can start this\n", stderr);
        return 2;
    }
    worker = (Worker){ &exchange->job, &exchange->report, .start_ns = clock_ns(),
                       .misses = exchange->misses };
    prepare_for_crashes();
    run_job();
    fflush(NULL);
    exchange->report.is_complete = true;
    _exit(0); /* foreign destructors could only hang or crash */
}
