/*
 * If main() ends by pthread_exit(), the process ends with its last thread. A driver's threads never
 * end, so they must not count. They are told by the signals that they block; see signals_block().
 */
#include "devices/process/driver.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PAUSE_US 10000
#define BIT(number) (1ULL << ((number) - 1))
#define TELLING (BIT(SIGHUP) | BIT(SIGTERM) | BIT(SIGABRT) | BIT(SIGWINCH) | BIT(SIGXFSZ))

static pthread_key_t key;

static bool is_users_thread(const char *id)
{
    g_autofree char *path = g_strdup_printf("/proc/self/task/%s/status", id);
    g_autofree char *status = NULL;
    const char *line =
        g_file_get_contents(path, &status, NULL, NULL) ? strstr(status, "SigBlk:") : NULL;

    return line != NULL && strstr(status, "State:\tZ") == NULL &&
           (g_ascii_strtoull(line + strlen("SigBlk:"), NULL, 16) & (TELLING | BIT(SIGSEGV))) !=
               TELLING;
}

static bool has_users_thread(void)
{
    g_autoptr(GDir) threads = g_dir_open("/proc/self/task", 0, NULL);
    bool has = threads == NULL;

    for (const char *id = NULL; !has && (id = g_dir_read_name(threads)) != NULL;) {
        has = is_users_thread(id);
    }
    return has;
}

/* A thread may start another and end while the list is read, so it is read twice. */
static void *exit_with_last(void *unused G_GNUC_UNUSED)
{
    for (int n_empty = 0; n_empty < 2; g_usleep(PAUSE_US)) {
        n_empty = has_users_thread() ? 0 : n_empty + 1;
    }
    exit(0);
}

static void watch_the_rest(void *unused G_GNUC_UNUSED)
{
    sigset_t mask;
    pthread_t watcher;

    signals_block(&mask);
    pthread_create(&watcher, NULL, exit_with_last, NULL);
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
}

/* A key's destructor runs at pthread_exit(), and not at exit(). */
__attribute__((constructor)) static void await_main_thread(void)
{
    if (gettid() == getpid() && pthread_key_create(&key, watch_the_rest) == 0) {
        pthread_setspecific(key, &key);
    }
}
