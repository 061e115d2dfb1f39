/* capture.h: one call of a function, as the program's own main() makes it. */
#pragma once

#include "harness/build/build.h"
#include "harness/capture/packing.h"

/*
 * Finds the call in the cache, or builds and runs the program to record it. It gives the workload,
 * which has no placeholders, its entry, its prepared source and its caller. The caller frees the
 * result with packing_free().
 */
Packing *capture_take(Workload *workload, const Site *site, GError **error);

/* Whether a call has left a pointer to memory that it allocated in those values of an argument. */
bool capture_leads_to_new_memory(const Argument *argument, const char *values);
