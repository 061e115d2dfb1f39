/* Wraps the queued commands: transfers, launches, and copies within the device. */
#include "devices/meter/layer.h"

/* The last three parameters of every queued command, and how a wrapper passes them on. */
#define WAITS cl_uint n_waits, const cl_event *waits, cl_event *event
#define PASS_WAITS n_waits, waits, &own

typedef struct {
    cl_mem memory;
    void *mapped;
    size_t size_bytes;
} Mapping;

static GMutex lock;
static GSList *written_mappings;
static _Thread_local bool continues_transfer;

void breakeven_meter_continue(void)
{
    continues_transfer = true;
}

bool memory_is_in_place(cl_mem memory)
{
    cl_mem_flags flags = 0;
    cl_context context = NULL;
    cl_device_id device = NULL;
    cl_bool is_unified = CL_FALSE;

    next->clGetMemObjectInfo(memory, CL_MEM_FLAGS, sizeof flags, &flags, NULL);
    if (!(flags & CL_MEM_USE_HOST_PTR)) {
        return false;
    }
    next->clGetMemObjectInfo(memory, CL_MEM_CONTEXT, sizeof(cl_context), (void *)&context, NULL);
    if (next->clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof(cl_device_id), (void *)&device,
                               NULL) == CL_SUCCESS) {
        next->clGetDeviceInfo(device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof is_unified, &is_unified,
                              NULL);
    }
    return is_unified == CL_TRUE;
}

/* Books the time of the command behind `own`, and shares that event if the caller wants one. */
static size_t book_event(MeterPhase phase, cl_event own, cl_event *event)
{
    if (event != NULL) {
        next->clRetainEvent(own);
        *event = own;
    }
    return ledger_add_event(phase, own);
}

static cl_int timed(cl_int status, MeterPhase phase, cl_event own, cl_event *event)
{
    if (status == CL_SUCCESS) {
        book_event(phase, own, event);
    }
    return status;
}

/* `own` is NULL if the launch is not timed. */
static cl_int launched(cl_int status, cl_command_queue queue, cl_kernel kernel, cl_event own,
                       cl_event *event)
{
    if (status == CL_SUCCESS) {
        ledger_add_command(METER_KERNEL, 0);
    }
    if (status == CL_SUCCESS && own != NULL) {
        sampling_note_timed(queue, kernel, book_event(METER_KERNEL, own, event));
    }
    return status;
}

/* A transfer, as it began. */
typedef struct {
    cl_command_queue queue;
    cl_mem memory; /* on the device's side */
    int64_t start_ns;
    bool is_further_chunk;
} Crossing;

static Crossing cross(cl_command_queue queue, cl_mem memory)
{
    Crossing crossing = { queue, memory, link_begin(queue), continues_transfer };

    continues_transfer = false;
    return crossing;
}

static void count_crossing(Crossing crossing, MeterPhase phase, size_t size_bytes)
{
    if (crossing.is_further_chunk) {
        link_end_chunk(crossing.queue, phase, size_bytes, crossing.start_ns);
        ledger_add_bytes(phase, size_bytes);
    } else if (!staging_defer(crossing.memory, phase, size_bytes)) {
        link_end(crossing.queue, phase, size_bytes, crossing.start_ns);
        ledger_add_command(phase, size_bytes);
    }
}

static cl_int crossed(cl_int status, Crossing crossing, MeterPhase phase, size_t size_bytes,
                      cl_event own, cl_event *event)
{
    if (status == CL_SUCCESS) {
        count_crossing(crossing, phase, size_bytes);
    }
    return timed(status, phase, own, event);
}

static size_t volume(const size_t *region)
{
    return region != NULL ? region[0] * region[1] * region[2] : 0;
}

static size_t image_bytes(cl_mem image, const size_t *region)
{
    size_t element_bytes = 0;

    next->clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof element_bytes, &element_bytes, NULL);
    return element_bytes * volume(region);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offset,
                     const size_t *global, const size_t *local, WAITS)
{
    cl_event own = NULL;
    bool is_timed = event != NULL || !sampling_skips(kernel);
    cl_int status = next->clEnqueueNDRangeKernel(queue, kernel, rank, offset, global, local,
                                                 n_waits, waits, is_timed ? &own : NULL);

    return launched(status, queue, kernel, own, event);
}

