/* Moves bytes through OpenCL. */
#include "devices/opencl/runtime.h"

static void *allocate(const Runtime *runtime, size_t size_bytes, GError **error)
{
    cl_int status = CL_SUCCESS;
    cl_mem memory = clCreateBuffer(runtime->context, CL_MEM_READ_WRITE, size_bytes, NULL, &status);

    return opencl_check(status, "clCreateBuffer", error) ? memory : NULL;
}

static void release(void *memory)
{
    clReleaseMemObject(memory);
}

bool opencl_enqueue_rows(cl_command_queue queue, void *memory, Rows rows, void *host,
                         size_t host_pitch, bool is_upload, cl_event *event, GError **error)
{
    const size_t there[] = { rows.at, 0, 0 };
    const size_t here[] = { 0, 0, 0 };
    const size_t region[] = { rows.size_bytes, rows.count, 1 };

    if (rows.count == 1) {
        return is_upload ? opencl_check(clEnqueueWriteBuffer(queue, memory, CL_FALSE, rows.at,
                                                             rows.size_bytes, host, 0, NULL, event),
                                        "clEnqueueWriteBuffer", error)
                         : opencl_check(clEnqueueReadBuffer(queue, memory, CL_FALSE, rows.at,
                                                            rows.size_bytes, host, 0, NULL, event),
                                        "clEnqueueReadBuffer", error);
    }
    return is_upload ? opencl_check(clEnqueueWriteBufferRect(queue, memory, CL_FALSE, there, here,
                                                             region, rows.pitch_bytes, 0,
                                                             host_pitch, 0, host, 0, NULL, event),
                                    "clEnqueueWriteBufferRect", error)
                     : opencl_check(clEnqueueReadBufferRect(queue, memory, CL_FALSE, there, here,
                                                            region, rows.pitch_bytes, 0, host_pitch,
                                                            0, host, 0, NULL, event),
                                    "clEnqueueReadBufferRect", error);
}

static bool move_rows(const Runtime *runtime, void *memory, Rows rows, void *host, bool is_upload,
                      GError **error)
{
    return opencl_enqueue_rows(runtime->queue, memory, rows, host, rows.pitch_bytes, is_upload,
                               NULL, error);
}

static bool write_to(const Runtime *runtime, void *memory, size_t at, size_t size_bytes,
                     const void *host, GError **error)
{
    return move_rows(runtime, memory, (Rows){ at, size_bytes, 1, size_bytes }, (void *)host, true,
                     error);
}

static bool read_from(const Runtime *runtime, void *memory, size_t at, size_t size_bytes,
                      void *host, GError **error)
{
    return move_rows(runtime, memory, (Rows){ at, size_bytes, 1, size_bytes }, host, false, error);
}

static bool copy(const Runtime *runtime, void *to, size_t to_at, void *from, size_t from_at,
                 size_t size_bytes, GError **error)
{
    return opencl_check(
        clEnqueueCopyBuffer(runtime->queue, from, to, from_at, to_at, size_bytes, 0, NULL, NULL),
        "clEnqueueCopyBuffer", error);
}

static void flush(const Runtime *runtime)
{
    clFlush(runtime->queue);
}

static bool finish(const Runtime *runtime, GError **error)
{
    return opencl_check(clFinish(runtime->queue), "clFinish", error);
}

const Transport opencl_transport = { allocate, release, write_to,  read_from, copy,
                                     flush,    finish,  move_rows, NULL };
