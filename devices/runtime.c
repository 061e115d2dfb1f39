/* Sets up the one device, context and queue that all calls of a process share. */
#include "devices/runtime.h"

#include "devices/protocol.h"

#include <pthread.h>

static Runtime runtime = { .transport = &opencl_transport };
static GPtrArray *devices;
static GError *failure;
static gint is_set_up;

/* Returns the value of the variable `name`, which is `choices[0]` if it is not set. */
static const char *read_setting(const char *name, const char *const *choices, GError **error)
{
    const char *value = g_getenv(name);

    if (value == NULL || *value == '\0') {
        return choices[0];
    }
    if (!g_strv_contains(choices, value)) {
        g_autofree char *list = g_strjoinv(", ", (char **)choices);

        device_fail(error, DEVICE_ERROR_FAILED, "%s is '%s'; the choices are %s", name, value,
                    list);
        return NULL;
    }
    return value;
}

static const char *wanted_device(void)
{
    const char *pinned = g_getenv(ENV_PINNED_DEVICE);

    if (pinned == NULL) {
        return g_getenv(ENV_DEVICE);
    }
    return devices->len == 1 ? "0" : pinned; /* the meter may have hidden the others */
}

static bool open_device(GError **error)
{
    cl_int status = CL_SUCCESS;

    devices = devices_list();
    int index = devices_choose(devices, wanted_device(), error);
    if (index < 0) {
        return false;
    }
    runtime.device = devices->pdata[index];
    runtime.context = clCreateContext(NULL, 1, &runtime.device->id, NULL, NULL, &status);
    if (!opencl_check(status, "clCreateContext", error)) {
        return false;
    }
    runtime.queue = clCreateCommandQueue(runtime.context, runtime.device->id, 0, &status);
    return opencl_check(status, "clCreateCommandQueue", error);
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
    static const char *const memories[] = { "copy", "shared", NULL };
    static const char *const shapes[] = { "auto", "cpu", "gpu", NULL };
    const char *memory = read_setting(ENV_MEMORY, memories, &failure);
    const char *shape = memory != NULL ? read_setting(ENV_SHAPE, shapes, &failure) : NULL;

    if (shape == NULL || !open_device(&failure)) {
        return;
    }
    runtime.shares_memory = g_str_equal(memory, "shared") && runtime.device->shares_memory;
    runtime.cpu_shape =
        g_str_equal(g_str_equal(shape, "auto") ? runtime.device->kind : shape, "cpu");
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
    return &runtime;
}

bool runtime_is_set_up(void)
{
    return g_atomic_int_get(&is_set_up);
}

bool runtime_has_failed(void)
{
    return g_atomic_pointer_get(&failure) != NULL;
}
