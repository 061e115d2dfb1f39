/* Keeps blocks of pinned memory, which take longer to make than to fill. */
#include "devices/opencl/pinned.h"

#include "devices/model/calibration.h"
#include "devices/process/driver.h"

#include <pthread.h>
#include <string.h>
#include <unistd.h>

/* It cannot be swapped out, so it is held to a small part of the host's memory. */
#define MAX_PINNED_BYTES ((size_t)2 << 30)
#define PARTS_OF_MEMORY 16

#define MAX_COPIERS 8
#define LEAST_PIECE_BYTES ((size_t)2 << 20)

typedef struct {
    char *to;
    const char *from;
    size_t size_bytes;
    pthread_t thread;
    bool has_thread;
} Piece;

static PinnedBlock *block_new(const Runtime *runtime, cl_command_queue queue, size_t size_bytes)
{
    PinnedBlock block = { .size_bytes = size_bytes };

    block.memory = clCreateBuffer(runtime->context, CL_MEM_ALLOC_HOST_PTR, size_bytes, NULL, NULL);
    if (block.memory == NULL) {
        return NULL;
    }
    block.host = clEnqueueMapBuffer(queue, block.memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                    size_bytes, 0, NULL, NULL, NULL);
    if (block.host == NULL) {
        clReleaseMemObject(block.memory);
        return NULL;
    }
    return g_memdup2(&block, sizeof block);
}

PinnedBlock *pinned_take(GPtrArray *blocks, const Runtime *runtime, cl_command_queue queue,
                         size_t size_bytes)
{
    size_t memory_bytes =
        MIN((size_t)sysconf(_SC_PHYS_PAGES) * (size_t)getpagesize(), runtime->device->memory_bytes);
    size_t rounded_bytes = (size_t)1 << g_bit_storage(size_bytes - 1); /* so that few sizes occur */
    size_t total_bytes = rounded_bytes;
    PinnedBlock *best = NULL;

    for (guint i = 0; i < blocks->len; i++) {
        PinnedBlock *block = blocks->pdata[i];

        total_bytes += block->size_bytes;
        if (!block->is_busy && block->size_bytes >= size_bytes &&
            (best == NULL || block->size_bytes < best->size_bytes)) {
            best = block;
        }
    }
    if (best == NULL && total_bytes <= MIN(MAX_PINNED_BYTES, memory_bytes / PARTS_OF_MEMORY)) {
        best = block_new(runtime, queue, rounded_bytes);
        if (best != NULL) {
            g_ptr_array_add(blocks, best);
        }
    }
    if (best != NULL) {
        best->is_busy = true;
    }
    return best;
}

static void *copy_piece(void *context)
{
    const Piece *piece = context;

    return memcpy(piece->to, piece->from, piece->size_bytes);
}

void pinned_copy(void *to, const void *from, size_t size_bytes)
{
    size_t count =
        CLAMP(size_bytes / LEAST_PIECE_BYTES, 1, MIN(calibration_threads(), MAX_COPIERS));
    Piece pieces[MAX_COPIERS];
    sigset_t mask;

    signals_block(&mask);
    for (size_t i = 0; i < count; i++) {
        size_t first = size_bytes / count * i;

        pieces[i] =
            (Piece){ (char *)to + first, (const char *)from + first,
                     .size_bytes = i + 1 < count ? size_bytes / count : size_bytes - first };
        pieces[i].has_thread =
            i > 0 && pthread_create(&pieces[i].thread, NULL, copy_piece, &pieces[i]) == 0;
    }
    pthread_sigmask(SIG_SETMASK, &mask, NULL);
    for (size_t i = 0; i < count; i++) {
        if (pieces[i].has_thread) {
            pthread_join(pieces[i].thread, NULL);
        } else {
            copy_piece(&pieces[i]);
        }
    }
}
