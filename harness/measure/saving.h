/* saving.h: `--save`, which writes the reference's arrays for the first data set. */
#pragma once

#include "harness/check/reference.h"

/* Fails unless every file can be written, and is for one case alone. */
bool saving_check(const Plan *plan, GError **error);

bool saving_write(const Reference *reference, GError **error);
