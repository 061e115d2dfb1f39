/*
 * breakeven-probe [DEVICE]: describes the OpenCL devices as JSON, and says which one DEVICE means.
 * It is a process of its own because the harness must never initialise OpenCL.
 */
#include "devices/device.h"
#include "harness/worker/metering.h"

#include <stdio.h>

static json_t *describe(const Device *device, guint index)
{
    return json_pack("{si so ss so so so sb sb sb sI sI sI sI sI sI sI}", "index", (int)index,
                     "name", json_from_text(device->name), "kind", device->kind, "platform",
                     json_from_text(device->platform), "version", json_from_text(device->version),
                     "driver", json_from_text(device->driver), "fp64", device->has_fp64,
                     "atomics64", device->has_atomics64, "shares_memory", device->shares_memory,
                     "units", (json_int_t)device->units, "memory_bytes",
                     (json_int_t)device->memory_bytes, "max_buffer_bytes",
                     (json_int_t)device->max_buffer_bytes, "local_bytes",
                     (json_int_t)device->local_bytes, "constant_bytes",
                     (json_int_t)device->constant_bytes, "max_group", (json_int_t)device->max_group,
                     "alignment_bytes", (json_int_t)device->alignment_bytes);
}

/* A loader ignores a layer that it cannot load, and says nothing. */
static bool meter_is_active(void)
{
    const char *path = g_getenv("OPENCL_LAYERS");
    MeterReading reading;

    metering_open(path != NULL ? path : "")(&reading);
    return reading.is_active;
}

int main(int argc, char **argv)
{
    g_autoptr(GPtrArray) devices = devices_list();
    g_autoptr(GError) error = NULL;
    int chosen = devices_choose(devices, argc > 1 ? argv[1] : NULL, &error);
    json_t *list = json_array();

    for (guint i = 0; i < devices->len; i++) {
        json_array_append_new(list, describe(devices->pdata[i], i));
    }
    g_autoptr(json_t) answer =
        json_pack("{so si so sb}", "devices", list, "chosen", chosen, "problem",
                  json_from_text(error != NULL ? error->message : ""), "meter", meter_is_active());
    /* The newline sets the answer apart from anything that a driver has printed. */
    return putchar('\n') == EOF || json_dumpf(answer, stdout, JSON_COMPACT) != 0;
}
