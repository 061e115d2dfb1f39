/* coordinates.h: takes a reference's subscripts apart into counters, offsets and border rules. */
#pragma once

#include "translators/core/access/references.h"

/* The value is `stride` times a counter, plus `fixed`, plus one of `offsets`. */
typedef struct {
    int depth; /* of that counter among the loops that are no windows; -1 if there is none */
    int64_t stride;
    const Expr *fixed; /* without a constant */
    GArray *offsets;   /* of int64_t */
} Coordinate;

typedef struct {
    int rank;
    Coordinate coordinates[IR_MAX_RANK];
    Border border;
    const Expr *border_value;
    bool is_substitute; /* it only stands in for another reference at a border */
} Location;

/*
 * Returns false unless each iteration of the loops around `reference`, short windows apart, has
 * elements of its own. `block` holds it. The caller ends with location_clear() either way.
 */
bool location_find(Module *module, const Block *block, const Reference *reference,
                   Location *location);

void location_clear(Location *location);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Location, location_clear)
