/* device.h: the OpenCL devices of this machine, what they can do, and the choice of one. */
#pragma once

#include "devices/base/error.h"

typedef struct {
    cl_device_id id;
    cl_platform_id platform_id;
    char *name;
    char *platform;
    char *platform_version;
    char *driver;
    char *version;
    const char *kind; /* "cpu", "gpu" or "accelerator" */
    bool has_fp64;
    bool has_atomics64;
    bool has_exact_fp32; /* can round float division and sqrt correctly */
    bool has_denormal_fp32;
    bool serves_one_thread;  /* at a time, as Oclgrind does in spite of OpenCL */
    bool shares_memory;      /* with the host */
    bool shares_whole_pages; /* and only those */
    cl_uint units;
    cl_ulong memory_bytes;
    cl_ulong max_buffer_bytes;
    cl_ulong local_bytes;
    cl_ulong cache_bytes;
    cl_ulong constant_bytes;
    size_t max_image_side; /* 0 if it has no images */
    size_t max_group;
    size_t alignment_bytes;
    size_t vector_bytes; /* of its native vectors of floats */
} Device;

/* Returns the Devices of all platforms, in the order that gives them their indices. */
GPtrArray *devices_list(void);

/*
 * Returns the index of the device that `wanted` means: an index, a kind, or part of the name of
 * one device or its platform, in any case. NULL or "" means a GPU if there is one, else PoCL's
 * first device, else any. Returns -1 on failure.
 */
int devices_choose(const GPtrArray *devices, const char *wanted, GError **error);

#define MAX_DEVICES 8

/*
 * Sets the indices of the devices that share a split loop, and returns how many there are, or 0 on
 * failure. `wanted` may join several with '+'. NULL or "" means the default, and then the rest of
 * its platform.
 */
size_t devices_choose_team(const GPtrArray *devices, const char *wanted, int team[MAX_DEVICES],
                           GError **error);

/* Fails, as unavailable, unless the device has all that a BeProgram's `needs` name. */
bool device_meets(const Device *device, unsigned needs, GError **error);
