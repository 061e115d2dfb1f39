/*
 * Moves arrays through pinned memory, where that proves faster than leaving it to the driver. Such
 * an upload need not be waited for, so a large one that no queued command is concerned with goes on
 * a second queue, beside the kernels.
 */
#include "devices/base/clock.h"
#include "devices/base/ranges.h"
#include "devices/opencl/ring.h"
#include "devices/process/driver.h"

#define LEAST_BESIDE_BYTES ((size_t)1 << 20)

typedef struct {
    GMutex lock;
    cl_command_queue uploads;
    Ring *ring;          /* NULL if there can be none */
    Contest contests[2]; /* down, and up; staging is the challenger */

    /* What has been queued since the last wait. */
    GHashTable *used; /* the device's memory */
    Ranges *filling;  /* the host's */
} Staging;

static Staging stagings[MAX_DEVICES];

static Staging *enter(const Runtime *runtime)
{
    Staging *staging = &stagings[runtime->index];

    g_mutex_lock(&staging->lock);
    if (staging->used == NULL) {
        GUARD_DRIVER;

        staging->uploads = clCreateCommandQueue(runtime->context, runtime->device->id, 0, NULL);
        staging->ring = staging->uploads != NULL ? ring_new(runtime, staging->uploads) : NULL;
        staging->used = g_hash_table_new(NULL, NULL);
        staging->filling = ranges_new();
    }
    return staging;
}

static void leave(Staging *staging)
{
    g_mutex_unlock(&staging->lock);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Staging, leave)

static bool drain(Staging *staging, const Runtime *runtime, GError **error)
{
    bool ok = staging->ring == NULL || ring_drain(staging->ring, error);

    g_array_set_size(staging->filling, 0);
    g_hash_table_remove_all(staging->used);
    return opencl_transport.finish(runtime, ok ? error : NULL) && ok;
}

static size_t bytes_of(const Transfer *transfer)
{
    return transfer->rows.size_bytes * transfer->rows.count;
}

static Range hull_of(const Transfer *transfer)
{
    const Rows *rows = &transfer->rows;

    return range_of(transfer->host, (rows->count - 1) * rows->pitch_bytes + rows->size_bytes);
}

static bool upload_beside(const Staging *staging, const Runtime *runtime, const Transfer *transfer,
                          GError **error)
{
    clFlush(runtime->queue); /* its kernels run during the copy */
    if (!ring_move(staging->ring, staging->uploads, transfer, error)) {
        return false;
    }
    cl_event done = ring_last_event(staging->ring);

    clFlush(staging->uploads);
    return opencl_check(clEnqueueBarrierWithWaitList(runtime->queue, 1, &done, NULL),
                        "clEnqueueBarrierWithWaitList", error);
}

static bool start(Staging *staging, const Runtime *runtime, const Transfer *transfer, bool stages,
                  GError **error)
{
    bool is_unused = g_hash_table_add(staging->used, transfer->memory);

    if (!transfer->is_upload) {
        ranges_add(staging->filling, hull_of(transfer));
    }
    if (!stages) {
        return opencl_transport.move_rows(runtime, transfer->memory, transfer->rows, transfer->host,
                                          transfer->is_upload, error);
    }
    return transfer->is_upload && is_unused && bytes_of(transfer) >= LEAST_BESIDE_BYTES
               ? upload_beside(staging, runtime, transfer, error)
               : ring_move(staging->ring, runtime->queue, transfer, error);
}

/* Our copies do not wait their turn in the queue, so a transfer of the same bytes waits for them.
 */
static bool move(const Runtime *runtime, const Transfer *transfer, GError **error)
{
    g_autoptr(Staging) staging = enter(runtime);
    StagingMode mode = staging->ring != NULL ? runtime->staging : STAGING_NEVER;
    Contest *contest = &staging->contests[transfer->is_upload];
    bool is_trial = staging_is_trial(mode, contest, bytes_of(transfer));

    if ((is_trial || ranges_overlap(staging->filling, hull_of(transfer))) &&
        !drain(staging, runtime, error)) {
        return false;
    }
    int64_t start_ns = clock_ns();
    bool ok = start(staging, runtime, transfer,
                    staging_is_chosen(mode, contest, bytes_of(transfer)), error);

    if (ok && is_trial) {
        ok = drain(staging, runtime, error);
        contest_record(contest, clock_since_ns(start_ns) / (double)bytes_of(transfer));
    }
    return ok;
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
    return move(runtime,
                &(Transfer){ memory, { at, size_bytes, 1, size_bytes }, (char *)host, true },
                error);
}

static bool read_from(const Runtime *runtime, void *memory, size_t at, size_t size_bytes,
                      void *host, GError **error)
{
    return move(runtime, &(Transfer){ memory, { at, size_bytes, 1, size_bytes }, host, false },
                error);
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
    return move(runtime, &(Transfer){ memory, rows, host, is_upload }, error);
}

const Transport staged_transport = { allocate, release, write_to,  read_from, copy,
                                     flush,    finish,  move_rows, note_use };
