/* consumption.h: the CPU time and the energy that a call or a program takes. */
#pragma once

#include "harness/job/energy.h"
#include "results/record/record.h"

typedef enum { BY_THIS_PROCESS, BY_CHILDREN } Consumer;

typedef struct {
    Consumer consumer;
    double cpu_ns;
    EnergyReading rapl;
    EnergyReading nvml;
} ConsumptionStart;

/* A counter of energy is left alone if the work, which will take about `expected_ns`, is too short
 * for it. */
ConsumptionStart consumption_start(Consumer consumer, double expected_ns);

/* Returns that of each of the `calls`, which took `elapsed_ns` together. */
Consumption consumption_since(const ConsumptionStart *start, double elapsed_ns, int calls);
