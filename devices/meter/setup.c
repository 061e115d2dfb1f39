/* Wraps the calls that make and release OpenCL objects. Their time is the `setup` phase. */
#include "devices/base/protocol.h"
#include "devices/meter/layer.h"

#define MAX_QUEUE_PROPERTIES 32

/* Evaluates `call`, and books its time. */
#define TIMED(call)                                                                                \
    __extension__({                                                                                \
        int64_t start_ns = clock_ns();                                                             \
        __auto_type result = (call);                                                               \
        ledger_add_time(METER_SETUP, start_ns);                                                    \
        result;                                                                                    \
    })

typedef void (*BuildCallback)(cl_program, void *);

static cl_context create_context(const cl_context_properties *properties, cl_uint n_devices,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status)
{
    return TIMED(next->clCreateContext(properties, n_devices, devices, notify, data, status));
}

static void note_device(cl_device_id device)
{
    char name[1024] = "";

    next->clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
    if (!g_str_has_prefix(name, SANITIZER_DEVICE)) {
        ledger_note_real_device();
    }
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    note_device(device);
    return TIMED(next->clCreateCommandQueue(context, device, properties | CL_QUEUE_PROFILING_ENABLE,
                                            status));
}

static cl_command_queue create_queue_with(cl_context context, cl_device_id device,
                                          const cl_queue_properties *given, cl_int *status)
{
    cl_queue_properties profiled[MAX_QUEUE_PROPERTIES] = { CL_QUEUE_PROPERTIES,
                                                           CL_QUEUE_PROFILING_ENABLE };
    size_t count = 2;

    note_device(device);
    for (; given != NULL && given[0] != 0 && count + 2 < MAX_QUEUE_PROPERTIES; given += 2) {
        if (given[0] == CL_QUEUE_PROPERTIES) {
            profiled[1] |= given[1];
        } else {
            profiled[count++] = given[0];
            profiled[count++] = given[1];
        }
    }
    return TIMED(next->clCreateCommandQueueWithProperties(context, device, profiled, status));
}

static cl_program create_from_source(cl_context context, cl_uint count, const char **texts,
                                     const size_t *lengths, cl_int *status)
{
    return TIMED(next->clCreateProgramWithSource(context, count, texts, lengths, status));
}

static cl_program create_from_binary(cl_context context, cl_uint n_devices,
                                     const cl_device_id *devices, const size_t *lengths,
                                     const unsigned char **binaries, cl_int *statuses,
                                     cl_int *status)
{
    return TIMED(next->clCreateProgramWithBinary(context, n_devices, devices, lengths, binaries,
                                                 statuses, status));
}

static cl_int build_program(cl_program program, cl_uint n_devices, const cl_device_id *devices,
                            const char *options, BuildCallback notify, void *data)
{
    ledger_add_build();
    return TIMED(next->clBuildProgram(program, n_devices, devices, options, notify, data));
}

static cl_int compile_program(cl_program program, cl_uint n_devices, const cl_device_id *devices,
                              const char *options, cl_uint n_headers, const cl_program *headers,
                              const char **names, BuildCallback notify, void *data)
{
    return TIMED(next->clCompileProgram(program, n_devices, devices, options, n_headers, headers,
                                        names, notify, data));
}

static cl_program link_program(cl_context context, cl_uint n_devices, const cl_device_id *devices,
                               const char *options, cl_uint n_inputs, const cl_program *inputs,
                               BuildCallback notify, void *data, cl_int *status)
{
    ledger_add_build();
    return TIMED(next->clLinkProgram(context, n_devices, devices, options, n_inputs, inputs, notify,
                                     data, status));
}

/* Asking for a program's binary can make a driver finish compiling it. */
static cl_int get_program_info(cl_program program, cl_program_info what, size_t capacity,
                               void *value, size_t *size)
{
    return TIMED(next->clGetProgramInfo(program, what, capacity, value, size));
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    return TIMED(next->clCreateKernel(program, name, status));
}

