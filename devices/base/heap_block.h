/* heap_block.h: what libbreakeven-heap.so tells the run time. */
#pragma once

#include <stddef.h>

/* Returns the start of the live block that holds `address`, and sets its size; or returns NULL. */
const char *be_heap_block(const void *address, size_t *size_bytes);
