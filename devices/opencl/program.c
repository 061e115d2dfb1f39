/* Builds each BeProgram once a process, and launches its kernels. */
#include "devices/opencl/program.h"

#include "devices/opencl/binaries.h"
#include "devices/process/driver.h"

typedef struct {
    GMutex lock; /* also guards a kernel's arguments, from being set until it is queued */
    cl_program program;
    GError *failure;
    GHashTable *kernels; /* cl_kernel by name */
} Built;

static Built *built_of(BeProgram *program, const Runtime *runtime)
{
    if (g_atomic_pointer_get(&program->built) == NULL) {
        Built *fresh = g_new0(Built, MAX_DEVICES);

        if (!g_atomic_pointer_compare_and_exchange(&program->built, NULL, fresh)) {
            g_free(fresh);
        }
    }
    return (Built *)g_atomic_pointer_get(&program->built) + runtime->index;
}

static cl_program build_from_binary(const Runtime *runtime, const char *path, const char *options)
{
    g_autoptr(GBytes) binary = binaries_load(path);
    size_t size = 0;

    if (binary == NULL) {
        return NULL;
    }
    const unsigned char *data = g_bytes_get_data(binary, &size);
    cl_program program = clCreateProgramWithBinary(runtime->context, 1, &runtime->device->id, &size,
                                                   &data, NULL, NULL);
    if (program != NULL && clBuildProgram(program, 0, NULL, options, NULL, NULL) != CL_SUCCESS) {
        clReleaseProgram(program);
        return NULL;
    }
    return program;
}

static void store_binary(cl_program program, const char *path)
{
    size_t size = 0;

    clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL);
    unsigned char *data = g_malloc(size);
    g_autoptr(GBytes) binary = g_bytes_new_take(data, size);
    if (size > 0 && clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof data, (void *)&data,
                                     NULL) == CL_SUCCESS) {
        binaries_store(path, binary);
    }
}

static char *build_log(cl_program program, cl_device_id device)
{
    size_t size = 0;

    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = g_malloc0(size + 1);
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return g_strstrip(log);
}

static cl_program build_from_source(const Runtime *runtime, const char *source, const char *options,
                                    GError **error)
{
    g_autoptr(GError) cause = NULL;
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithSource(runtime->context, 1, &source, NULL, &status);

    if (!opencl_check(status, "clCreateProgramWithSource", error)) {
        return NULL;
    }
    if (!opencl_check(clBuildProgram(program, 0, NULL, options, NULL, NULL), "clBuildProgram",
                      &cause)) {
        g_autofree char *log = build_log(program, runtime->device->id);

        device_fail(error, DEVICE_ERROR_FAILED, "%s\n%s", cause->message, log);
        clReleaseProgram(program);
        return NULL;
    }
    return program;
}

bool program_has_cpu_shape(const BeProgram *program, const Runtime *runtime)
{
    unsigned only = program->needs & (BE_ONLY_CPU_SHAPE | BE_ONLY_GPU_SHAPE);

    return only != 0 ? only == BE_ONLY_CPU_SHAPE : runtime->cpu_shape;
}

static cl_program build(const BeProgram *wanted, const Runtime *runtime, GError **error)
{
    const Device *device = runtime->device;
    GUARD_DRIVER;

    if (!device_meets(device, wanted->needs, error)) {
        return NULL;
    }
    g_autofree char *options =
        g_strdup_printf("-w -DBE_CPU_SHAPE=%d%s%s", program_has_cpu_shape(wanted, runtime),
                        wanted->needs & BE_MAY_CONTRACT ? " -DBE_CONTRACTS" : "",
                        device->has_exact_fp32 ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
    g_autofree char *path = binaries_path(device, wanted->source, options);
    cl_program program = path != NULL ? build_from_binary(runtime, path, options) : NULL;
    if (program == NULL) {
        program = build_from_source(runtime, wanted->source, options, error);
        if (program != NULL && path != NULL) {
            store_binary(program, path);
        }
    }
    return program;
}

bool program_build(BeProgram *program, const Runtime *runtime, GError **error)
{
    Built *built = built_of(program, runtime);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&built->lock);

    if (built->program == NULL && built->failure == NULL) {
        built->kernels = g_hash_table_new(g_str_hash, g_str_equal);
        built->program = build(program, runtime, &built->failure);
    }
    if (built->failure != NULL) {
        g_propagate_error(error, g_error_copy(built->failure));
    }
    return built->failure == NULL;
}

static cl_kernel find_kernel(Built *built, const char *name, GError **error)
{
    cl_kernel kernel = g_hash_table_lookup(built->kernels, name);
    cl_int status = CL_SUCCESS;

    if (kernel == NULL) {
        kernel = clCreateKernel(built->program, name, &status);
        if (!opencl_check(status, "clCreateKernel", error)) {
            return NULL;
        }
        g_hash_table_insert(built->kernels, g_strdup(name), kernel);
    }
    return kernel;
}

bool program_launch(BeProgram *program, const Runtime *runtime, const char *name,
                    const BeRange *range, size_t n_args, const KernelArg *args, GError **error)
{
    Built *built = built_of(program, runtime);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&built->lock);
    cl_kernel kernel = find_kernel(built, name, error);

    if (kernel == NULL) {
        return false;
    }
    for (cl_uint i = 0; i < n_args; i++) {
        if (!opencl_check(clSetKernelArg(kernel, i, args[i].size_bytes, args[i].value),
                          "clSetKernelArg", error)) {
            g_prefix_error(error, "argument %u: ", i + 1);
            return false;
        }
    }
    return opencl_check(clEnqueueNDRangeKernel(runtime->queue, kernel, range->rank, NULL,
                                               range->global, range->local, 0, NULL, NULL),
                        "clEnqueueNDRangeKernel", error);
}
