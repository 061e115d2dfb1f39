/* shaping.h: offers a region whose loops the user has chosen to the polyhedral optimiser. */
#pragma once

#include "translators/core/passes/pipelines.h"
#include "translators/core/polyhedral/nest/goal.h"

/* How often the optimiser is run for one file. Each run takes up to a tenth of a second. */
#define MAX_OPTIMISER_RUNS 48

/*
 * Returns a copy that the optimiser has tiled, or NULL if it finds no product. Each run of it is
 * taken from `*allowance`, which may be NULL for none. The caller frees the result.
 */
Module *shaping_tile(const Module *region, Shape shape, bool is_for_device, int *allowance);

/*
 * Likewise for a CPU device, and a sequential loop around parallel ones. It returns NULL unless the
 * result saves most of their launches. The guard in `optimised` belongs to the result.
 */
Module *shaping_tile_nest(const Module *nest, int *allowance, Optimised *optimised);

/* Returns a copy of such a loop that is one iteration of a parallel loop, and so one launch. */
Module *shaping_serialise_nest(const Module *nest);
