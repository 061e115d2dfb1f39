/* calibrate.h: the measurements of breakeven-calibrate. Each is the best of a few short tries. */
#pragma once

#include "devices/model/calibration.h"

#define TRIES 4

/* A try at arithmetic lasts at least this long. */
#define LEAST_NS 2e6

/* Leaves what it cannot measure as it is. */
void calibrate_host(Calibration *calibration, unsigned threads);

/*
 * Returns false if there is a device and it fails. The rates of a CPU device decide nothing, so
 * they are measured only if it `times_any`.
 */
bool calibrate_device(Calibration *calibration, bool times_any);
