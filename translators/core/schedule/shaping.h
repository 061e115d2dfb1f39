/* shaping.h: takes a region's IR to kernels for one kind of device. */
#pragma once

#include "translators/core/passes.h"

/* How often the optimiser is run for one file. Each run takes up to a tenth of a second. */
#define MAX_OPTIMISER_RUNS 48

/*
 * Returns a copy that the optimiser has tiled, or NULL if it finds no product. Each run of
 * it is taken from `*allowance`. The caller frees each result with module_free().
 */
Module *shaping_tile(const Module *region, Shape shape, int *allowance);

/* Returns a copy that has been through all passes. `allowance` is 0 to keep the user's loops. */
Module *shaping_run(const Module *region, Shape shape, int *allowance, GString *trace,
                    GError **error);
