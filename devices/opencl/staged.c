/*
 * Moves large arrays through pinned memory, where that proves faster than leaving it to the driver.
 * Such an upload need not be waited for, so one that no queued command is concerned with goes on a
 * second queue, beside the kernels. Each transfer is still one command, so the counters stay exact.
 */
#include "devices/base/clock.h"
#include "devices/base/contest.h"
#include "devices/base/ranges.h"
#include "devices/opencl/pinned.h"
#include "devices/process/driver.h"

#include <math.h>

#define LEAST_BYTES ((size_t)1 << 20)

/* Pinning a block costs about as much as moving it so many times. */
#define MOVES_TO_REPAY 4

typedef struct {
    size_t moved_bytes;
    Contest contest; /* staging is the challenger */
} Direction;

typedef struct {
    Range host;
    const PinnedBlock *block;
} Delivery;

typedef struct {
    GMutex lock;
    cl_command_queue uploads; /* NULL until it is needed */
    GPtrArray *blocks;
    Direction directions[2]; /* down, and up */

    /* What has been queued since the last wait. */
    GHashTable *used;   /* the device's memory */
    Ranges *filling;    /* the host's, by the driver */
    GArray *deliveries; /* of Delivery: the host's, by us */
} Staging;

typedef struct {
    void *memory;
    size_t at;
    Range host;
    bool is_upload;
} Transfer;

static Staging stagings[MAX_DEVICES];

static Staging *enter(const Runtime *runtime)
{
    Staging *staging = &stagings[runtime->index];

    g_mutex_lock(&staging->lock);
    if (staging->blocks == NULL) {
        staging->blocks = g_ptr_array_new();
        staging->used = g_hash_table_new(NULL, NULL);
        staging->filling = ranges_new();
        staging->deliveries = g_array_new(FALSE, FALSE, sizeof(Delivery));
    }
    return staging;
}

static void leave(Staging *staging)
{
    g_mutex_unlock(&staging->lock);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Staging, leave)

/* The main queue waits for each upload on the other, so this is the end of both. */
static bool drain(Staging *staging, const Runtime *runtime, GError **error)
{
    bool ok = opencl_transport.finish(runtime, error);

    for (guint i = 0; ok && i < staging->deliveries->len; i++) {
        const Delivery *delivery = &g_array_index(staging->deliveries, Delivery, i);

        pinned_copy((void *)delivery->host.start, delivery->block->host,
                    range_size(delivery->host));
    }
    for (guint i = 0; i < staging->blocks->len; i++) {
        ((PinnedBlock *)staging->blocks->pdata[i])->is_busy = false;
    }
    g_array_set_size(staging->deliveries, 0);
    g_array_set_size(staging->filling, 0);
    g_hash_table_remove_all(staging->used);
    return ok;
}

/* Our copies do not wait their turn in the queue, so a transfer of the same bytes waits for them.
 */
static bool keep_order(Staging *staging, const Runtime *runtime, Range host, bool is_copied_now,
                       GError **error)
{
    bool must_wait = is_copied_now && ranges_overlap(staging->filling, host);

    for (guint i = 0; i < staging->deliveries->len; i++) {
        must_wait |= range_overlaps(g_array_index(staging->deliveries, Delivery, i).host, host);
    }
    return !must_wait || drain(staging, runtime, error);
}

static PinnedBlock *take_block(Staging *staging, const Runtime *runtime, size_t size_bytes)
{
    if (staging->uploads == NULL) {
        GUARD_DRIVER;

        staging->uploads = clCreateCommandQueue(runtime->context, runtime->device->id, 0, NULL);
    }
    return staging->uploads != NULL
               ? pinned_take(staging->blocks, runtime, staging->uploads, size_bytes)
               : NULL;
}

static bool upload_beside(const Staging *staging, const Runtime *runtime, const Transfer *transfer,
                          const void *pinned, GError **error)
{
    cl_event done = NULL;

    if (!opencl_check(clEnqueueWriteBuffer(staging->uploads, transfer->memory, CL_FALSE,
                                           transfer->at, range_size(transfer->host), pinned, 0,
                                           NULL, &done),
                      "clEnqueueWriteBuffer", error)) {
        return false;
    }
    clFlush(staging->uploads);
    bool ok = opencl_check(clEnqueueBarrierWithWaitList(runtime->queue, 1, &done, NULL),
                           "clEnqueueBarrierWithWaitList", error);

    clReleaseEvent(done);
    return ok;
}