/* Admits a new memory object, and books one that takes its contents from the host as an upload. */
static cl_mem book_creation(cl_mem made, cl_mem_flags flags, int64_t start_ns, cl_int *status)
{
    cl_mem memory = capacity_admit(made, status);
    size_t size_bytes = 0;
    bool uploads = memory != NULL && (flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR)) &&
                   !memory_is_in_place(memory);

    ledger_add_time(uploads ? METER_UPLOAD : METER_SETUP, start_ns);
    if (uploads) {
        next->clGetMemObjectInfo(memory, CL_MEM_SIZE, sizeof size_bytes, &size_bytes, NULL);
    }
    if (uploads && !staging_defer(memory, METER_UPLOAD, size_bytes)) {
        ledger_add_command(METER_UPLOAD, size_bytes);
        link_end(NULL, METER_UPLOAD, size_bytes, start_ns);
    }
    return memory;
}

/* Evaluates `call` in a function that has `flags` and `status`, and books what it makes. */
#define CREATED(call)                                                                              \
    __extension__({                                                                                \
        int64_t start_ns = clock_ns();                                                             \
        book_creation((call), flags, start_ns, status);                                            \
    })

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size_bytes, void *host,
                            cl_int *status)
{
    return CREATED(next->clCreateBuffer(context, flags, size_bytes, host, status));
}

static cl_mem create_buffer_with(cl_context context, const cl_mem_properties *properties,
                                 cl_mem_flags flags, size_t size_bytes, void *host, cl_int *status)
{
    return CREATED(
        next->clCreateBufferWithProperties(context, properties, flags, size_bytes, host, status));
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *status)
{
    return CREATED(next->clCreateImage(context, flags, format, shape, host, status));
}

static cl_mem create_image_with(cl_context context, const cl_mem_properties *properties,
                                cl_mem_flags flags, const cl_image_format *format,
                                const cl_image_desc *shape, void *host, cl_int *status)
{
    return CREATED(
        next->clCreateImageWithProperties(context, properties, flags, format, shape, host, status));
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t pitch, void *host, cl_int *status)
{
    return CREATED(
        next->clCreateImage2D(context, flags, format, width, height, pitch, host, status));
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t depth, size_t row, size_t slice,
                              void *host, cl_int *status)
{
    return CREATED(next->clCreateImage3D(context, flags, format, width, height, depth, row, slice,
                                         host, status));
}

static void *allocate_shared(cl_context context, cl_svm_mem_flags flags, size_t size_bytes,
                             unsigned alignment)
{
    ledger_miss_bytes();
    return TIMED(next->clSVMAlloc(context, flags, size_bytes, alignment));
}

static cl_int release_memory(cl_mem memory)
{
    capacity_release(memory);
    return TIMED(next->clReleaseMemObject(memory));
}

static cl_int release_program(cl_program program)
{
    return TIMED(next->clReleaseProgram(program));
}

/* Events that the meter still held would put off the teardown until the clock had stopped. */
static cl_int release_queue(cl_command_queue queue)
{
    ledger_collect();
    return TIMED(next->clReleaseCommandQueue(queue));
}

static cl_int release_context(cl_context context)
{
    ledger_collect();
    return TIMED(next->clReleaseContext(context));
}

void setup_install(cl_icd_dispatch *dispatch)
{
    dispatch->clCreateContext = create_context;
    dispatch->clCreateCommandQueue = create_queue;
    dispatch->clCreateCommandQueueWithProperties = create_queue_with;
    dispatch->clCreateProgramWithSource = create_from_source;
    dispatch->clCreateProgramWithBinary = create_from_binary;
    dispatch->clBuildProgram = build_program;
    dispatch->clCompileProgram = compile_program;
    dispatch->clLinkProgram = link_program;
    dispatch->clGetProgramInfo = get_program_info;
    dispatch->clCreateKernel = create_kernel;
    dispatch->clCreateBuffer = create_buffer;
    dispatch->clCreateBufferWithProperties = create_buffer_with;
    dispatch->clCreateImage = create_image;
    dispatch->clCreateImageWithProperties = create_image_with;
    dispatch->clCreateImage3D = create_image_3d;
    dispatch->clCreateImage2D = create_image_2d;
    dispatch->clSVMAlloc = allocate_shared;
    dispatch->clReleaseMemObject = release_memory;
    dispatch->clReleaseProgram = release_program;
    dispatch->clReleaseCommandQueue = release_queue;
    dispatch->clReleaseContext = release_context;
}
