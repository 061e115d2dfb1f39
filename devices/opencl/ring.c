/* Moves transfers through pinned memory, in chunks. */
#include "devices/opencl/ring.h"

#include "devices/base/metered.h"
#include "devices/staging/copiers.h"

/* Pinning takes longer than filling, so this is pinned once. */
#define RING_BYTES (4 * STAGING_MAX_CHUNK_BYTES)

/* This also bounds how many are under way. */
#define CHUNK_ALIGNMENT 4096

typedef struct {
    Transfer transfer; /* its rows lie in the ring without gaps */
    uint64_t position;
    cl_event event;
} Chunk;

/* Positions only grow, until a drain. */
struct Ring {
    char *pinned;
    uint64_t head;
    GQueue chunks; /* under way, the oldest first */
};

Ring *ring_new(const Runtime *runtime, cl_command_queue queue)
{
    cl_mem memory = clCreateBuffer(runtime->context, CL_MEM_ALLOC_HOST_PTR, RING_BYTES, NULL, NULL);

    if (memory == NULL) {
        return NULL;
    }
    Ring ring = { clEnqueueMapBuffer(queue, memory, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                     RING_BYTES, 0, NULL, NULL, NULL),
                  0, G_QUEUE_INIT };

    if (ring.pinned == NULL) {
        clReleaseMemObject(memory);
        return NULL;
    }
    return g_memdup2(&ring, sizeof ring);
}

static char *place_of(const Ring *ring, const Chunk *chunk)
{
    return ring->pinned + chunk->position % RING_BYTES;
}

static bool retire_oldest(Ring *ring, bool delivers, GError **error)
{
    g_autofree Chunk *chunk = g_queue_pop_head(&ring->chunks);
    const Rows *rows = &chunk->transfer.rows;
    bool ok = opencl_check(clWaitForEvents(1, &chunk->event), "clWaitForEvents", error);

    clReleaseEvent(chunk->event);
    if (ok && delivers && !chunk->transfer.is_upload) {
        copiers_copy_rows(chunk->transfer.host, rows->pitch_bytes, place_of(ring, chunk),
                          rows->size_bytes, rows->size_bytes, rows->count);
    }
    return ok;
}

static bool find_room(Ring *ring, Chunk *chunk, GError **error)
{
    size_t size_bytes = chunk->transfer.rows.size_bytes * chunk->transfer.rows.count;
    size_t rest_bytes = RING_BYTES - ring->head % RING_BYTES;
    bool ok = true;

    chunk->position = ring->head + (size_bytes > rest_bytes ? rest_bytes : 0);
    ring->head =
        chunk->position + (size_bytes + CHUNK_ALIGNMENT - 1) / CHUNK_ALIGNMENT * CHUNK_ALIGNMENT;
    while (ok && ring->chunks.head != NULL &&
           ((const Chunk *)ring->chunks.head->data)->position + RING_BYTES < ring->head) {
        ok = retire_oldest(ring, true, error);
    }
    return ok;
}

static bool move_chunk(Ring *ring, cl_command_queue queue, Chunk chunk, bool is_first,
                       GError **error)
{
    const Transfer *transfer = &chunk.transfer;
    const Rows *rows = &transfer->rows;

    if (!find_room(ring, &chunk, error)) {
        return false;
    }
    if (transfer->is_upload) {
        copiers_copy_rows(place_of(ring, &chunk), rows->size_bytes, transfer->host,
                          rows->pitch_bytes, rows->size_bytes, rows->count);
    }
    if (!is_first) {
        metered_continue_transfer();
    }
    if (!opencl_enqueue_rows(queue, transfer->memory, *rows, place_of(ring, &chunk),
                             rows->size_bytes, transfer->is_upload, &chunk.event, error)) {
        return false;
    }
    g_queue_push_tail(&ring->chunks, g_memdup2(&chunk, sizeof chunk));
    return true;
}

/* A chunk is some whole rows, or a part of one. */
bool ring_move(Ring *ring, cl_command_queue queue, const Transfer *transfer, GError **error)
{
    const Rows all = transfer->rows;
    size_t chunk_bytes = staging_chunk_bytes(all.size_bytes * all.count);
    size_t rows_each = MAX(chunk_bytes / MAX(all.size_bytes, 1), 1);

    for (size_t row = 0; row < all.count; row += rows_each) {
        for (size_t column = 0; column < all.size_bytes; column += chunk_bytes) {
            size_t offset = row * all.pitch_bytes + column;
            Chunk chunk = { .transfer = *transfer };

            chunk.transfer.host += offset;
            chunk.transfer.rows =
                (Rows){ all.at + offset, MIN(chunk_bytes, all.size_bytes - column),
                        MIN(rows_each, all.count - row), all.pitch_bytes };
            if (!move_chunk(ring, queue, chunk, offset == 0, error)) {
                return false;
            }
            if (all.size_bytes * all.count > chunk_bytes) {
                clFlush(queue);
            }
        }
    }
    return true;
}

cl_event ring_last_event(Ring *ring)
{
    return ((const Chunk *)g_queue_peek_tail(&ring->chunks))->event;
}

bool ring_drain(Ring *ring, GError **error)
{
    bool ok = true;

    while (ring->chunks.head != NULL) {
        ok = retire_oldest(ring, ok, ok ? error : NULL) && ok;
    }
    ring->head = 0;
    return ok;
}
