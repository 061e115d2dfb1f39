/* trial.h: times a region in a few forms, a few times each, and keeps the fastest. */
#pragma once

#include "devices/offload/call.h"

/* Returns whether the arrays are to be placed this time, and sets the call's size of groups. */
bool trial_choose(BeCall *call, const BeRegion *region);

/* If this turn is timed, each waits for the device. The region uses so many bytes. */
void trial_start(BeCall *call);
void trial_stop(BeCall *call, size_t used_bytes);
