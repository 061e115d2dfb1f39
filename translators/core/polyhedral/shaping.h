/* shaping.h: offers a region whose loops the user has chosen to the polyhedral optimiser. */
#pragma once

#include "translators/core/passes/pipelines.h"

/* How often the optimiser is run for one file. Each run takes up to a tenth of a second. */
#define MAX_OPTIMISER_RUNS 48

/*
 * Returns a copy that the optimiser has tiled, or NULL if it finds no product. Each run of it is
 * taken from `*allowance`, which may be NULL for none. The caller frees the result.
 */
Module *shaping_tile(const Module *region, Shape shape, bool is_for_device, int *allowance);
