/* temporaries.h: frees loops from the order that a reused variable forces on them. */
#pragma once

#include "translators/core/polyhedral/nest/goal.h"

/* Rewrites `block`, and appends the arrays that it then needs to `declarations`. */
void temporaries_expand(Module *module, Block *block, const Goal *goal, Block *declarations);
