/* Stands between a translated file and the C library's allocator, and remembers each block's size.
 */
#include "devices/process/heap.h"

#include "devices/include/breakeven.h"

#include <stdlib.h>

static GMutex lock;
static GTree *blocks; /* of Range */

/* Blocks do not overlap, so a range finds any that it overlaps. */
static int compare_ranges(const void *a, const void *b, void *unused G_GNUC_UNUSED)
{
    const Range *left = a;
    const Range *right = b;

    return (left->start >= right->end) - (left->end <= right->start);
}

static GMutexLocker *open_blocks(void)
{
    GMutexLocker *locker = g_mutex_locker_new(&lock);

    blocks = blocks != NULL ? blocks : g_tree_new_full(compare_ranges, NULL, g_free, NULL);
    return locker;
}

static void forget(Range range)
{
    while (g_tree_remove(blocks, &range)) {
    }
}

Range heap_find(const void *address)
{
    g_autoptr(GMutexLocker) locker = open_blocks();
    Range wanted = range_of(address, 1);
    const Range *found = g_tree_lookup(blocks, &wanted);

    return found != NULL ? *found : (Range){ 0, 0 };
}

static void remember(Range range)
{
    g_autoptr(GMutexLocker) locker = open_blocks();

    if (range.start != 0 && range_size(range) > 0) {
        Range *kept = g_memdup2(&range, sizeof range);

        forget(range); /* whatever was there has been freed by other code */
        g_tree_insert(blocks, kept, kept);
    }
}

void be_heap_add(const void *block, size_t size_bytes)
{
    remember(range_of(block, size_bytes));
}

static void *added(void *block, size_t size_bytes)
{
    remember((Range){ (uintptr_t)block, (uintptr_t)block + size_bytes });
    return block;
}

static Range take_out(const void *block)
{
    Range range = heap_find(block);
    g_autoptr(GMutexLocker) locker = open_blocks();

    forget(range_of(block, 1));
    return range;
}

void *be_heap_malloc(size_t size_bytes)
{
    return added(malloc(size_bytes), size_bytes);
}

void *be_heap_calloc(size_t count, size_t size_bytes)
{
    return added(calloc(count, size_bytes), count * size_bytes);
}

void *be_heap_aligned_alloc(size_t alignment, size_t size_bytes)
{
    return added(aligned_alloc(alignment, size_bytes), size_bytes);
}

void *be_heap_realloc(void *block, size_t size_bytes)
{
    Range old = take_out(block);
    void *moved = realloc(block, size_bytes);

    if (moved == NULL && size_bytes > 0) {
        remember(old);
    }
    return added(moved, size_bytes);
}

void be_heap_free(void *block)
{
    take_out(block);
    free(block);
}
