/*
 * arena.h: the working copies of a call's arguments. Each array is aligned for any device, and has
 * a fence of known values on either side; beyond the fences lie pages that cannot be touched.
 */
#pragma once

#include "harness/job/data.h"

typedef struct Arena Arena;

/* Makes room for `copies` of each argument. Returns NULL if memory is short. */
Arena *arena_new(const Size *size, int copies, uint64_t seed);

void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)

/* Returns the address of each argument of one copy. The next copy's list follows directly. */
void **arena_arguments(const Arena *arena, int copy);

/* Sets the fences, to values that differ with `set`, which is 0 or 1. */
void arena_raise_fences(Arena *arena, int set);

/* Copies the inputs of data set `set` into one copy. */
void arena_restore(Arena *arena, int copy, const Data *data, DataSet set);

/* Returns false, with a reason, if a fence has changed since it was raised. */
bool arena_check_fences(const Arena *arena, GString *reason);

/* Returns the name of the array next to `address`, or NULL. A signal handler may call it. */
const char *arena_neighbour(const Arena *arena, const void *address);
