/*
 * make.h: makes a function's one build, or a program's several. A manifest turns each file of a
 * program into a shared object, and those are linked; so one that was written for functions serves.
 */
#pragma once

#include "harness/build/build.h"

/* Does nothing if it is made already. Thread-safe. */
void make_build(Build *build, const Site *site);

/* Makes all `builds`, on every core. Only translate steps, which are timed, run alone. */
void make_all(const GPtrArray *builds, const Site *site);

/* Each is like its namesake in build.h, over all files. */
char *make_key(Build *build, const Site *site);
double make_time_translation(Build *build, const Site *site);
