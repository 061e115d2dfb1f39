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

static bool write_to(const Runtime *runtime, void *memory, size_t at, size_t size_bytes,
                     const void *host, GError **error)
{
    return opencl_check(
        clEnqueueWriteBuffer(runtime->queue, memory, CL_FALSE, at, size_bytes, host, 0, NULL, NULL),
        "clEnqueueWriteBuffer", error);
}

static bool read_from(const Runtime *runtime, void *memory, size_t at, size_t size_bytes,
                      void *host, GError **error)
{
    return opencl_check(
        clEnqueueReadBuffer(runtime->queue, memory, CL_FALSE, at, size_bytes, host, 0, NULL, NULL),
        "clEnqueueReadBuffer", error);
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

static bool move_rows(const Runtime *runtime, void *memory, Rows rows, void *host, bool is_upload,
                      GError **error)
{
    const size_t pitch = rows.pitch_bytes;
    const size_t there[] = { rows.at, 0, 0 };
    const size_t here[] = { 0, 0, 0 };
    const size_t region[] = { rows.size_bytes, rows.count, 1 };

    return is_upload ? opencl_check(clEnqueueWriteBufferRect(runtime->queue, memory, CL_FALSE,
                                                             there, here, region, pitch, 0, pitch,
                                                             0, host, 0, NULL, NULL),
                                    "clEnqueueWriteBufferRect", error)
                     : opencl_check(clEnqueueReadBufferRect(runtime->queue, memory, CL_FALSE, there,
                                                            here, region, pitch, 0, pitch, 0, host,
                                                            0, NULL, NULL),
                                    "clEnqueueReadBufferRect", error);
}

const Transport opencl_transport = { allocate, release, write_to,  read_from, copy,
                                     flush,    finish,  move_rows, NULL };
