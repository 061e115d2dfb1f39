/*
 * Meters OpenACC through its profiling interface. The numbers and layouts are those of GCC's
 * acc_prof.h, which other compilers do not have.
 */
#include "devices/meter/layer.h"
#include "devices/meter/offloading.h"

#include <dlfcn.h>
#include <string.h>

enum { EVENT_COMPUTE_END = 17, EVENT_LAUNCH_END = 19, DEVICE_HOST = 2, DEVICE_NVIDIA = 5 };

/* Only its start. */
typedef struct {
    int event;
    int valid_bytes;
    int version;
    int device_type;
} Profile;

typedef void (*Callback)(const Profile *profile, const void *event, const void *interface);
typedef void (*Register)(int event, Callback callback, int how);

void acc_register_library(Register add, Register drop, void *look_up);

/* GCC tells of no transfer but that of a kernel's arguments, and only of queueing the kernel. */
static void on_event(const Profile *profile, const void *event G_GNUC_UNUSED,
                     const void *interface G_GNUC_UNUSED)
{
    static const MeterDevice nvidia = { "OpenACC's NVIDIA device", false, "openacc" };
    static const MeterDevice other = { "OpenACC's device", false, "openacc" };

    if (profile->device_type == DEVICE_HOST) {
        ledger_add_fallback();
        return;
    }
    ledger_miss_bytes();
    ledger_miss_times();
    if (profile->event == EVENT_LAUNCH_END) {
        offloading_add(METER_KERNEL, 0, 0,
                       profile->device_type == DEVICE_NVIDIA ? &nvidia : &other);
    }
}

/* The run time calls this in each library that ACC_PROFLIB names. */
void acc_register_library(Register add, Register drop G_GNUC_UNUSED, void *look_up G_GNUC_UNUSED)
{
    Dl_info owner;

    if (dladdr((void *)add, &owner) != 0 && strstr(owner.dli_fname, "/libgomp") != NULL) {
        add(EVENT_COMPUTE_END, on_event, 0);
        add(EVENT_LAUNCH_END, on_event, 0);
        ledger_hear(HEARS_OPENACC);
    }
}
