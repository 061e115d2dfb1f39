/* platform.h: the OpenCL devices as the harness knows them: through another process. */
#pragma once

#include "results/record.h"

typedef struct {
    const char *device; /* as typed, or NULL for the default */
    int threads;
    bool sanitize;
} PlatformChoice;

typedef struct {
    json_t *devices;      /* a list of descriptions */
    const json_t *device; /* the chosen one, or NULL */
    char *problem;        /* why there is none */
    bool can_meter;       /* the loader takes layers */
    GStrv environment;    /* ours, with what makes a process see that device */
} Platform;

/* Fails only if `choice` names a device that is not there. Ends with platform_free(). */
Platform *platform_probe(const PlatformChoice *choice, GError **error);

void platform_free(Platform *platform);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Platform, platform_free)

/* Returns the meter's path, which the caller frees with g_free(). */
char *platform_meter_path(void);
