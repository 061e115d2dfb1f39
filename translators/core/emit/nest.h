/* nest.h: a host function with loops around parallel ones, as a series of steps. */
#pragma once

#include "translators/core/offload/offload.h"

/*
 * Returns an Offload, without kernels, for each parallel loop; or NULL on a fault of our own. It
 * runs pass_single(), and needs what that does. The caller frees the list, and `params` outlives
 * it.
 */
GPtrArray *nest_find_steps(Module *module, const HostParam *params, const char *place,
                           GError **error);

/*
 * Returns C as emit_offloads() does, with one function that runs the whole nest and cannot fail.
 * Its caller has to see that no arrays overlap.
 */
char *nest_emit_steps(Module *module, const HostParam *params, const char *place,
                      const KernelGoal *goal, GError **error);
