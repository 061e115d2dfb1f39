/*
 * breakeven-probe: does the harness's work with devices/, since the harness must never
 * initialise OpenCL. It answers in JSON.
 *
 *     devices [DEVICE]        describes the devices, and says which one DEVICE means
 *     driver LIBRARY          says why a driver that is registered gives no platform
 *     roof THREADS            measures the bandwidth and peak of the host, and of a pinned device
 *     trim                    holds the cache of builds to its limit
 */
#include "devices/base/cache.h"
#include "devices/base/protocol.h"
#include "devices/opencl/runtime.h"
#include "harness/base/paths.h"
#include "harness/job/metering.h"
#include "harness/probe/roof.h"

#include <dlfcn.h>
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
    const char *path = g_getenv(ENV_LAYERS);
    MeterReading reading;

    metering_open(path != NULL ? path : "")(&reading);
    return reading.is_active;
}

static json_t *find_loader(void)
{
    Dl_info loader = { 0 };

    dladdr(dlsym(RTLD_DEFAULT, "clGetPlatformIDs"), &loader);
    g_autofree char *path = paths_absolute(loader.dli_fname != NULL ? loader.dli_fname : "");
    return json_from_text(path);
}

static int count_platforms(void)
{
    cl_uint count = 0;

    return clGetPlatformIDs(0, NULL, &count) == CL_SUCCESS ? (int)count : 0;
}

static json_t *try_driver(const char *library)
{
    g_autoptr(GPtrArray) devices = devices_list();
    g_autofree char *problem =
        dlopen(library, RTLD_LAZY) == NULL ? g_strconcat("cannot be loaded: ", dlerror(), NULL)
        : count_platforms() > 0
            ? g_strdup("")
            : g_strdup("offers no platform; its card may be absent, or closed to this user");

    return json_pack("{so}", "problem", json_from_text(problem));
}

static json_t *list_devices(const char *wanted)
{
    g_autoptr(GPtrArray) devices = devices_list();
    g_autoptr(GError) error = NULL;
    int team[MAX_DEVICES] = { 0 };
    size_t team_size = devices_choose_team(devices, wanted, team, &error);
    json_t *list = json_array();
    json_t *members = json_array();

    for (size_t i = 0; i < team_size; i++) {
        json_array_append_new(members, json_integer(team[i]));
    }

    for (guint i = 0; i < devices->len; i++) {
        json_array_append_new(list, describe(devices->pdata[i], i));
    }
    return json_pack("{si so so si so so sb}", "platforms", count_platforms(), "loader",
                     find_loader(), "devices", list, "chosen", team_size > 0 ? team[0] : -1, "team",
                     members, "problem", json_from_text(error != NULL ? error->message : ""),
                     "meter", meter_is_active());
}

static json_t *measure_roofs(const char *threads)
{
    json_t *on_host = roof_to_json(roof_of_host((int)MAX(g_ascii_strtoll(threads, NULL, 10), 1)));
    const Runtime *runtime = g_getenv(ENV_PINNED_DEVICE) != NULL ? runtime_get(NULL) : NULL;

    return json_pack("{so so}", "on_host", on_host, "on_device",
                     runtime != NULL ? roof_to_json(roof_of_device(runtime->device)) : json_null());
}

static json_t *trim_cache(void)
{
    g_autoptr(GError) error = NULL;

    return json_pack("{so}", "problem",
                     json_from_text(cache_trim(CACHE_BUILDS, &error) ? "" : error->message));
}

int main(int argc, char **argv)
{
    g_autoptr(json_t) answer = NULL;

    if (argc >= 2 && g_str_equal(argv[1], "devices")) {
        answer = list_devices(argv[2]);
    } else if (argc == 3 && g_str_equal(argv[1], "driver")) {
        answer = try_driver(argv[2]);
    } else if (argc == 3 && g_str_equal(argv[1], "roof")) {
        answer = measure_roofs(argv[2]);
    } else if (argc == 2 && g_str_equal(argv[1], "trim")) {
        answer = trim_cache();
    } else {
        fputs("breakeven-probe is for breakeven to run; try 'breakeven devices'\n", stderr);
        return 2;
    }
    /* The newline sets the answer apart from anything that a driver has printed. */
    return putchar('\n') == EOF || json_dumpf(answer, stdout, JSON_COMPACT) != 0;
}
