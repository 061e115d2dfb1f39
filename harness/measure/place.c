/* Names a device that the meter has seen. Foreign code can reach those texts. */
#include "harness/measure/place.h"

#include "devices/base/protocol.h"

const char place_fallback_reason[] =
    "an offloaded region " MARK_ON_HOST "its run time has no device, or no code for the device";

bool place_on_other_device(Result *result, const MeterDevice *device)
{
    if (*device->name != '\0') {
        result->target = g_strndup(device->target, sizeof device->target);
        result->device = g_strndup(device->name, sizeof device->name);
        result->device_kind = g_strdup(device->is_cpu ? "cpu" : "gpu");
    }
    return *device->name != '\0';
}
