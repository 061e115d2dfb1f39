/* Measures an OpenCL device's memory bandwidth and peak, with the same loops as the host's. */
#include "devices/benchmark/launches.h"
#include "harness/probe/roof.h"

#include <math.h>

#define TRIAD_GROUP 256

static const char kernels[] =
    "kernel void fill(global Vector *a, int steps) { a[get_global_id(0)] = 1; }\n"
    "kernel void triad(global Vector *a, int steps) {\n"
    "    size_t i = get_global_id(0), n = get_global_size(0);\n"
    "    a[i] += a[i + n] * a[i + 2 * n];\n"
    "}\n"
    "kernel void peak(global Vector *out, int steps) {\n"
    "    Vector scale = (Real)0.5f + (Real)(steps < 0), sum = 0, chains[CHAINS];\n"
    "    #pragma unroll\n"
    "    for (int k = 0; k < CHAINS; k++) chains[k] = out[get_global_id(0)] + (Real)k;\n"
    "    for (int step = 0; step < steps; step++) {\n"
    "        #pragma unroll\n"
    "        for (int k = 0; k < CHAINS; k++) chains[k] = chains[k] * scale + scale;\n"
    "    }\n"
    "    #pragma unroll\n"
    "    for (int k = 0; k < CHAINS; k++) sum += chains[k];\n"
    "    out[get_global_id(0)] = sum;\n"
    "}\n";

static char *source_for(const char *real, size_t width)
{
    return g_strdup_printf(
        "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
        "#define Real %s\n#define Vector %s%zu\n#define CHAINS %d\n%s",
        real, real, width, ROOF_CHAINS, kernels);
}

static double peak(const Device *device, const char *real, size_t real_bytes)
{
    bool is_cpu = g_str_equal(device->kind, "cpu");
    size_t width = is_cpu ? MAX(device->vector_bytes / real_bytes, 2) : 2;
    size_t items = device->units * (size_t)(is_cpu ? 16 : 4096);
    g_autofree char *source = source_for(real, width);
    g_autofree void *zeros = g_malloc0(items * width * real_bytes);
    TimedLaunch launch = { &(BeProgram){ "the peak", source, 0, NULL },
                           "peak",
                           be_range(items, is_cpu ? 1 : MIN(TRIAD_GROUP, device->max_group)),
                           64,
                           zeros,
                           items * width * real_bytes };

    /* The values go up once, and each later launch finds its memory in the pool. */
    launch_best_ns(&launch, 1);
    launch.host = NULL;
    return 2e9 * ROOF_CHAINS * (double)width * launch_rate(launch, ROOF_TRIES, ROOF_LEAST_NS);
}

static double bandwidth(const Device *device)
{
    size_t width =
        g_str_equal(device->kind, "cpu") ? MAX(device->vector_bytes / sizeof(float), 2) : 4;
    size_t group = MIN(TRIAD_GROUP, device->max_group);
    size_t array_bytes = ROOF_ARRAY_BYTES;
    g_autofree char *source = source_for("float", width);

    while (3 * array_bytes > MIN(device->max_buffer_bytes, device->memory_bytes / 4 * 3)) {
        array_bytes /= 2;
    }
    size_t count = array_bytes / (width * sizeof(float));
    TimedLaunch launch = { &(BeProgram){ "the triad", source, 0, NULL },
                           "fill",
                           be_range(3 * count, group),
                           0,
                           NULL,
                           3 * array_bytes };

    launch_best_ns(&launch, 1);
    launch.kernel = "triad";
    launch.range = be_range(count, group);
    return 4e9 * (double)array_bytes / launch_best_ns(&launch, ROOF_TRIES + 1);
}

Roof roof_of_device(const Device *device)
{
    return (Roof){ bandwidth(device), peak(device, "float", sizeof(float)),
                   device->has_fp64 ? peak(device, "double", sizeof(double)) : NAN };
}
