/*
 * Meters OpenMP offloading through OMPT's device callbacks. The numbers and signatures are those of
 * OpenMP 5.1, whose header comes only with LLVM's run time.
 */
#include "devices/meter/layer.h"
#include "devices/meter/offloading.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>

enum { CALLBACK_DEVICE_INITIALIZE = 12, CALLBACK_DATA_OP = 34, CALLBACK_SUBMIT = 35 };
enum { DATA_ALLOC = 1, DATA_TO_DEVICE = 2, DATA_FROM_DEVICE = 3, DATA_DELETE = 4, DATA_ASYNC = 16 };
enum { SCOPE_BEGIN = 1, SCOPE_END = 2 };
enum { SET_ALWAYS = 5 };

typedef void (*Function)(void);
typedef Function (*LookUp)(const char *name);

typedef struct {
    int (*initialize)(LookUp look_up, int initial_device, void *data);
    void (*finalize)(void *data);
    void *data;
} Tool;

Tool *ompt_start_tool(unsigned version, const char *run_time);

// NOLINTBEGIN(*-reserved-identifier,cert-dcl*)
void __tgt_register_lib(void *images);
int __tgt_target_kernel(void *place, int64_t device_number, int32_t n_teams, int32_t n_threads,
                        void *kernel, void *arguments);

static MeterDevice device = { .target = "openmp" };

static void on_device(int number G_GNUC_UNUSED, const char *type, void *handle G_GNUC_UNUSED,
                      LookUp look_up G_GNUC_UNUSED, const char *documentation G_GNUC_UNUSED)
{
    ledger_hear(HEARS_OMPT);
    device.is_cpu = g_str_has_prefix(type, "generic");
    g_strlcpy(device.name, device.is_cpu ? "LLVM's host device" : type, sizeof device.name);
}

/* An operation's identifier is the tool's to use, and holds when it began. Returns -1 until its
 * end. A GPU only queues the operation in that time. */
static int64_t time_operation(int endpoint, uint64_t *identifier)
{
    if (endpoint & SCOPE_BEGIN) {
        *identifier = (uint64_t)clock_ns();
    }
    if (!device.is_cpu) {
        ledger_miss_times();
    }
    return endpoint & SCOPE_END ? clock_ns() - (int64_t)*identifier : -1;
}

static void on_data(int endpoint, void *task G_GNUC_UNUSED, void *target G_GNUC_UNUSED,
                    uint64_t *identifier, int operation, void *source,
                    int source_device G_GNUC_UNUSED, void *destination,
                    int destination_device G_GNUC_UNUSED, size_t size_bytes,
                    const void *code G_GNUC_UNUSED)
{
    int64_t elapsed_ns = time_operation(endpoint, identifier);
    int kind = operation & ~DATA_ASYNC;
    bool moves = kind == DATA_TO_DEVICE || kind == DATA_FROM_DEVICE;

    if (elapsed_ns < 0) {
        return;
    }
    if (kind == DATA_ALLOC) {
        offloading_allocate(destination, size_bytes);
    } else if (kind == DATA_DELETE) {
        offloading_free(source);
    }
    offloading_add(!moves                   ? METER_SETUP
                   : kind == DATA_TO_DEVICE ? METER_UPLOAD
                                            : METER_DOWNLOAD,
                   moves ? size_bytes : 0, elapsed_ns, NULL);
}

static void on_submit(int endpoint, void *target G_GNUC_UNUSED, uint64_t *identifier,
                      unsigned n_teams G_GNUC_UNUSED)
{
    int64_t elapsed_ns = time_operation(endpoint, identifier);

    if (elapsed_ns >= 0) {
        offloading_add(METER_KERNEL, 0, elapsed_ns, &device);
    }
}

static int initialize(LookUp look_up, int initial_device G_GNUC_UNUSED, void *data G_GNUC_UNUSED)
{
    int (*set)(int, Function) = (int (*)(int, Function))look_up("ompt_set_callback");

    return set(CALLBACK_DEVICE_INITIALIZE, (Function)on_device) == SET_ALWAYS &&
           set(CALLBACK_DATA_OP, (Function)on_data) == SET_ALWAYS &&
           set(CALLBACK_SUBMIT, (Function)on_submit) == SET_ALWAYS;
}

static void finalize(void *data G_GNUC_UNUSED)
{
}

static int is_offload_library(struct dl_phdr_info *library, size_t size G_GNUC_UNUSED,
                              void *unused G_GNUC_UNUSED)
{
    return strstr(library->dlpi_name, "/libomptarget") != NULL;
}

/* A tool slows the host's threads a little, so there is none where nothing can be offloaded. */
Tool *ompt_start_tool(unsigned version G_GNUC_UNUSED, const char *run_time G_GNUC_UNUSED)
{
    static Tool tool = { initialize, finalize, NULL };

    return dl_iterate_phdr(is_offload_library, NULL) != 0 ? &tool : NULL;
}

/*
 * Here libomptarget connects to OMPT, by dlopen("libomp.so"), and goes without it if that fails.
 * Debian's library has another name, and is not on the search path; so it is lent that name.
 */
void __tgt_register_lib(void *images)
{
    struct link_map unknown = { 0 };
    struct link_map *library = &unknown;
    Dl_info owner;

    __typeof__(__tgt_register_lib) *register_images = RUN_TIME(__tgt_register_lib);

    dladdr1(offloading_find("ompt_libomp_connect"), &owner, (void **)&library, RTLD_DL_LINKMAP);
    char *name = library->l_name;

    library->l_name = "libomp.so";
    register_images(images);
    library->l_name = name;
}

/* No callback tells of a region that falls back. Clang's code runs it on the host if this fails. */
int __tgt_target_kernel(void *place, int64_t device_number, int32_t n_teams, int32_t n_threads,
                        void *kernel, void *arguments)
{
    int failure =
        RUN_TIME(__tgt_target_kernel)(place, device_number, n_teams, n_threads, kernel, arguments);

    if (failure != 0) {
        ledger_hear(RUN_TIME(omp_get_num_devices)() == 0 ? HEARS_OMPT : 0); /* all that there is */
        ledger_add_fallback();
    }
    return failure;
}

// NOLINTEND(*-reserved-identifier,cert-dcl*)
