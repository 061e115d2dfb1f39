/* Finds the meter, which the harness has loaded already if it measures. */
#include "devices/base/metered.h"

#include "devices/base/protocol.h"

#include <dlfcn.h>
#include <glib.h>
#include <pthread.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static MeterAdd add;
static MeterAddShare add_share;
static MeterContinue continue_transfer;

static void find_meter(void)
{
    const char *layers = g_getenv(ENV_LAYERS);
    g_auto(GStrv) paths = g_strsplit(layers != NULL ? layers : "", ":", -1);

    for (char **path = paths; add == NULL && *path != NULL; path++) {
        void *layer = dlopen(*path, RTLD_NOW | RTLD_NOLOAD);

        add = layer != NULL ? (MeterAdd)dlsym(layer, METER_ADD) : NULL;
        add_share = layer != NULL ? (MeterAddShare)dlsym(layer, METER_ADD_SHARE) : NULL;
        continue_transfer = layer != NULL ? (MeterContinue)dlsym(layer, METER_CONTINUE) : NULL;
    }
}

void metered_add(const MeterEntry *entry)
{
    pthread_once(&once, find_meter);
    if (add != NULL) {
        add(entry);
    }
}

void metered_share(const char *place, double share)
{
    pthread_once(&once, find_meter);
    if (add_share != NULL) {
        add_share(place, share);
    }
}

void metered_continue_transfer(void)
{
    pthread_once(&once, find_meter);
    if (continue_transfer != NULL) {
        continue_transfer();
    }
}
