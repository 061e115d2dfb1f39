/* fill.h: seeded inputs. The same seed, name and stream give the same values on every machine. */
#pragma once

#include "signature/size.h"

/* Fills `count` elements at `memory` from the argument's range, or else its type's default. */
void fill_random(void *memory, size_t count, const Argument *argument, uint64_t seed,
                 unsigned stream);

/* Scrambles `state`, and adds `more` to that. */
uint64_t fill_mix(uint64_t state, uint64_t more);
