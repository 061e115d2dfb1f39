/* tidy.h: rewrites code into forms in which more of it is affine. */
#pragma once

#include "translators/core/polyhedral/nest/goal.h"

void tidy(Module *module, Block *block, const Goal *goal);
