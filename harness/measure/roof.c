/* Has the probe measure memory bandwidth and peak arithmetic. */
#include "harness/measure/roof.h"

#include "devices/base/protocol.h"
#include "harness/base/error.h"
#include "harness/platform/loader.h"
#include "harness/platform/machine.h"
#include "results/record/roof.h"
#include "results/record/store.h"

#include <stdio.h>

json_t *roof_measure(const Platform *platform, const json_t *run, GError **error)
{
    g_autofree char *threads = g_strdup_printf("%d", platform->threads);
    g_auto(GStrv) environment = loader_preload(
        g_environ_unsetenv(g_strdupv(platform->environment), ENV_MEMORY), platform->loader);
    g_autoptr(json_t) measured =
        platform_ask((const char *[]){ "roof", threads, NULL }, environment, error);

    if (measured == NULL) {
        g_prefix_error(error, "cannot measure bandwidth and peak: the probe ");
        return NULL;
    }
    return roof_describe(measured, run);
}

/* Returns NULL unless the place of `origin` is here. */
static Platform *find_platform(const Origin *origin)
{
    const json_t *device = json_object_get(origin->run, "device");
    g_autofree char *index = g_strdup_printf("%g", json_number_at(device, "index"));
    g_autoptr(json_t) here = json_pack("{so}", "machine", machine_describe());
    PlatformChoice choice = { .device = json_is_object(device) ? index : NULL,
                              .threads = (int)json_integer_value(
                                  json_object_get(origin->run, "threads")) };

    if (origin_of(here).facets[FACET_MACHINE] != origin->facets[FACET_MACHINE] ||
        choice.threads < 1 || choice.threads > MAX_THREADS) {
        return NULL;
    }
    g_autoptr(Platform) platform = platform_probe(&choice, NULL);
    bool is_same = platform != NULL &&
                   (choice.device == NULL || g_str_equal(json_text_at(platform->device, "name"),
                                                         json_text_at(device, "name")));
    return is_same ? g_steal_pointer(&platform) : NULL;
}

bool roof_add_missing(Results *results, const char *folder, GError **error)
{
    for (guint i = 0; i < results->origins->len; i++) {
        const Origin *origin = results->origins->pdata[i];
        g_autoptr(Platform) platform =
            roof_find(results, origin) == NULL ? find_platform(origin) : NULL;

        if (platform == NULL) {
            continue;
        }
        fprintf(stderr, "measuring bandwidth and peak for %s\n", origin->conditions);
        g_autoptr(json_t) line = roof_measure(platform, origin->run, error);
        if (line == NULL || !results_add(results, line, error)) {
            return false;
        }
        /* A folder that cannot take the line costs only the next figure a second. */
        g_autoptr(Store) store = store_open(folder, NULL);
        if (store != NULL) {
            store_append(store, line, NULL);
        }
    }
    return true;
}