static cl_int launch_task(cl_command_queue queue, cl_kernel kernel, WAITS)
{
    cl_event own = NULL;
    cl_int status = next->clEnqueueTask(queue, kernel, PASS_WAITS);

    return launched(status, queue, kernel, own, event);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                           size_t size_bytes, const void *host, WAITS)
{
    cl_event own = NULL;
    Crossing crossing = cross(queue, buffer);
    cl_int status =
        next->clEnqueueWriteBuffer(queue, buffer, blocks, offset, size_bytes, host, PASS_WAITS);

    return crossed(status, crossing, METER_UPLOAD, size_bytes, own, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                          size_t size_bytes, void *host, WAITS)
{
    cl_event own = NULL;
    Crossing crossing = cross(queue, buffer);
    cl_int status =
        next->clEnqueueReadBuffer(queue, buffer, blocks, offset, size_bytes, host, PASS_WAITS);

    return crossed(status, crossing, METER_DOWNLOAD, size_bytes, own, event);
}

static cl_int write_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocks,
                         const size_t *origin, const size_t *host_origin, const size_t *region,
                         size_t row, size_t slice, size_t host_row, size_t host_slice,
                         const void *host, WAITS)
{
    cl_event own = NULL;
    Crossing crossing = cross(queue, buffer);
    cl_int status =
        next->clEnqueueWriteBufferRect(queue, buffer, blocks, origin, host_origin, region, row,
                                       slice, host_row, host_slice, host, PASS_WAITS);

    return crossed(status, crossing, METER_UPLOAD, volume(region), own, event);
}

static cl_int read_rect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t *origin,
                        const size_t *host_origin, const size_t *region, size_t row, size_t slice,
                        size_t host_row, size_t host_slice, void *host, WAITS)
{
    cl_event own = NULL;
    Crossing crossing = cross(queue, buffer);
    cl_int status =
        next->clEnqueueReadBufferRect(queue, buffer, blocks, origin, host_origin, region, row,
                                      slice, host_row, host_slice, host, PASS_WAITS);

    return crossed(status, crossing, METER_DOWNLOAD, volume(region), own, event);
}

static cl_int write_image(cl_command_queue queue, cl_mem image, cl_bool blocks,
                          const size_t *origin, const size_t *region, size_t row, size_t slice,
                          const void *host, WAITS)
{
    cl_event own = NULL;
    Crossing crossing = cross(queue, image);
    cl_int status = next->clEnqueueWriteImage(queue, image, blocks, origin, region, row, slice,
                                              host, PASS_WAITS);

    return crossed(status, crossing, METER_UPLOAD, image_bytes(image, region), own, event);
}

static cl_int read_image(cl_command_queue queue, cl_mem image, cl_bool blocks, const size_t *origin,
                         const size_t *region, size_t row, size_t slice, void *host, WAITS)
{
    cl_event own = NULL;
    Crossing crossing = cross(queue, image);
    cl_int status = next->clEnqueueReadImage(queue, image, blocks, origin, region, row, slice, host,
                                             PASS_WAITS);

    return crossed(status, crossing, METER_DOWNLOAD, image_bytes(image, region), own, event);
}

/* Copies and fills are the device's work, though no launches; but for those that stage a transfer.
 */
typedef struct {
    MeterPhase phase;
    Crossing crossing;
} Copy;

static Copy begin_copy(cl_command_queue queue, cl_mem from, cl_mem to)
{
    bool is_upload = staging_has(from);

    if (is_upload == staging_has(to)) {
        return (Copy){ .phase = METER_KERNEL };
    }
    return (Copy){ is_upload ? METER_UPLOAD : METER_DOWNLOAD, cross(queue, is_upload ? to : from) };
}

static cl_int copied(cl_int status, Copy copy, size_t size_bytes, cl_event own, cl_event *event)
{
    return copy.phase == METER_KERNEL
               ? timed(status, METER_KERNEL, own, event)
               : crossed(status, copy.crossing, copy.phase, size_bytes, own, event);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                          size_t to_offset, size_t size_bytes, WAITS)
{
    cl_event own = NULL;
    Copy copy = begin_copy(queue, from, to);
    cl_int status =
        next->clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size_bytes, PASS_WAITS);

    return copied(status, copy, size_bytes, own, event);
}

static cl_int copy_rect(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                        const size_t *to_origin, const size_t *region, size_t from_row,
                        size_t from_slice, size_t to_row, size_t to_slice, WAITS)
{
    cl_event own = NULL;
    Copy copy = begin_copy(queue, from, to);
    cl_int status =
        next->clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin, region, from_row,
                                      from_slice, to_row, to_slice, PASS_WAITS);

    return copied(status, copy, volume(region), own, event);
}

static cl_int copy_to_image(cl_command_queue queue, cl_mem from, cl_mem to, size_t offset,
                            const size_t *origin, const size_t *region, WAITS)
{
    cl_event own = NULL;
    Copy copy = begin_copy(queue, from, to);
    cl_int status =
        next->clEnqueueCopyBufferToImage(queue, from, to, offset, origin, region, PASS_WAITS);

    return copied(status, copy, image_bytes(to, region), own, event);
}

