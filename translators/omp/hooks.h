/* hooks.h: the calls that tell the run time what the host does between offloaded loops. */
#pragma once

#include "translators/c/edits.h"
#include "translators/omp/flow.h"

/* C for the call of the function that it stands in. */
#define SCOPE_CALL "breakeven_scope.call"

/* How many pieces of a file's host code get footprints. Each takes a millisecond, and a function.
 */
#define MAX_HOST_FOOTPRINTS 1500

/*
 * Adds the hooks of a function to `edits`, and the functions that they need to `prologue`. It takes
 * the footprints that it works out from `*allowance`.
 *
 * If it `is_scheduled`, nothing is uploaded early. Nor does the function get a call where the
 * device can never pay: its teams then keep their threads, which could not share one.
 */
void hooks_write(const Program *program, const Flow *flow, bool is_scheduled, Edits *edits,
                 GString *prologue, int *allowance);

/* Appends ", ARGUMENT" for each capture, or for those whose first parameter `is_taken`. */
void hooks_append_arguments(GString *out, const Region *region, const bool *is_taken);

/* Appends "HOOK, " for each scalar that is passed by value from memory that may be on the device.
 */
void hooks_append_scalar_reads(GString *out, const Program *program, const Region *region);
