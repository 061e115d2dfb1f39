/* meter_log.h: the meter in a program that is not ours, where it writes its readings to a file. */
#pragma once

#include "devices/base/meter.h"
#include "harness/platform/platform.h"

#include <glib.h>

/* What all processes of one command did. */
typedef struct {
    MeterReading reading;
    Blindness blindness;
    int64_t resident_bytes; /* of its largest process; 0 if none has said */
} Metered;

/* Takes over `environment`, and returns it with the meter preloaded, to write to the new file
 * `log`. */
GStrv meter_log_start(GStrv environment, const char *meter, const char *log);

Metered meter_log_read(const char *log);

/* Returns the warning for a cell that was not metered. */
const char *meter_log_explain(Blindness blindness, const Platform *platform);
