/* energy.h: the counters of the energy that the processors and the GPUs have used. */
#pragma once

#include <stdint.h>

#define MAX_ENERGY_COUNTERS 32

/* Where Linux shows RAPL's counters. Most systems let only root read them. */
#define POWERCAP_FOLDER "/sys/class/powercap"

typedef struct EnergySource EnergySource;

typedef struct {
    int count; /* 0 if they cannot be read */
    uint64_t values_uj[MAX_ENERGY_COUNTERS];
} EnergyReading;

/* The packages and their memory; and all of NVIDIA's cards. The caller frees each with g_free(). */
EnergySource *energy_open_rapl(const char *folder);
EnergySource *energy_open_nvml(void);

EnergyReading energy_read(const EnergySource *source);

/* Returns NAN unless all of its counters were read both times. */
double energy_since_j(const EnergySource *source, const EnergyReading *before);
