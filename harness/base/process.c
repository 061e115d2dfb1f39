/* Runs other programs, each in a process group of its own, and leaves none of them behind. */
#include "harness/base/process.h"

#include "devices/base/clock.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define KEPT_BYTES ((size_t)64 << 10)
#define WATCH_MS 100
#define QUICK_TIMEOUT_S 10

typedef struct {
    GPid pid;
    struct pollfd
        pipes[3]; /* the last is ready once it has ended; before Linux 5.3 there is none */
    GString *texts[2];
    const Launch *launch;
    int64_t *start_ns; /* in memory that it shares until exec() */
} Child;

static atomic_int interrupt;

static void note_interrupt(int number)
{
    interrupt = number;
}

void process_catch_interrupts(void)
{
    struct sigaction action = { .sa_handler = note_interrupt, .sa_flags = SA_RESTART };
    struct sigaction hangup;

    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    if (sigaction(SIGHUP, NULL, &hangup) == 0 && hangup.sa_handler != SIG_IGN) { /* nohup */
        sigaction(SIGHUP, &action, NULL);
    }
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

int process_interrupt(void)
{
    return interrupt;
}

void process_interrupt_after(double seconds)
{
    struct sigaction action = { .sa_handler = note_interrupt, .sa_flags = SA_RESTART };
    long long limit_us = MAX((long long)(seconds * G_USEC_PER_SEC), 1);
    struct itimerval timer = { .it_value = { limit_us / G_USEC_PER_SEC,
                                             limit_us % G_USEC_PER_SEC } };

    sigaction(SIGALRM, &action, NULL);
    setitimer(ITIMER_REAL, &timer, NULL);
}

void process_carry_on(void)
{
    setitimer(ITIMER_REAL, &(struct itimerval){ 0 }, NULL);
    interrupt = 0;
}

/* Polly keeps a matrix product's packed panels on the stack, in frames of more than the usual 8
 * MiB. */
void process_prepare_for_foreign_code(void)
{
    const rlim_t wanted_bytes = (rlim_t)64 << 20;
    struct rlimit limit;

    if (getrlimit(RLIMIT_STACK, &limit) == 0 && limit.rlim_cur < wanted_bytes) {
        limit.rlim_cur = MIN(wanted_bytes, limit.rlim_max);
        setrlimit(RLIMIT_STACK, &limit);
    }
    setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
}

static void prepare_child(void *context)
{
    const Child *child = context;

    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (child->launch->streams != NULL) {
        process_prepare_for_foreign_code();
    }
    if (child->launch->fixes_addresses) {
        personality(ADDR_NO_RANDOMIZE);
    }
    *child->start_ns = clock_ns();
}

/* Reads what has arrived within `wait_ms`. Returns whether anything had. */
static bool drain(Child *child, int wait_ms)
{
    char buffer[16384];

    if (poll(child->pipes, wait_ms > 0 ? 3 : 2, wait_ms) <= 0) {
        return false;
    }
    for (int i = 0; i < 2; i++) {
        if (child->pipes[i].revents == 0) {
            continue;
        }
        ssize_t count = read(child->pipes[i].fd, buffer, sizeof buffer);
        if (count <= 0) {
            close(child->pipes[i].fd);
            child->pipes[i].fd = -1;
            continue;
        }
        GString *text = g_string_append_len(child->texts[i], buffer, count);
        if (text->len > 2 * KEPT_BYTES) {
            g_string_erase(text, (gssize)KEPT_BYTES, (gssize)(text->len - 2 * KEPT_BYTES));
        }
    }
    return true;
}

/* The child stays unreaped, so that its number cannot go to another process group. */
static bool has_ended(const Child *child)
{
    siginfo_t info = { .si_pid = 0 };

    return waitid(P_PID, (id_t)child->pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

static End watch(Child *child, const Launch *launch, int64_t start_ns)
{
    gulong pause_us = 50;

    while (!has_ended(child)) {
        if (interrupt != 0) {
            return END_INTERRUPTED;
        }
        if (launch->is_overdue != NULL ? launch->is_overdue(launch->context)
                                       : clock_since_ns(start_ns) > launch->timeout_s * 1e9) {
            return END_TIMED_OUT;
        }
        if (child->pipes[0].fd >= 0 || child->pipes[1].fd >= 0 || child->pipes[2].fd >= 0) {
            drain(child, WATCH_MS);
        } else {
            g_usleep(pause_us); /* it has closed its output, and is probably exiting */
            pause_us = MIN(2 * pause_us, WATCH_MS * 1000UL);
        }
    }
    return END_EXITED;
}

static bool start(Child *child, const Launch *launch, GError **error)
{
    static const int targets[] = { 3, 4, 5, 6 };
    static const int usual[] = { -1, -1, -1 };
    const int *streams = launch->streams != NULL ? launch->streams : usual;

    g_assert(launch->n_fds <= G_N_ELEMENTS(targets));
    for (size_t i = 0; i < G_N_ELEMENTS(child->pipes); i++) {
        child->pipes[i] = (struct pollfd){ .fd = -1, .events = POLLIN };
    }
    if (!g_spawn_async_with_pipes_and_fds(launch->folder, (const char *const *)launch->argv,
                                          (const char *const *)launch->environment,
                                          G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_SEARCH_PATH |
                                              G_SPAWN_SEARCH_PATH_FROM_ENVP | G_SPAWN_CLOEXEC_PIPES,
                                          prepare_child, child, streams[0], streams[1], streams[2],
                                          launch->fds, targets, launch->n_fds, &child->pid, NULL,
                                          streams[1] < 0 ? &child->pipes[0].fd : NULL,
                                          streams[2] < 0 ? &child->pipes[1].fd : NULL, error)) {
        return false;
    }
    child->pipes[2].fd = (int)syscall(SYS_pidfd_open, child->pid, 0);
    return true;
}

static char *take_text(Child *child, int index)
{
    g_autoptr(GString) text = child->texts[index];

    if (child->pipes[index].fd >= 0) {
        close(child->pipes[index].fd);
    }
    return g_utf8_make_valid(text->str, (gssize)text->len);
}

static void finish(Child *child, Outcome *outcome)
{
    int status = 0;

    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL); /* in case it has left its group */
    waitpid(child->pid, &status, 0);
    /* Bounded, because a stray process could go on writing. */
    for (int reads = 0; reads < 64 && drain(child, 0); reads++) {
    }
    if (outcome->end == END_EXITED && WIFSIGNALED(status)) {
        outcome->end = END_SIGNALLED;
    }
    outcome->code = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    outcome->out = take_text(child, 0);
    outcome->err = take_text(child, 1);
    if (child->pipes[2].fd >= 0) {
        close(child->pipes[2].fd);
    }
}

Outcome *process_run(const Launch *launch)
{
    Outcome *outcome = g_new0(Outcome, 1);
    g_autoptr(GError) error = NULL;
    int64_t start_ns = clock_ns();
    int64_t *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    Child child = { .launch = launch, .start_ns = shared != MAP_FAILED ? shared : &start_ns };

    if (interrupt != 0 || !start(&child, launch, &error)) {
        outcome->end = error != NULL ? END_NOT_STARTED : END_INTERRUPTED;
        outcome->out = g_strdup("");
        outcome->err = g_strdup(error != NULL ? error->message : "");
    } else {
        child.texts[0] = g_string_new(NULL);
        child.texts[1] = g_string_new(NULL);
        outcome->end = watch(&child, launch, start_ns);
        outcome->elapsed_ns = clock_ns() - *child.start_ns;
        finish(&child, outcome);
    }
    if (shared != MAP_FAILED) {
        munmap(shared, sizeof *shared);
    }
    return outcome;
}

/* As the subreaper, we inherit every orphan. Killing one may orphan more. */
void process_kill_strays(void)
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%d/children", getpid());
    g_autofree char *children = NULL;

    while (g_file_get_contents(path, &children, NULL, NULL)) {
        pid_t pid = (pid_t)g_ascii_strtoll(children, NULL, 10);

        g_clear_pointer(&children, g_free);
        if (pid <= 0 || kill(pid, SIGKILL) != 0 || waitpid(pid, NULL, 0) != pid) {
            break;
        }
    }
}

char *process_first_line(char *const *argv, const char *folder)
{
    g_autoptr(Outcome) outcome =
        process_run(&(Launch){ .argv = argv, .folder = folder, .timeout_s = QUICK_TIMEOUT_S });

    return outcome_succeeded(outcome) ? g_strndup(outcome->out, strcspn(outcome->out, "\n")) : NULL;
}

bool outcome_succeeded(const Outcome *outcome)
{
    return outcome->end == END_EXITED && outcome->code == 0;
}

char *outcome_describe(const Outcome *outcome)
{
    switch (outcome->end) {
    case END_EXITED:
        return g_strdup_printf("exited with status %d", outcome->code);
    case END_SIGNALLED:
        return g_strdup_printf("was killed by signal %d (%s)", outcome->code,
                               strsignal(outcome->code));
    case END_TIMED_OUT:
        return g_strdup("ran out of time");
    case END_INTERRUPTED:
        return g_strdup("was interrupted");
    default:
        return g_strdup("could not be started");
    }
}

void outcome_free(Outcome *outcome)
{
    g_free(outcome->out);
    g_free(outcome->err);
    g_free(outcome);
}
