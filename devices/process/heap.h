/* heap.h: the sizes of the blocks that a translated file has allocated. Thread-safe. */
#pragma once

#include "devices/base/ranges.h"

/* Returns the block that holds `address`, or an empty range. */
Range heap_find(const void *address);
