/* machine.h: this machine's calibration, from the cache or from a process that measures it. */
#pragma once

#include "devices/model/calibration.h"

/*
 * This never sets OpenCL up in the calling process. Any trouble gives the default calibration,
 * which has no device.
 */
Calibration machine_calibration(void);

/* Whether the cache has one. */
bool machine_is_calibrated(void);

/* Digests the processor, threads, memory mode and all that shows, without OpenCL, which device a
 * process would get. The caller frees it. */
char *machine_key(void);
