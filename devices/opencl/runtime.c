/* Sets up the devices, each with the context and queue that all calls of a process share. */
#include "devices/opencl/runtime.h"

#include "devices/base/protocol.h"
#include "devices/base/setting.h"
#include "devices/process/driver.h"

#include <pthread.h>

typedef struct {
    Runtime runtime;
    gsize is_opened;
    GError *failure;
} Member;

static Member team[MAX_DEVICES];
static size_t team_size;
static GPtrArray *devices;
static GError *failure;
static gint is_set_up;

static const char *wanted_device(void)
{
    const char *pinned = g_getenv(ENV_PINNED_DEVICE);

    if (pinned == NULL) {
        return g_getenv(ENV_DEVICE);
    }
    if (g_getenv(ENV_PINNED_TEAM) != NULL) {
        return g_getenv(ENV_PINNED_TEAM);
    }
    return devices->len == 1 ? "0" : pinned; /* the meter may have hidden the others */
}

static bool open_device(Runtime *runtime, GError **error)
{
    GUARD_DRIVER;
    cl_int status = CL_SUCCESS;

    runtime->context = clCreateContext(NULL, 1, &runtime->device->id, NULL, NULL, &status);
    if (!opencl_check(status, "clCreateContext", error)) {
        return false;
    }
    runtime->queue = clCreateCommandQueue(runtime->context, runtime->device->id, 0, &status);
    return opencl_check(status, "clCreateCommandQueue", error);
}

static const Runtime *open_member(Member *member, GError **error)
{
    if (g_once_init_enter(&member->is_opened)) {
        open_device(&member->runtime, &member->failure);
        g_once_init_leave(&member->is_opened, true);
    }
    if (member->failure != NULL) {
        g_propagate_error(error, g_error_copy(member->failure));
        return NULL;
    }
    return &member->runtime;
}

static bool read_memory_limit(guint64 *limit_bytes, GError **error)
{
    const char *text = g_getenv(ENV_DEVICE_MEMORY);

    *limit_bytes = G_MAXUINT64;
    return text == NULL || *text == '\0' ||
           g_ascii_string_to_unsigned(text, 10, 1, G_MAXUINT64, limit_bytes, NULL) ||
           device_fail(error, DEVICE_ERROR_FAILED,
                       ENV_DEVICE_MEMORY " is '%s', but it is a number of bytes", text);
}

/* A driver's threads do not survive fork(), so a child that used it would hang. */
static void give_up_in_child(void)
{
    static GError forked = { .code = DEVICE_ERROR_UNAVAILABLE,
                             .message = (char *)"OpenCL cannot be used after fork()" };

    forked.domain = DEVICE_ERROR;
    failure = &forked;
}

static void set_up(void)
{
    GUARD_DRIVER;
    static const char *const memories[] = { "copy", "shared", NULL };
    static const char *const shapes[] = { "auto", "cpu", "gpu", NULL };

    const char *memory = setting_read(ENV_MEMORY, memories, &failure);
    const char *shape = memory != NULL ? setting_read(ENV_SHAPE, shapes, &failure) : NULL;

    guint64 limit_bytes = 0;
    int indices[MAX_DEVICES];

    if (shape == NULL || !read_memory_limit(&limit_bytes, &failure)) {
        return;
    }
    devices = devices_list();
    team_size = devices_choose_team(devices, wanted_device(), indices, &failure);
    for (size_t i = 0; i < team_size; i++) {
        Device *device = devices->pdata[indices[i]];
        bool has_bus = !device->shares_memory && !g_str_equal(device->kind, "cpu");
        StagingMode staging = STAGING_NEVER;

        if (!staging_mode_read(has_bus, &staging, &failure)) {
            return;
        }
        device->memory_bytes = MIN(device->memory_bytes, limit_bytes);
        device->max_buffer_bytes = MIN(device->max_buffer_bytes, limit_bytes);
        team[i].runtime = (Runtime){
            .transport = staging != STAGING_NEVER ? &staged_transport : &opencl_transport,
            .device = device,
            .shares_memory = g_str_equal(memory, "shared") && device->shares_memory,
            .staging = staging,
            .cpu_shape = g_str_equal(g_str_equal(shape, "auto") ? device->kind : shape, "cpu"),
            .index = i,
        };
    }
    if (team_size == 0 || open_member(&team[0], &failure) == NULL) {
        return;
    }
    pthread_atfork(NULL, NULL, give_up_in_child);
    g_atomic_int_set(&is_set_up, true);
}

const Runtime *runtime_get(GError **error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, set_up);
    if (failure != NULL) {
        g_propagate_error(error, g_error_copy(failure));
        return NULL;
    }
    return &team[0].runtime;
}

size_t runtime_count(void)
{
    return runtime_get(NULL) != NULL ? team_size : 0;
}

const Runtime *runtime_at(size_t index, GError **error)
{
    return runtime_get(error) != NULL ? open_member(&team[index], error) : NULL;
}

bool runtime_is_set_up(void)
{
    return g_atomic_int_get(&is_set_up);
}

bool runtime_has_failed(void)
{
    return g_atomic_pointer_get(&failure) != NULL;
}
