/*
 * Finds the block that an address lies in. libbreakeven-heap.so knows all of the heap, where it is
 * the process's allocator. Elsewhere, as in a plug-in, a translated file reports its own blocks.
 */
#include "devices/process/heap.h"

#include "devices/include/breakeven.h"

#include "devices/base/heap_block.h"
#include <stdlib.h>

#pragma weak be_heap_block

static GMutex lock;
static GTree *blocks; /* the keys are Ranges, and the values whether those last for ever */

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

static Range find_in_process(const void *address)
{
    size_t size_bytes = 0;
    const char *start = be_heap_block != NULL ? be_heap_block(address, &size_bytes) : NULL;

    return start != NULL ? range_of(start, size_bytes) : (Range){ 0, 0 };
}

static Range find_reported(const void *address, bool trusts_file)
{
    g_autoptr(GMutexLocker) locker = open_blocks();
    Range wanted = range_of(address, 1);
    void *found = NULL;
    void *is_static = NULL;

    return g_tree_lookup_extended(blocks, &wanted, &found, &is_static) &&
                   (trusts_file || is_static != NULL)
               ? *(const Range *)found
               : (Range){ 0, 0 };
}

Range heap_find(const void *address, bool trusts_file)
{
    Range found = find_in_process(address);

    return range_size(found) > 0 ? found : find_reported(address, trusts_file);
}

static void remember(Range range, bool is_static)
{
    g_autoptr(GMutexLocker) locker = open_blocks();

    if (range.start != 0 && range_size(range) > 0) {
        Range *kept = g_memdup2(&range, sizeof range);

        forget(range); /* whatever was there has been freed by other code */
        g_tree_insert(blocks, kept, GINT_TO_POINTER(is_static));
    }
}

void be_heap_add(const void *block, size_t size_bytes)
{
    remember(range_of(block, size_bytes), true);
}

static void *added(void *block, size_t size_bytes)
{
    if (range_size(find_in_process(block)) == 0) {
        remember((Range){ (uintptr_t)block, (uintptr_t)block + size_bytes }, false);
    }
    return block;
}

static Range take_out(const void *block)
{
    Range range = find_reported(block, true);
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
        remember(old, false);
    }
    return added(moved, size_bytes);
}

void be_heap_free(void *block)
{
    take_out(block);
    free(block);
}
