/*
 * A handler of atexit(), or the destructor of a static object, may run after the driver's own. The
 * destructors of the exiting thread's variables run before any of those.
 */
#include "devices/process/driver.h"

#include <unistd.h>

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming):
// glibc's names
extern void *__dso_handle;
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

static int is_exiting;

static void note_exit(void *unused G_GNUC_UNUSED)
{
    g_atomic_int_set(&is_exiting, 1);
}

/* Those of any other thread also run when only that thread ends. */
__attribute__((constructor)) static void await_exit(void)
{
    if (gettid() == getpid()) {
        __cxa_thread_atexit_impl(note_exit, NULL, (void *)&__dso_handle);
    }
}

bool process_is_exiting(void)
{
    return g_atomic_int_get(&is_exiting);
}
