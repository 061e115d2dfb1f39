/* Puts the handlers of a managed run time back. */
#include "translators/cil/signals.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>

/* Mono's collector uses the last. */
static const int numbers[] = { SIGFPE, SIGSEGV, SIGBUS, SIGXCPU };

static GMutex lock;
static struct sigaction kept[G_N_ELEMENTS(numbers)];
static bool is_kept[G_N_ELEMENTS(numbers)];

void signals_reclaim(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++) {
        struct sigaction present;

        sigaction(numbers[i], NULL, &present);
        if (((unsigned)present.sa_flags & SA_RESETHAND) == 0) {
            kept[i] = present;
            is_kept[i] = true;
        } else if (is_kept[i]) {
            sigaction(numbers[i], &kept[i], NULL);
        }
    }
}
