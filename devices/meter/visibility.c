/*
 * Shows the metered code one platform with one device, the selected one, whatever kind it asks
 * for. A host that insists on the first GPU thus runs where the user said.
 */
#include "devices/base/protocol.h"
#include "devices/meter/layer.h"

#include <pthread.h>
#include <stdlib.h>

#define MAX_LISTED 64

static cl_platform_id shown_platform;
static cl_device_id shown_device;

/* Counts devices as devices_list() does. */
static void find_pinned(void)
{
    const char *pinned = getenv(ENV_PINNED_DEVICE);
    guint64 index = pinned != NULL ? g_ascii_strtoull(pinned, NULL, 10) : 0;
    int64_t start_ns = clock_ns();
    cl_platform_id platforms[MAX_LISTED];
    cl_uint n_platforms = 0;

    next->clGetPlatformIDs(MAX_LISTED, platforms, &n_platforms);
    for (cl_uint p = 0; p < MIN(n_platforms, MAX_LISTED) && shown_device == NULL; p++) {
        cl_device_id ids[MAX_LISTED];
        cl_uint n_ids = 0;

        next->clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_LISTED, ids, &n_ids);
        n_ids = MIN(n_ids, MAX_LISTED);
        if (index < n_ids) {
            shown_platform = platforms[p];
            shown_device = ids[index];
        }
        index -= n_ids;
    }
    ledger_add_time(METER_SETUP, start_ns);
}

static bool has_device(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, find_pinned);
    return shown_device != NULL;
}

static cl_int get_platforms(cl_uint capacity, cl_platform_id *platforms, cl_uint *count)
{
    if (platforms != NULL ? capacity == 0 : count == NULL) {
        return CL_INVALID_VALUE;
    }
    if (count != NULL) {
        *count = has_device();
    }
    if (platforms != NULL && has_device()) {
        platforms[0] = shown_platform;
    }
    return has_device() ? CL_SUCCESS : CL_PLATFORM_NOT_FOUND_KHR;
}

static cl_int get_devices(cl_platform_id platform G_GNUC_UNUSED, cl_device_type type G_GNUC_UNUSED,
                          cl_uint capacity, cl_device_id *devices, cl_uint *count)
{
    if (devices != NULL ? capacity == 0 : count == NULL) {
        return CL_INVALID_VALUE;
    }
    if (count != NULL) {
        *count = has_device();
    }
    if (devices != NULL && has_device()) {
        devices[0] = shown_device;
    }
    return has_device() ? CL_SUCCESS : CL_DEVICE_NOT_FOUND;
}

static cl_context context_from_type(const cl_context_properties *properties,
                                    cl_device_type type G_GNUC_UNUSED,
                                    void (*notify)(const char *, const void *, size_t, void *),
                                    void *data, cl_int *status)
{
    cl_uint count = has_device();
    int64_t start_ns = clock_ns();
    cl_context context =
        next->clCreateContext(properties, count, &shown_device, notify, data, status);

    ledger_add_time(METER_SETUP, start_ns);
    return context;
}

void visibility_install(cl_icd_dispatch *dispatch)
{
    if (getenv(ENV_PINNED_DEVICE) != NULL && getenv(ENV_PINNED_TEAM) == NULL) {
        dispatch->clGetPlatformIDs = get_platforms;
        dispatch->clGetDeviceIDs = get_devices;
        dispatch->clCreateContextFromType = context_from_type;
    }
}
