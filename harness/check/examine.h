/* examine.h: completes a reference: its mixed data set, and the doubts about its check. */
#pragma once

#include "harness/check/reference.h"

void examine_reference(Reference *reference);

/* Returns the same workload's at a much smaller size, with mixed data; or NULL if there is none. */
Reference *examine_smaller(Reference *reference);
