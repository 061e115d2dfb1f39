/* mappings.h: the memory that this process shares with files, or with other processes. */
#pragma once

#include "devices/base/ranges.h"

/* The caller frees the result. If there is no telling, it holds all memory. */
Ranges *mappings_find_shared(void);
