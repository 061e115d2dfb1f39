/* doubts.h: why a case's check may prove less than it seems to. */
#pragma once

#include "harness/check/reference.h"

/* Adds to the reference's warnings. `bench` is the one to rerun: itself, or one at a smaller size.
 */
void doubts_raise(Reference *reference, Reference *bench);
