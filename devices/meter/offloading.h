/* offloading.h: what the meters of OpenMP's and OpenACC's run times share. */
#pragma once

#include "devices/base/meter.h"

#include <stddef.h>

int omp_get_num_devices(void);

/* Returns the function of that name in a loaded library other than the meter, or NULL. */
void *offloading_find(const char *name);

/* Books a launch or a transfer. `device` is only needed for a launch. */
void offloading_add(MeterPhase phase, size_t size_bytes, int64_t elapsed_ns,
                    const MeterDevice *device);

void offloading_allocate(const void *address, size_t size_bytes);
void offloading_free(const void *address);
size_t offloading_peak_bytes(void);

/* The run time's own function of a name that is declared here. It is looked up once. */
#define RUN_TIME(name)                                                                             \
    ({                                                                                             \
        static void *_Atomic found;                                                                \
        if (found == NULL) {                                                                       \
            found = offloading_find(#name);                                                        \
        }                                                                                          \
        (__typeof__(name) *)found;                                                                 \
    })