static cl_int copy_from_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *origin,
                              const size_t *region, size_t offset, WAITS)
{
    cl_event own = NULL;
    Copy copy = begin_copy(queue, from, to);
    cl_int status =
        next->clEnqueueCopyImageToBuffer(queue, from, to, origin, region, offset, PASS_WAITS);

    return copied(status, copy, image_bytes(from, region), own, event);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_bytes, size_t offset, size_t size_bytes, WAITS)
{
    cl_event own = NULL;
    cl_int status = next->clEnqueueFillBuffer(queue, buffer, pattern, pattern_bytes, offset,
                                              size_bytes, PASS_WAITS);

    return timed(status, METER_KERNEL, own, event);
}

/* Mapping downloads, unless the contents are discarded. Unmapping uploads what may be written. */
static void *book_mapping(Mapping mapping, Crossing crossing, cl_map_flags flags, cl_event own,
                          cl_event *event)
{
    if (mapping.mapped == NULL) {
        return NULL;
    }
    bool moves = !memory_is_in_place(mapping.memory);
    if (moves && !(flags & CL_MAP_WRITE_INVALIDATE_REGION)) {
        count_crossing(crossing, METER_DOWNLOAD, mapping.size_bytes);
    }
    if (moves && (flags & (CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION))) {
        g_mutex_lock(&lock);
        written_mappings = g_slist_prepend(written_mappings, g_memdup2(&mapping, sizeof mapping));
        g_mutex_unlock(&lock);
    }
    timed(CL_SUCCESS, METER_DOWNLOAD, own, event);
    return mapping.mapped;
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                        size_t offset, size_t size_bytes, WAITS, cl_int *status)
{
    cl_event own = NULL;
    Crossing crossing = cross(queue, buffer);
    void *mapped = next->clEnqueueMapBuffer(queue, buffer, blocks, flags, offset, size_bytes,
                                            PASS_WAITS, status);

    return book_mapping((Mapping){ buffer, mapped, size_bytes }, crossing, flags, own, event);
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                       const size_t *origin, const size_t *region, size_t *row, size_t *slice,
                       WAITS, cl_int *status)
{
    cl_event own = NULL;
    Crossing crossing = cross(queue, image);
    void *mapped = next->clEnqueueMapImage(queue, image, blocks, flags, origin, region, row, slice,
                                           PASS_WAITS, status);

    return book_mapping((Mapping){ image, mapped, image_bytes(image, region) }, crossing, flags,
                        own, event);
}

/* Returns the size of the mapping if it was made for writing, and otherwise 0. */
static size_t forget_mapping(cl_mem memory, const void *mapped)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    for (GSList *link = written_mappings; link != NULL; link = link->next) {
        if (((Mapping *)link->data)->memory == memory &&
            ((Mapping *)link->data)->mapped == mapped) {
            g_autofree Mapping *mapping = link->data;

            written_mappings = g_slist_delete_link(written_mappings, link);
            return mapping->size_bytes;
        }
    }
    return 0;
}

static cl_int unmap(cl_command_queue queue, cl_mem memory, void *mapped, WAITS)
{
    size_t size_bytes = forget_mapping(memory, mapped);
    cl_event own = NULL;

    if (size_bytes == 0) {
        return next->clEnqueueUnmapMemObject(queue, memory, mapped, n_waits, waits, event);
    }
    Crossing crossing = cross(queue, memory);
    cl_int status = next->clEnqueueUnmapMemObject(queue, memory, mapped, PASS_WAITS);

    return crossed(status, crossing, METER_UPLOAD, size_bytes, own, event);
}

static cl_int finish(cl_command_queue queue)
{
    size_t count = ledger_count_commands();
    cl_int status = next->clFinish(queue);

    if (status == CL_SUCCESS) {
        ledger_note_ended(queue, count);
    }
    return status;
}

void commands_install(cl_icd_dispatch *dispatch)
{
    dispatch->clEnqueueNDRangeKernel = launch;
    dispatch->clFinish = finish;
    dispatch->clEnqueueTask = launch_task;
    dispatch->clEnqueueWriteBuffer = write_buffer;
    dispatch->clEnqueueReadBuffer = read_buffer;
    dispatch->clEnqueueWriteBufferRect = write_rect;
    dispatch->clEnqueueReadBufferRect = read_rect;
    dispatch->clEnqueueWriteImage = write_image;
    dispatch->clEnqueueReadImage = read_image;
    dispatch->clEnqueueCopyBuffer = copy_buffer;
    dispatch->clEnqueueCopyBufferToImage = copy_to_image;
    dispatch->clEnqueueCopyBufferRect = copy_rect;
    dispatch->clEnqueueCopyImageToBuffer = copy_from_image;
    dispatch->clEnqueueFillBuffer = fill_buffer;
    dispatch->clEnqueueMapBuffer = map_buffer;
    dispatch->clEnqueueMapImage = map_image;
    dispatch->clEnqueueUnmapMemObject = unmap;
}
