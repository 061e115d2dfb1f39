/* roof.h: has the probe measure memory bandwidth and peak arithmetic, of the host and the device.
 */
#pragma once

#include "harness/platform/platform.h"
#include "results/record/results.h"

/* Returns the line for the place of `run`, which `platform` must be. */
json_t *roof_measure(const Platform *platform, const json_t *run, GError **error);

/* Measures the roofs that `results` lacks and that are this machine's, and keeps them in `folder`.
 */
bool roof_add_missing(Results *results, const char *folder, GError **error);
