/* platform.h: the OpenCL devices as the harness knows them: through another process. */
#pragma once

#include "results/record/record.h"

#define NO_METER                                                                                   \
    "no OpenCL loader here both takes layers and finds the device, so OpenCL cannot be metered; "  \
    "install ocl-icd 2.3 or later, and have /etc/OpenCL/vendors or OCL_ICD_VENDORS name the "      \
    "driver"

typedef struct {
    const char *device; /* as typed, or NULL for the default */
    int threads;
    bool sanitize;
    bool no_meter;
} PlatformChoice;

typedef struct {
    char *wanted; /* the device as it was typed, or NULL */
    int threads;
    json_t *devices;      /* a list of descriptions */
    const json_t *device; /* the chosen one, or NULL */
    char *team;           /* if target=split has several devices, their indices, as in "0+1" */
    char *team_names;     /* and their names */
    char *problem;        /* why there is none */
    GPtrArray *faults;    /* of drivers that give no devices, each as a sentence */
    bool has_own_drivers; /* the environment registers others than the loader would find */
    char *meter;          /* its path */
    bool can_meter;       /* some loader takes layers, and finds the device */
    char *loader;         /* that one's path, or NULL */
    GStrv environment;    /* ours, with what makes a process see that device */
} Platform;

/* Fails only if `choice` names a device that is not there. Ends with platform_free(). */
Platform *platform_probe(const PlatformChoice *choice, GError **error);

void platform_free(Platform *platform);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Platform, platform_free)

/* Returns the meter's path if a process with `environment` would be metered, and otherwise NULL. */
const char *platform_meter(const Platform *platform, char **environment);

/* Takes over `environment`, and returns it with what makes the run times call the meter. */
GStrv platform_attach_meter(const Platform *platform, GStrv environment);

/* Runs one of the probe's jobs. `words` ends with NULL. The error starts with a verb. */
json_t *platform_ask(const char *const *words, char *const *environment, GError **error);
