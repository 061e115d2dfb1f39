/*
 * driver.h: keeps a driver from changing the user's process. PoCL and LLVM install signal handlers
 * as they start and compile, and the threads that they start would take the user's signals.
 */
#pragma once

#include <fenv.h>
#include <glib.h>
#include <signal.h>
#include <stdbool.h>

typedef struct {
    sigset_t mask;
    stack_t stack;
    fenv_t environment;
} DriverGuard;

/* These bracket work in which a driver may start or compile. Most signals wait until it ends. */
DriverGuard driver_enter(void);
void driver_leave(const DriverGuard *guard);
#define GUARD_DRIVER const DriverGuard guard __attribute__((cleanup(driver_leave))) = driver_enter()

/* Leaves the user's signals to other threads than this one, from now on. */
void signals_block(sigset_t *before);

/* exiting.c: whether the main thread has called exit() or returned, so that no driver may be used.
 */
bool process_is_exiting(void);
