/* Measures the device on loops like those that people write. */
#include "devices/base/clock.h"
#include "devices/benchmark/launches.h"
#include "devices/calibrate/calibrate.h"
#include "devices/model/predict.h"
#include "devices/opencl/runtime.h"

#include <math.h>
#include <stdio.h>

#define GROUP 64
#define ITEMS_A_UNIT 2048
#define CACHED_BYTES (1024 * sizeof(double))
#define MEMORY_BYTES ((size_t)256 << 20)
#define TRANSFER_BYTES ((size_t)16 << 20)

/* A unit of a GPU runs at least this many work-items at once. */
#define LANES_A_UNIT 32

static BeProgram program = {
    "calibration",
    "#define MULTIPLY_ADD(name, Real) kernel void name(global Real *a, int steps) { \\\n"
    "    int i = get_global_id(0); Real sum = 0; \\\n"
    "    for (int k = 0; k < steps; k++) sum = sum * (Real)0.5f + a[(i + k) & 1023]; \\\n"
    "    if (sum < 0) a[0] = sum; }\n"
    "MULTIPLY_ADD(in_float, float)\n"
    "#ifdef cl_khr_fp64\n"
    "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
    "MULTIPLY_ADD(in_double, double)\n"
    "#endif\n"
    "kernel void slow(global float *a, int steps) {\n"
    "    float value = a[get_global_id(0) & 1023];\n"
    "    for (int k = 0; k < steps; k++) value = 0.5f / exp(value);\n"
    "    if (value < 0) a[0] = value;\n"
    "}\n"
    "kernel void stream(global uint *a, int steps) { a[get_global_id(0)] += steps; }\n",
    0,
    NULL,
};

static TimedLaunch launch_of(const char *kernel, size_t items, int steps, void *host,
                             size_t size_bytes)
{
    return (TimedLaunch){ &program, kernel, be_range(items, GROUP), steps, host, size_bytes };
}

static double steps_per_ns(const Device *device, const char *kernel, void *zeros)
{
    return launch_rate(
        launch_of(kernel, (size_t)MAX(device->units, 1) * ITEMS_A_UNIT, 16, zeros, CACHED_BYTES),
        TRIES, LEAST_NS);
}

static void time_arithmetic(Calibration *calibration, const Device *device, void *zeros)
{
    double in_float = steps_per_ns(device, "in_float", zeros);
    double in_double = device->has_fp64 ? steps_per_ns(device, "in_double", zeros) : in_float;

    /* A step has two operations, the loop's own and a load. */
    calibration->device.operations_per_ns =
        (3 + (double)sizeof(float) / BYTES_AN_OPERATION) * in_float;
    calibration->device.slow_operations_per_ns = 2 * steps_per_ns(device, "slow", zeros);
    calibration->device.width = (double)MAX(device->units, 1) * LANES_A_UNIT;
    calibration->fp64_cost = in_float / in_double;
}

static void time_memory(Calibration *calibration, const Device *device, void *zeros)
{
    size_t few_bytes = GROUP * sizeof(cl_uint);
    size_t many_bytes = MIN(MEMORY_BYTES, device->max_buffer_bytes / 2 / few_bytes * few_bytes);
    TimedLaunch launch = launch_of("stream", GROUP, 0, NULL, few_bytes);
    TimedLaunch stream = launch_of("stream", many_bytes / sizeof(cl_uint), 0, NULL, many_bytes);
    TimedLaunch small = launch_of("stream", GROUP, 0, zeros, few_bytes);
    TimedLaunch large = launch_of("stream", GROUP, 0, zeros, MIN(TRANSFER_BYTES, many_bytes));

    calibration->device.start_ns = launch_best_ns(&launch, 5 * TRIES);
    calibration->device.bytes_per_ns = (double)many_bytes / launch_best_ns(&stream, TRIES);
    calibration->transfer_start_ns =
        fdim(launch_best_ns(&small, 5 * TRIES), calibration->device.start_ns);
    calibration->transfer_bytes_per_ns =
        2 * (double)large.size_bytes / launch_best_ns(&large, TRIES);
}

static void describe(Calibration *calibration, const Runtime *runtime)
{
    const Device *device = runtime->device;

    g_strlcpy(calibration->kind, device->kind, sizeof calibration->kind);
    calibration->has_fp64 = device->has_fp64;
    calibration->has_atomics64 = device->has_atomics64;
    calibration->shares_memory = runtime->shares_memory;
    calibration->memory_bytes = (double)device->memory_bytes;
    calibration->device.cache_bytes = (double)device->cache_bytes;
    calibration->max_buffer_bytes = (double)device->max_buffer_bytes;
}

bool calibrate_device(Calibration *calibration, bool times_any)
{
    int64_t start_ns = clock_ns();
    g_autoptr(GError) error = NULL;
    const Runtime *runtime = runtime_get(&error);

    if (runtime == NULL) {
        fprintf(stderr, "breakeven-calibrate: %s\n", error->message);
        return g_error_matches(error, DEVICE_ERROR, DEVICE_ERROR_UNAVAILABLE);
    }
    describe(calibration, runtime);
    if (g_str_equal(runtime->device->kind, "cpu") && !times_any) {
        return true;
    }
    TimedLaunch first = launch_of("stream", GROUP, 0, NULL, CACHED_BYTES);

    if (isnan(launch_best_ns(&first, 1))) {
        return false;
    }
    calibration->setup_ns = clock_since_ns(start_ns);

    g_autofree void *zeros = g_malloc0(TRANSFER_BYTES);
    time_arithmetic(calibration, runtime->device, zeros);
    time_memory(calibration, runtime->device, zeros);

    /* A failure has left a NAN, which does not read back. */
    g_autofree char *text = calibration_to_text(calibration);
    return calibration_from_text(calibration, text, true, NULL);
}
