/* link.h: what a transfer to a device costs. It is measured once a process, and never stored. */
#pragma once

#include "devices/opencl/runtime.h"

typedef struct {
    double latency_ns;
    double ns_per_byte;
} Link;

/* Both are 0 where memory is shared, and infinite if the device takes no transfer. */
Link link_to(const Runtime *runtime);
