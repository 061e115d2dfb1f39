/* Measures an OpenCL device's memory bandwidth and peak, with the same loops as the host's. */
#include "devices/base/clock.h"
#include "harness/probe/roof.h"

#include <math.h>

#define MAX_STEPS (1 << 28)

static const char source[] =
    "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n"
    "kernel void triad(global Vector *a, global const Vector *b, global const Vector *c) {\n"
    "    size_t i = get_global_id(0);\n"
    "    a[i] += b[i] * c[i];\n"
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

typedef struct {
    const Device *device;
    cl_context context;
    cl_command_queue queue;
    cl_mem arrays[3];
    size_t array_bytes;
    bool is_cpu;
} Bench;

/* Returns NULL if the device cannot build it. */
static cl_kernel build(const Bench *bench, const char *name, const char *real, size_t width)
{
    g_autofree char *options =
        g_strdup_printf("-DReal=%s -DVector=%s%zu -DCHAINS=%d", real, real, width, ROOF_CHAINS);
    cl_program program =
        clCreateProgramWithSource(bench->context, 1, (const char *[]){ source }, NULL, NULL);

    if (program == NULL) {
        return NULL;
    }
    cl_kernel kernel = clBuildProgram(program, 0, NULL, options, NULL, NULL) == CL_SUCCESS
                           ? clCreateKernel(program, name, NULL)
                           : NULL;
    clReleaseProgram(program);
    return kernel;
}

/* Returns the shortest time of a launch, or NAN. */
static double time_ns(const Bench *bench, cl_kernel kernel, size_t items, const size_t *group,
                      int tries)
{
    double best_ns = NAN;

    for (int i = 0; i < tries; i++) {
        int64_t start_ns = clock_ns();

        if (clEnqueueNDRangeKernel(bench->queue, kernel, 1, NULL, &items, group, 0, NULL, NULL) !=
                CL_SUCCESS ||
            clFinish(bench->queue) != CL_SUCCESS) {
            return NAN;
        }
        best_ns = fmin(best_ns, clock_since_ns(start_ns));
    }
    return best_ns;
}

static double peak(const Bench *bench, const char *real, size_t real_bytes)
{
    size_t width = bench->is_cpu ? MAX(bench->device->vector_bytes / real_bytes, 2) : 2;
    size_t items = bench->device->units * (size_t)(bench->is_cpu ? 16 : 4096);
    const size_t *group = bench->is_cpu ? &(size_t){ 1 } : NULL;
    cl_kernel kernel = build(bench, "peak", real, width);
    double elapsed_ns = 0;
    cl_int steps = 32;

    if (kernel == NULL) {
        return NAN;
    }
    items = MIN(items, bench->array_bytes / (width * real_bytes));
    clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&bench->arrays[0]);
    while (elapsed_ns < ROOF_LEAST_NS && steps < MAX_STEPS) {
        steps *= 2;
        clSetKernelArg(kernel, 1, sizeof steps, &steps);
        elapsed_ns = time_ns(bench, kernel, items, group, 2); /* the first may compile */
    }
    elapsed_ns = time_ns(bench, kernel, items, group, ROOF_TRIES);
    clReleaseKernel(kernel);
    return 2.0 * ROOF_CHAINS * (double)(width * items) * steps / elapsed_ns * 1e9;
}

static double bandwidth(const Bench *bench)
{
    size_t width = bench->is_cpu ? MAX(bench->device->vector_bytes / sizeof(float), 2) : 4;
    cl_kernel kernel = build(bench, "triad", "float", width);

    if (kernel == NULL) {
        return NAN;
    }
    for (cl_uint i = 0; i < G_N_ELEMENTS(bench->arrays); i++) {
        clSetKernelArg(kernel, i, sizeof(cl_mem), (const void *)&bench->arrays[i]);
    }
    double elapsed_ns =
        time_ns(bench, kernel, bench->array_bytes / (width * sizeof(float)), NULL, ROOF_TRIES + 1);
    clReleaseKernel(kernel);
    return 4.0 * (double)bench->array_bytes / elapsed_ns * 1e9;
}

static bool bench_open(Bench *bench)
{
    bench->array_bytes = ROOF_ARRAY_BYTES;
    while (bench->array_bytes >
           MIN(bench->device->max_buffer_bytes, bench->device->memory_bytes / 4)) {
        bench->array_bytes /= 2;
    }
    bench->context = clCreateContext(NULL, 1, &bench->device->id, NULL, NULL, NULL);
    bench->queue = bench->context != NULL
                       ? clCreateCommandQueue(bench->context, bench->device->id, 0, NULL)
                       : NULL;
    for (size_t i = 0; bench->queue != NULL && i < G_N_ELEMENTS(bench->arrays); i++) {
        bench->arrays[i] =
            clCreateBuffer(bench->context, CL_MEM_READ_WRITE, bench->array_bytes, NULL, NULL);
        if (bench->arrays[i] == NULL ||
            clEnqueueFillBuffer(bench->queue, bench->arrays[i], &(float){ 1 }, sizeof(float), 0,
                                bench->array_bytes, 0, NULL, NULL) != CL_SUCCESS) {
            return false;
        }
    }
    return bench->queue != NULL;
}

/* The probe ends right after this, and that releases the context and the arrays. */
Roof roof_of_device(const Device *device)
{
    Bench bench = { .device = device, .is_cpu = g_str_equal(device->kind, "cpu") };
    Roof roof = { NAN, NAN, NAN };

    if (bench_open(&bench)) {
        roof.bytes_per_s = bandwidth(&bench);
        roof.float_flops_per_s = peak(&bench, "float", sizeof(float));
        roof.double_flops_per_s = device->has_fp64 ? peak(&bench, "double", sizeof(double)) : NAN;
    }
    return roof;
}
