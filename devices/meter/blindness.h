/* blindness.h: whether a process may have offloaded work that the meter did not see. */
#pragma once

#include "devices/base/meter.h"

/* Finds that out from the libraries in this process. */
Blindness blindness_find(const MeterReading *reading, bool has_launched);
