/* overlapped.h: fuses the stages of a pipeline in overlapped tiles of rows. */
#pragma once

#include "translators/core/polyhedral/nest/goal.h"

/*
 * If the function is a run of loops over rows that hand on their results in large scratch arrays,
 * this rewrites it and returns true. Otherwise nothing changes. `explanation` may be NULL.
 */
bool overlapped_tile(Module *module, Function *function, const Goal *goal, Optimised *optimised,
                     GString *explanation);
