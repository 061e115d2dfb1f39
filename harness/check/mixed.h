/* mixed.h: the data set with both signs, zeros and mixed magnitudes. */
#pragma once

#include "harness/check/reference.h"

/* Whether the user has left any input's values to the harness. */
bool mixed_applies(const Reference *reference);

/* Makes it, with as many traits as the reference survives, and sets `has_mixed` if there are any.
 */
void mixed_make(Reference *reference);
