/* Reads from a run's line where and how its cells were measured. */
#include "results/record/origin.h"

#include "results/base/json.h"
#include "results/base/quantity.h"

G_GNUC_PRINTF(1, 2)
static const char *intern(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);
    return g_intern_string(text);
}

/* Whatever names the conditions thus says "emulated", and nothing compares across that unmarked. */
static const char *describe_memory(const json_t *run)
{
    const char *link = json_text_at(run, "emulated_link");
    double limit_bytes = json_number_at(run, "device_memory_bytes");

    return intern("memory: %s%s%s%s%s%s", json_text_at(run, "memory"),
                  limit_bytes > 0 ? " within " : "",
                  limit_bytes > 0 ? quantity_bytes(limit_bytes).text : "",
                  *link != '\0' ? " over an emulated link of " : "", link,
                  json_is_true(json_object_get(run, "flushed")) ? " with flushed caches" : "");
}

Origin origin_of(const json_t *run)
{
    const json_t *machine = json_object_get(run, "machine");
    const json_t *device = json_object_get(run, "device");
    Origin origin = { .run = run };
    const char **facets = origin.facets;

    facets[FACET_MACHINE] =
        json_is_object(machine)
            ? intern("machine: %s (%s, %g cores)", json_text_at(machine, "host"),
                     json_text_at(machine, "cpu"), json_number_at(machine, "cores"))
            : intern("machine: unknown");
    facets[FACET_DEVICE] =
        json_is_object(device)
            ? intern("device: %s (%s)", json_text_at(device, "name"), json_text_at(device, "kind"))
            : intern("device: none");
    facets[FACET_MEMORY] = describe_memory(run);
    facets[FACET_THREADS] =
        intern("threads: %g", json_number_value(json_object_get(run, "threads")));
    origin.conditions =
        intern("%s, %s, %s", facets[FACET_DEVICE], facets[FACET_MEMORY], facets[FACET_THREADS]);
    origin.place = intern("%s, %s", facets[FACET_MACHINE], origin.conditions);
    return origin;
}
