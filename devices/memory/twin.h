/*
 * twin.h: moves bytes that a loop may or may not use, without the program being able to tell.
 *
 * Such bytes may lie past an object, on a page that is not mapped, or in another thread's hands. So
 * the operating system copies them, into a twin of what the device is given. What comes back is
 * compared with the twin, and only the elements that differ are stored.
 */
#pragma once

#include "devices/base/error.h"
#include "devices/base/ranges.h"

/* Copies `set` to where `twin` stands for the address `origin`. It fails, and does not fault, if
 * some of that cannot be read. What lies in `object` is known to be readable, and is copied faster.
 */
bool twin_take(char *twin, uintptr_t origin, const Ranges *set, Range object, GError **error);

/* Fails as twin_take() would. */
bool twin_probe(Range range, GError **error);

/*
 * Stores into `range` the elements of `fresh` that differ from `twin`, and brings that up to date.
 * Both begin where `range` does. `twin` may be the host's memory itself.
 */
void twin_merge(Range range, const char *fresh, char *twin, size_t element_bytes);

/* Likewise for each range of `set`. Here `fresh` and `twin` stand for the address `origin`. */
void twin_merge_all(const Ranges *set, uintptr_t origin, const char *fresh, char *twin,
                    size_t element_bytes);
