/* roof.h: measures memory bandwidth and peak arithmetic. Each figure is the best of several tries.
 */
#pragma once

#include "devices/opencl/device.h"
#include "results/record/roof.h"

#define ROOF_TRIES 7

/* Of each of the triad's three arrays: far more than a cache holds. */
#define ROOF_ARRAY_BYTES ((size_t)256 << 20)

/* A try at the peak lasts at least this long. */
#define ROOF_LEAST_NS 2e7

/* So many independent multiply-adds hide their latency, and still fit in 16 registers. */
#define ROOF_CHAINS 12

Roof roof_of_host(int threads);

/* `device` is the run time's. What it cannot do is NAN. */
Roof roof_of_device(const Device *device);
