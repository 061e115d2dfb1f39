/*
 * watchdog.h: stops isl when a phase has taken too long. Its count of operations does not bound the
 * time, since one operation on a huge tableau counts as one.
 */
#pragma once

#include <isl/ctx.h>

typedef struct Watchdog Watchdog;

/* The caller frees it, before `isl`, with watchdog_free(). Without a thread to spare, it does
 * nothing. */
Watchdog *watchdog_new(isl_ctx *isl);
void watchdog_free(Watchdog *watchdog);

/* Starts a phase, and lets isl go on if it was stopped. */
void watchdog_renew(Watchdog *watchdog);
