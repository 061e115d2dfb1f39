/* heap.h: the sizes of blocks on the heap, and of static arrays. Thread-safe. */
#pragma once

#include "devices/base/ranges.h"

/* Returns the block that holds `address`, or an empty range. What a file has reported of the heap
 * counts only if it `trusts_file`, since other code may have freed that. */
Range heap_find(const void *address, bool trusts_file);
