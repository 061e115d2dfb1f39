/* search.h: looks for sizes: ones that satisfy a workload's `require`, and awkward ones. */
#pragma once

#include "signature/size.h"

/*
 * Moves the overridden parameters of `choice` to the nearest positive values that satisfy every
 * `require`. Returns false, leaving `choice` in between, if it finds none.
 */
bool search_valid_size(const Signature *signature, SizeChoice *choice);

typedef enum { AWKWARD_TINY, AWKWARD_SMALL, N_AWKWARD } Awkward;

/*
 * Chooses a different prime for each free parameter, as far as `require` allows, so that neither
 * a swap of extents nor a lost tail goes unseen. They lie just above the `mini` or the `small`
 * preset, where the workload has it.
 */
SizeChoice search_awkward_size(const Signature *signature, Awkward which);
