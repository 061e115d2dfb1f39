/* runtime.h: the devices, each with the context and queue that all calls of a process share. */
#pragma once

#include "devices/opencl/device.h"
#include "devices/opencl/transport.h"
#include "devices/staging/policy.h"

/* OpenGL has one too, without a context or a queue. */
struct Runtime {
    const Transport *transport;
    const Device *device;
    cl_context context;
    cl_command_queue queue; /* in order, so a buffer can be reused while commands are pending */
    bool shares_memory;     /* the user asked for it, and the device can */
    StagingMode staging;
    bool cpu_shape;
    size_t index; /* in the team */
};

/* Sets OpenCL up on the first call. The result, or the failure, lasts as long as the process. */
const Runtime *runtime_get(GError **error);

/* That is the first of a team, whose others only split loops use. Without a device it is empty. */
size_t runtime_count(void);
const Runtime *runtime_at(size_t index, GError **error);

/* Whether runtime_get() has succeeded, and whether it has failed. Neither sets anything up. */
bool runtime_is_set_up(void);
bool runtime_has_failed(void);

/* direct.c: queues a transfer of rows that are `host_pitch` bytes apart on the host. */
bool opencl_enqueue_rows(cl_command_queue queue, void *memory, Rows rows, void *host,
                         size_t host_pitch, bool is_upload, cl_event *event, GError **error);
