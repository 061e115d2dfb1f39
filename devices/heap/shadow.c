/* Keeps the shadow in a table of three levels, whose parts are mapped when they are first marked.
 */
#include "devices/heap/shadow.h"

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/mman.h>

#define ADDRESS_BITS 47
#define BRANCH_BITS 32
#define LEAF_BITS 20
#define LEAF_SPAN ((uintptr_t)1 << LEAF_BITS)
#define N_LEAVES ((size_t)1 << (BRANCH_BITS - LEAF_BITS))

static void *branches[(size_t)1 << (ADDRESS_BITS - BRANCH_BITS)];

static void *map_part(void **slot, size_t size_bytes)
{
    int saved = errno;
    void *known = NULL;
    void *part = mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (part != MAP_FAILED && !__atomic_compare_exchange_n(slot, &known, part, false,
                                                           __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        munmap(part, size_bytes);
    }
    errno = saved;
    return __atomic_load_n(slot, __ATOMIC_ACQUIRE);
}

static void *part_in(void **slot, size_t size_bytes, bool makes)
{
    void *part = __atomic_load_n(slot, __ATOMIC_ACQUIRE);

    return part == NULL && makes ? map_part(slot, size_bytes) : part;
}

static uint8_t *leaf_of(uintptr_t address, bool makes)
{
    void **leaves =
        address >> ADDRESS_BITS == 0
            ? (void **)part_in(&branches[address >> BRANCH_BITS], N_LEAVES * sizeof(void *), makes)
            : NULL;

    return leaves != NULL ? part_in(&leaves[(address >> LEAF_BITS) % N_LEAVES],
                                    LEAF_SPAN / SHADOW_GRAIN, makes)
                          : NULL;
}

void shadow_set(uintptr_t address, uint8_t mark)
{
    uint8_t *leaf = address % SHADOW_GRAIN == 0 ? leaf_of(address, mark != 0) : NULL;

    if (leaf != NULL) {
        __atomic_store_n(&leaf[address % LEAF_SPAN / SHADOW_GRAIN], mark, __ATOMIC_RELAXED);
    }
}

uintptr_t shadow_find(uintptr_t lowest, uintptr_t address, uint8_t *mark)
{
    for (uintptr_t end = address + 1; end > lowest; end = (end - 1) / LEAF_SPAN * LEAF_SPAN) {
        uintptr_t start = (end - 1) / LEAF_SPAN * LEAF_SPAN;
        const uint8_t *leaf = leaf_of(start, false);

        for (size_t i = leaf != NULL ? (end - 1 - start) / SHADOW_GRAIN + 1 : 0; i-- > 0;) {
            *mark = __atomic_load_n(&leaf[i], __ATOMIC_RELAXED);
            if (*mark != 0) {
                return start + i * SHADOW_GRAIN;
            }
        }
    }
    return 0;
}
