/* place.h: where a record says that its work ran. */
#pragma once

#include "devices/base/meter.h"
#include "results/record/record.h"

/* Sets its target and device, if that is one that is not OpenCL's. Returns whether it is. */
bool place_on_other_device(Result *result, const MeterDevice *device);

/* Says that OpenMP or OpenACC did not offload what it was asked to. */
extern const char place_fallback_reason[];
