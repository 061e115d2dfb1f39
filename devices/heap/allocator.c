/*
 * Stands before the process's allocator, and marks where each live block starts. Every free() of
 * the process comes by, so a mark is never stale. If the library is not linked into the program
 * itself, or another allocator comes first, nothing calls it, and it knows no block.
 */
#include "devices/base/heap_block.h"
#include "devices/heap/shadow.h"

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#define FOR_EACH_FUNCTION(DO)                                                                      \
    DO(malloc) DO(calloc) DO(memalign) DO(aligned_alloc) DO(posix_memalign) DO(realloc) DO(free)
#define DECLARE(name) __typeof__(&(name)) next_##name;
#define FIND(name) functions.next_##name = (__typeof__(&(name)))dlsym(RTLD_NEXT, #name);
/* The allocator's own function of that name. */
#define NEXT(name) (pthread_once(&are_found, find_functions), functions.next_##name)

static struct {
    FOR_EACH_FUNCTION(DECLARE)
} functions;
static pthread_once_t are_found = PTHREAD_ONCE_INIT;
static size_t largest_bytes;

/* All at the first allocation: later, dlsym() might free the text that dlerror() is to return. */
static void find_functions(void)
{
    FOR_EACH_FUNCTION(FIND)
}

/* The mark is one more than the bytes that the allocator has added, as far as it can hold that. */
static void *marked(void *block, size_t size_bytes)
{
    size_t largest = __atomic_load_n(&largest_bytes, __ATOMIC_RELAXED);

    if (block == NULL) {
        return NULL;
    }
    size_t spare_bytes = malloc_usable_size(block) - size_bytes;

    while (largest < size_bytes &&
           !__atomic_compare_exchange_n(&largest_bytes, &largest, size_bytes, true,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {
    }
    shadow_set((uintptr_t)block, spare_bytes < UINT8_MAX ? (uint8_t)(spare_bytes + 1) : UINT8_MAX);
    return block;
}

const char *be_heap_block(const void *address, size_t *size_bytes)
{
    uintptr_t at = (uintptr_t)address;
    size_t largest = __atomic_load_n(&largest_bytes, __ATOMIC_RELAXED);
    uint8_t mark = 0;
    uintptr_t start = shadow_find(at > largest ? at - largest : 0, at, &mark);

    *size_bytes = start != 0 ? malloc_usable_size((void *)start) - (mark - 1U) : 0;
    return at - start < *size_bytes ? (const char *)start : NULL;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's are reserved
void *malloc(size_t size_bytes)
{
    return marked(NEXT(malloc)(size_bytes), size_bytes);
}

void *calloc(size_t count, size_t size_bytes)
{
    return marked(NEXT(calloc)(count, size_bytes), count * size_bytes);
}

void *memalign(size_t alignment, size_t size_bytes)
{
    return marked(NEXT(memalign)(alignment, size_bytes), size_bytes);
}

void *aligned_alloc(size_t alignment, size_t size_bytes)
{
    return marked(NEXT(aligned_alloc)(alignment, size_bytes), size_bytes);
}

int posix_memalign(void **block, size_t alignment, size_t size_bytes)
{
    int status = NEXT(posix_memalign)(block, alignment, size_bytes);

    marked(status == 0 ? *block : NULL, size_bytes);
    return status;
}

/* The mark goes first, since another thread may get the address at once. After a failure, the old
 * block is no longer known. */
void *realloc(void *block, size_t size_bytes)
{
    shadow_set((uintptr_t)block, 0);
    return marked(NEXT(realloc)(block, size_bytes), size_bytes);
}

void free(void *block)
{
    shadow_set((uintptr_t)block, 0);
    NEXT(free)(block);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
