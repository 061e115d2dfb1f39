/* resident.h: how much memory this process has had in use. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Returns 0 if the system does not say. */
int64_t resident_peak_bytes(bool leaves_out_shared);
