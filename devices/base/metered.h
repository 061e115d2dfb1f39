/* metered.h: tells the meter what it cannot see for itself. Without a meter, these do nothing. */
#pragma once

#include "devices/base/meter.h"

void metered_add(const MeterEntry *entry);

/* The part of one turn's iterations that devices ran, in the loop at `place`. */
void metered_share(const char *place, double share);

/* The next transfer of this thread is a further chunk of its last one. */
void metered_continue_transfer(void);
