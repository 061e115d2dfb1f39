/* value.h: an input as the C# library hands it over. library/Native.cs mirrors it. */
#pragma once

#include "devices/include/breakeven.h"
#include "translators/core/ir/ir.h"

/* What an input holds in one call. */
typedef struct {
    int64_t bits;  /* a scalar, as it lies in memory; for INPUT_LENGTHS, the least of them */
    void *address; /* of a dense array, or of a field that is written */
    int32_t extents[IR_MAX_RANK];
    int32_t is_null;
    int32_t is_kept; /* on the device, by a scope */

    /* A run sets these, as in a BeArray, for be_cil_store(). */
    int32_t is_atomic;
    int32_t element_bytes;
    BeUpdate update;
} BeCilValue;
