/* Puts back the signal handlers and the floating-point environment that a driver changes. */
#include "devices/process/driver.h"

#include "devices/base/ranges.h"

#include <link.h>
#include <pthread.h>

#define LAST_STANDARD_SIGNAL SIGSYS

static GMutex lock;
static int n_inside;
static struct sigaction kept[LAST_STANDARD_SIGNAL + 1];
static Ranges *users_code; /* all that was loaded before any driver */

static int add_segments(struct dl_phdr_info *object, size_t size G_GNUC_UNUSED, void *ranges)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        uintptr_t start = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;

        if (object->dlpi_phdr[i].p_type == PT_LOAD) {
            ranges_add(ranges, (Range){ start, start + object->dlpi_phdr[i].p_memsz });
        }
    }
    return 0;
}

/* A garbage collector stops threads with one of these, and would wait for this one for ever. */
static bool may_stop_threads(int number)
{
    struct sigaction action;

    return (number >= SIGRTMIN || number == SIGPWR) && sigaction(number, NULL, &action) == 0 &&
           action.sa_handler != SIG_DFL;
}

void signals_block(sigset_t *before)
{
    sigset_t blocked;

    sigfillset(&blocked);
    for (int number = 1; number <= SIGRTMAX; number++) {
        bool is_fault = number == SIGSEGV || number == SIGBUS || number == SIGFPE ||
                        number == SIGILL || number == SIGTRAP || number == SIGSYS;

        if (is_fault || may_stop_threads(number)) {
            sigdelset(&blocked, number);
        }
    }
    pthread_sigmask(SIG_BLOCK, &blocked, before);
}

DriverGuard driver_enter(void)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);
    DriverGuard guard;

    signals_block(&guard.mask);
    sigaltstack(NULL, &guard.stack);
    fegetenv(&guard.environment);
    fesetenv(FE_DFL_ENV);
    if (users_code == NULL) {
        users_code = ranges_new();
        dl_iterate_phdr(add_segments, users_code);
    }
    for (int number = 1; n_inside == 0 && number <= LAST_STANDARD_SIGNAL; number++) {
        sigaction(number, NULL, &kept[number]);
    }
    n_inside++;
    return guard;
}

/* Another of the user's threads may have installed a handler meanwhile. */
static bool is_users(const struct sigaction *action)
{
    return action->sa_handler == SIG_DFL || action->sa_handler == SIG_IGN ||
           ranges_overlap(users_code, range_of((const void *)action->sa_handler, 1));
}

void driver_leave(const DriverGuard *guard)
{
    g_mutex_lock(&lock);
    for (int number = 1; number <= LAST_STANDARD_SIGNAL; number++) {
        struct sigaction present;

        if (sigaction(number, NULL, &present) != 0 || is_users(&present)) {
            kept[number] = present;
        } else if (present.sa_handler != kept[number].sa_handler) {
            sigaction(number, &kept[number], NULL);
        }
    }
    n_inside--;
    g_mutex_unlock(&lock);
    fesetenv(&guard->environment);
    sigaltstack(&guard->stack, NULL);
    pthread_sigmask(SIG_SETMASK, &guard->mask, NULL);
}