/* `block` is NULL to leave it to the driver. */
static bool start(Staging *staging, const Runtime *runtime, const Transfer *transfer,
                  const PinnedBlock *block, GError **error)
{
    size_t size_bytes = range_size(transfer->host);
    void *host = block != NULL ? block->host : (void *)transfer->host.start;
    bool is_unused = g_hash_table_add(staging->used, transfer->memory);

    if (!transfer->is_upload) {
        if (block != NULL) {
            g_array_append_vals(staging->deliveries, (&(Delivery){ transfer->host, block }), 1);
        } else {
            ranges_add(staging->filling, transfer->host);
        }
        return opencl_transport.read(runtime, transfer->memory, transfer->at, size_bytes, host,
                                     error);
    }
    if (block != NULL) {
        clFlush(runtime->queue); /* its kernels run during the copy */
        pinned_copy(host, (const void *)transfer->host.start, size_bytes);
    }
    return block != NULL && is_unused
               ? upload_beside(staging, runtime, transfer, host, error)
               : opencl_transport.write(runtime, transfer->memory, transfer->at, size_bytes, host,
                                        error);
}

/* Times a transfer by itself. The two ways take turns. */
static bool take_turn(Staging *staging, const Runtime *runtime, const Transfer *transfer,
                      GError **error)
{
    Direction *direction = &staging->directions[transfer->is_upload];
    size_t size_bytes = range_size(transfer->host);
    bool ok = drain(staging, runtime, error);
    bool stages = contest_takes_challenger(&direction->contest);
    const PinnedBlock *block = stages ? take_block(staging, runtime, size_bytes) : NULL;
    int64_t start_ns = clock_ns();

    ok = ok && start(staging, runtime, transfer, block, error) && drain(staging, runtime, error);
    contest_record(&direction->contest, stages && block == NULL
                                            ? INFINITY
                                            : clock_since_ns(start_ns) / (double)size_bytes);
    return ok;
}

static bool move(const Runtime *runtime, const Transfer *transfer, GError **error)
{
    g_autoptr(Staging) staging = enter(runtime);
    Direction *direction = &staging->directions[transfer->is_upload];
    size_t size_bytes = range_size(transfer->host);
    bool may_stage =
        size_bytes >= LEAST_BYTES && direction->moved_bytes >= MOVES_TO_REPAY * size_bytes;

    direction->moved_bytes += size_bytes;
    if (may_stage && !runtime->always_stages && !contest_is_over(&direction->contest)) {
        return take_turn(staging, runtime, transfer, error);
    }
    bool stages =
        runtime->always_stages || (may_stage && contest_takes_challenger(&direction->contest));

    return keep_order(staging, runtime, transfer->host, stages && transfer->is_upload, error) &&
           start(staging, runtime, transfer,
                 stages ? take_block(staging, runtime, size_bytes) : NULL, error);
}

static void *allocate(const Runtime *runtime, size_t size_bytes, GError **error)
{
    return opencl_transport.allocate(runtime, size_bytes, error);
}

static void release(void *memory)
{
    opencl_transport.release(memory);
}

static bool write_to(const Runtime *runtime, void *memory, size_t at, size_t size_bytes,
                     const void *host, GError **error)
{
    return move(runtime, &(Transfer){ memory, at, range_of(host, size_bytes), true }, error);
}

static bool read_from(const Runtime *runtime, void *memory, size_t at, size_t size_bytes,
                      void *host, GError **error)
{
    return move(runtime, &(Transfer){ memory, at, range_of(host, size_bytes), false }, error);
}

static void note_use(const Runtime *runtime, void *memory)
{
    g_autoptr(Staging) staging = enter(runtime);

    g_hash_table_add(staging->used, memory);
}

static bool copy(const Runtime *runtime, void *to, size_t to_at, void *from, size_t from_at,
                 size_t size_bytes, GError **error)
{
    bool ok = opencl_transport.copy(runtime, to, to_at, from, from_at, size_bytes, error);

    note_use(runtime, to);
    note_use(runtime, from);
    return ok;
}

static void flush(const Runtime *runtime)
{
    opencl_transport.flush(runtime);
}

static bool finish(const Runtime *runtime, GError **error)
{
    g_autoptr(Staging) staging = enter(runtime);

    return drain(staging, runtime, error);
}

static bool move_rows(const Runtime *runtime, void *memory, Rows rows, void *host, bool is_upload,
                      GError **error)
{
    g_autoptr(Staging) staging = enter(runtime);
    Range hull = range_of(host, rows.count * rows.pitch_bytes);
    bool ok = keep_order(staging, runtime, hull, false, error);

    g_hash_table_add(staging->used, memory);
    if (!is_upload) {
        ranges_add(staging->filling, hull);
    }
    return ok && opencl_transport.move_rows(runtime, memory, rows, host, is_upload, error);
}

const Transport staged_transport = { allocate, release, write_to,  read_from, copy,
                                     flush,    finish,  move_rows, note_use };
