/*
 * Holds the working copies of a call's arguments. Each argument has a mapping of its own:
 *
 *     no access | lead fence | copy 0 | fence | copy 1 | fence ... | no access
 */
#include "harness/worker/arena.h"

#include "harness/job/fill.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define ALIGNMENT ((size_t)128)
#define MIN_FENCE_BYTES ((size_t)128)
#define GUARD_BYTES ((size_t)1 << 20)

typedef struct {
    char *mapping;
    size_t body_bytes; /* between the guards */
    size_t lead_bytes;
    size_t stride_bytes;
    char *patterns[N_STANDING_SETS]; /* what fences hold; as long as the longest */
} Slot;

struct Arena {
    const Size *size;
    int copies;
    int fence_set;
    Slot slots[MAX_PARAMS];
    void **arguments;
};

typedef struct {
    char *start;
    size_t size_bytes;
} Fence;

static size_t round_up(size_t count, size_t multiple)
{
    return (count + multiple - 1) / multiple * multiple;
}

/* Fence 0 leads; fence k follows copy k - 1. */
static Fence fence_of(const Arena *arena, int argument, int index)
{
    const Slot *slot = &arena->slots[argument];
    char *body = slot->mapping + GUARD_BYTES;
    size_t end = slot->lead_bytes + (size_t)index * slot->stride_bytes;
    size_t start =
        index > 0 ? end - slot->stride_bytes + arena->size->arguments[argument].size_bytes : 0;

    return (Fence){ body + start, (index == arena->copies ? slot->body_bytes : end) - start };
}

/* Fences hold values like the array's own, since `a[n] += 1` would not change a huge float. */
static void make_patterns(Slot *slot, const Argument *argument, size_t size_bytes, uint64_t seed)
{
    Argument like = *argument;
    size_t count = size_bytes / argument->element.size_bytes + 1;

    like.has_range = false;
    for (int i = 0; i < like.element.n_fields; i++) {
        Scalar *type = &like.element.fields[i].type;

        *type = *type == SCALAR_BOOL ? SCALAR_U8 : *type;
    }
    for (unsigned set = 0; set < N_STANDING_SETS; set++) {
        slot->patterns[set] = g_malloc0_n(count, argument->element.size_bytes);
        fill_random(slot->patterns[set], count, &like, seed, N_STANDING_SETS + set);
    }
}

static bool map_slot(Arena *arena, int index, uint64_t seed)
{
    const Argument *argument = &arena->size->arguments[index];
    size_t page_bytes = (size_t)sysconf(_SC_PAGESIZE);
    size_t alignment = argument->rank > 0 ? ALIGNMENT : sizeof(double);
    Slot *slot = &arena->slots[index];

    /* Arrays start at different offsets in a page, lest they compete for the same cache sets. */
    slot->lead_bytes = ALIGNMENT * (1 + 5 * (size_t)index % 31);
    slot->stride_bytes =
        round_up(argument->size_bytes + (argument->rank > 0 ? MIN_FENCE_BYTES : 0), alignment);
    slot->body_bytes =
        round_up(slot->lead_bytes + (size_t)arena->copies * slot->stride_bytes, page_bytes);
    char *mapping = mmap(NULL, slot->body_bytes + 2 * GUARD_BYTES, PROT_NONE,
                         MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) {
        return false;
    }
    slot->mapping = mapping;
    make_patterns(slot, argument, page_bytes + ALIGNMENT + MIN_FENCE_BYTES, seed);
    for (int copy = 0; copy < arena->copies; copy++) {
        arena_arguments(arena, copy)[index] =
            mapping + GUARD_BYTES + slot->lead_bytes + (size_t)copy * slot->stride_bytes;
    }
    return mprotect(mapping + GUARD_BYTES, slot->body_bytes, PROT_READ | PROT_WRITE) == 0;
}

Arena *arena_new(const Size *size, int copies, uint64_t seed)
{
    g_autoptr(Arena) arena = g_new0(Arena, 1);

    arena->size = size;
    arena->copies = copies;
    arena->arguments = g_new0(void *, (size_t)copies *(size_t)size->n_arguments);
    for (int i = 0; i < size->n_arguments; i++) {
        if (!map_slot(arena, i, seed)) {
            return NULL;
        }
    }
    return g_steal_pointer(&arena);
}

void arena_free(Arena *arena)
{
    if (arena == NULL) {
        return;
    }
    for (Slot *slot = arena->slots; slot < arena->slots + MAX_PARAMS && slot->mapping; slot++) {
        munmap(slot->mapping, slot->body_bytes + 2 * GUARD_BYTES);
        for (int set = 0; set < N_STANDING_SETS; set++) {
            g_free(slot->patterns[set]);
        }
    }
    g_free((void *)arena->arguments);
    g_free(arena);
}

void **arena_arguments(const Arena *arena, int copy)
{
    return arena->arguments + (ptrdiff_t)copy * arena->size->n_arguments;
}

void arena_raise_fences(Arena *arena, int set)
{
    arena->fence_set = set;
    for (int i = 0; i < arena->size->n_arguments; i++) {
        for (int index = 0; index <= arena->copies; index++) {
            Fence fence = fence_of(arena, i, index);

            memcpy(fence.start, arena->slots[i].patterns[set], fence.size_bytes);
        }
    }
}

void arena_restore(Arena *arena, int copy, const Data *data, DataSet set)
{
    for (int i = 0; i < arena->size->n_arguments; i++) {
        memcpy(arena_arguments(arena, copy)[i], data->inputs[set][i],
               arena->size->arguments[i].size_bytes);
    }
}

static void describe_breach(GString *reason, const Argument *argument, Fence fence, bool leads,
                            const char *pattern)
{
    size_t element_bytes = argument->element.size_bytes;
    size_t offset = 0;

    while (fence.start[offset] == pattern[offset]) {
        offset++;
    }
    if (leads) {
        g_string_printf(reason, "it writes before the start of '%s', at element -%zu",
                        argument->name, (fence.size_bytes - offset - 1) / element_bytes + 1);
    } else {
        g_string_printf(reason, "it writes past the end of '%s', at element %zu of %zu",
                        argument->name, argument->count + offset / element_bytes, argument->count);
    }
}

bool arena_check_fences(const Arena *arena, GString *reason)
{
    for (int i = 0; i < arena->size->n_arguments; i++) {
        const char *pattern = arena->slots[i].patterns[arena->fence_set];

        for (int index = 0; index <= arena->copies; index++) {
            Fence fence = fence_of(arena, i, index);

            if (memcmp(fence.start, pattern, fence.size_bytes) != 0) {
                describe_breach(reason, &arena->size->arguments[i], fence, index == 0, pattern);
                return false;
            }
        }
    }
    return true;
}

const char *arena_neighbour(const Arena *arena, const void *address)
{
    for (int i = 0; i < arena->size->n_arguments; i++) {
        const Slot *slot = &arena->slots[i];

        if (arena->size->arguments[i].rank > 0 &&
            (uintptr_t)address - (uintptr_t)slot->mapping < slot->body_bytes + 2 * GUARD_BYTES) {
            return arena->size->arguments[i].name;
        }
    }
    return NULL;
}
