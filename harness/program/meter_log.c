/* Sums up what a preloaded meter wrote. */
#include "harness/program/meter_log.h"

#include "devices/base/protocol.h"

#include <string.h>

static GStrv append_to_list(GStrv environment, const char *name, const char *item)
{
    const char *given = g_environ_getenv(environment, name);
    g_autofree char *list =
        given != NULL && *given != '\0' ? g_strconcat(given, ":", item, NULL) : g_strdup(item);

    return g_environ_setenv(environment, name, list, TRUE);
}

/* LD_PRELOAD cannot quote a blank, but LD_LIBRARY_PATH can hold one. */
GStrv meter_log_start(GStrv environment, const char *meter, const char *log)
{
    g_autofree char *folder = g_path_get_dirname(meter);
    g_autofree char *name = g_path_get_basename(meter);
    bool has_blank = strchr(meter, ' ') != NULL;

    g_file_set_contents_full(log, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
    environment = has_blank ? append_to_list(environment, "LD_LIBRARY_PATH", folder) : environment;
    return g_environ_setenv(append_to_list(environment, "LD_PRELOAD", has_blank ? name : meter),
                            ENV_METER_LOG, log, TRUE);
}

static void add_reading(MeterReading *sum, const MeterReading *reading)
{
    sum->misses_bytes |= reading->misses_bytes;
    sum->misses_times |= reading->misses_times || reading->is_unfinished;
    sum->has_real_device |= reading->has_real_device;
    sum->fallbacks += reading->fallbacks;
    sum->builds += reading->builds;
    sum->peak_bytes = MAX(sum->peak_bytes, reading->peak_bytes);
    sum->device = *reading->device.name != '\0' ? reading->device : sum->device;
    for (int i = 0; i < N_METER_PHASES; i++) {
        sum->commands[i] += reading->commands[i];
        sum->bytes[i] += reading->bytes[i];
        sum->elapsed_ns[i] += reading->elapsed_ns[i];
    }
}

Metered meter_log_read(const char *log)
{
    g_autofree MeterRecord *records = NULL;
    size_t size_bytes = 0;
    Metered metered = { .blindness = BLIND_NEVER };
    int n_open = 0;

    g_file_get_contents(log, (char **)&records, &size_bytes, NULL);
    for (size_t i = 0; i < size_bytes / sizeof *records; i++) {
        n_open += (records[i].kind == METER_OPENED) - (records[i].kind == METER_CLOSED);
        metered.blindness = MAX(metered.blindness, records[i].blindness);
        metered.resident_bytes = MAX(metered.resident_bytes, records[i].resident_bytes);
        add_reading(&metered.reading, &records[i].reading);
    }
    if (size_bytes == 0 || n_open > 0) {
        metered.blindness = BLIND_TO_PROCESS;
    }
    return metered;
}

const char *meter_log_explain(Blindness blindness, const Platform *platform)
{
    return blindness == BLIND_TO_INTERFACE
               ? "not metered: it can offload by means that the meter does not see"
           : blindness == BLIND_TO_PROCESS
               ? "not metered: the program is linked statically, or ended without exit()"
           : platform->can_meter
               ? "not metered: it reaches OpenCL past the loader that has the meter"
               : "not metered: " NO_METER;
}
