/*
 * inputs.h: footprints for nests whose reads are too intricate for footprint.h, as those through
 * clamps, spans and look-up tables are. What is written is exact. What is only read is bounded one
 * coordinate at a time, which gives the rectangle around it.
 */
#pragma once

#include "translators/core/model/footprint.h"

/* Returns a copy in which each array that is only read has the subscript 0, for a cheaper model. */
Block *block_without_inputs(Module *module, const Block *block);

/* A box may have no coordinates, only `when`, `first` and `end`. */
GPtrArray *footprints_by_rectangle(Module *module, const Block *block);
