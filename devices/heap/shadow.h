/* shadow.h: a byte for each 16 of the address space, in which a block's start is marked. */
#pragma once

#include <stdint.h>

#define SHADOW_GRAIN 16

/* A mark of 0 clears it. Without memory for the shadow, the mark is lost. Thread-safe. */
void shadow_set(uintptr_t address, uint8_t mark);

/* Returns the last marked address from `lowest` up to and with `address`, or 0. */
uintptr_t shadow_find(uintptr_t lowest, uintptr_t address, uint8_t *mark);
