/* placement.h: chooses a kind of memory for each array, and rewrites the code to find it there. */
#pragma once

#include "translators/core/access/distribution.h"
#include "translators/core/offload/host_code.h"

/* An element of an image has the subscript `(row << IMAGE_PITCH_BITS) + column`. */
#define IMAGE_PITCH_BITS 32

/* Returns a ArrayPlace for each parameter, which the code's module owns; or NULL if all are global.
 */
ArrayPlace *placement_choose(const HostCode *code, const Distribution *distribution);

/* Whether kernels have to be written anew for them. */
bool placement_changes_code(const HostCode *code, const ArrayPlace *places);

/* Rewrites a copy of the code, before its passes. Returns false if it has no form that can be. */
bool placement_apply(Module *copy, const HostCode *code, const ArrayPlace *places);

/* After the passes, it tells each kernel where its arrays are. */
void placement_tell_kernels(Module *copy);

/* local_copies.c: the part of placement_apply() for local memory. */
bool local_copies_add(Module *copy, const HostCode *code, const ArrayPlace *places);
