/* compaction.h: moves only every nth element of an array. Both wait for their transfer. */
#pragma once

#include "devices/offload/call.h"

/* Gives the array memory of its own, with the elements that lie in `used`. */
bool compaction_gather(BeCall *call, BeArray *array, Range used);

/* Brings those back that lie in `written`, and have changed. */
bool compaction_scatter(BeCall *call, const BeArray *array, Range written);
