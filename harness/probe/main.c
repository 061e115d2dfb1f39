/*
 * breakeven-probe [DEVICE]: describes the OpenCL devices as JSON, and says which one DEVICE means.
 * It is a process of its own because the harness must never initialise OpenCL.
 */
#include "devices/device.h"
#include "harness/worker/metering.h"

#include <stdio.h>

static json_t *describe(const Device *device, guint index)
{
    json_t *facts = json_pack("{si}", "index", (int)index);

    json_object_set_new(facts, "name", json_from_text(device->name));
    json_object_set_new(facts, "kind", json_from_text(device->kind));
    json_object_set_new(facts, "platform", json_from_text(device->platform));
    json_object_set_new(facts, "version", json_from_text(device->version));
    json_object_set_new(facts, "driver", json_from_text(device->driver));
    json_object_set_new(facts, "fp64", json_boolean(device->has_fp64));
    json_object_set_new(facts, "atomics64", json_boolean(device->has_atomics64));
    json_object_set_new(facts, "shares_memory", json_boolean(device->shares_memory));
    json_object_set_new(facts, "units", json_integer((json_int_t)device->units));
    json_object_set_new(facts, "memory_bytes", json_integer((json_int_t)device->memory_bytes));
    json_object_set_new(facts, "max_buffer_bytes",
                        json_integer((json_int_t)device->max_buffer_bytes));
    json_object_set_new(facts, "local_bytes", json_integer((json_int_t)device->local_bytes));
    json_object_set_new(facts, "constant_bytes", json_integer((json_int_t)device->constant_bytes));
    json_object_set_new(facts, "max_group", json_integer((json_int_t)device->max_group));
    return facts;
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
