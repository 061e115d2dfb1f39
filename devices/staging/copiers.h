/* copiers.h: threads that share large copies, since one cannot keep up with a bus. */
#pragma once

#include "devices/base/ranges.h"

typedef void (*CopierWork)(void *context, Range part);

/*
 * Calls `work` on parts that make up `whole`, several at once if the `size_bytes` that it touches
 * there repay that. Parts meet only at multiples of a page. It returns when all are done.
 */
void copiers_divide(Range whole, size_t size_bytes, CopierWork work, void *context);

/* Copies `count` rows, which are `to_pitch` and `from_pitch` bytes apart. */
void copiers_copy_rows(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                       size_t row_bytes, size_t count);

static inline void copiers_copy(void *to, const void *from, size_t size_bytes)
{
    copiers_copy_rows(to, size_bytes, from, size_bytes, size_bytes, 1);
}
