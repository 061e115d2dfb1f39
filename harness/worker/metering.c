/* Turns the meter's readings into a report's counters and phases. */
#include "harness/worker/metering.h"

#include <dlfcn.h>
#include <link.h>
#include <math.h>
#include <string.h>

static void read_nothing(MeterReading *reading)
{
    *reading = (MeterReading){ .is_active = false };
}

static void read_no_shares(MeterShares *shares)
{
    shares->n_loops = 0;
}

static void *look_up(const char *path, const char *name)
{
    void *layer = *path != '\0' ? dlopen(path, RTLD_NOW) : NULL;

    return layer != NULL ? dlsym(layer, name) : NULL;
}

MeterRead metering_open(const char *path)
{
    MeterRead read = (MeterRead)look_up(path, METER_READ);

    return read != NULL ? read : read_nothing;
}

MeterReadShares metering_open_shares(const char *path)
{
    MeterReadShares read = (MeterReadShares)look_up(path, METER_READ_SHARES);

    return read != NULL ? read : read_no_shares;
}

Round metering_round(const MeterReading *reading, int64_t elapsed_ns, int calls)
{
    static const Phase phases[N_METER_PHASES] = {
        [METER_SETUP] = PHASE_SETUP,
        [METER_UPLOAD] = PHASE_UPLOAD,
        [METER_KERNEL] = PHASE_KERNEL,
        [METER_DOWNLOAD] = PHASE_DOWNLOAD,
    };
    Round round = { .elapsed_ns = (double)elapsed_ns / calls };
    double rest_ns = round.elapsed_ns;

    for (int i = 0; i < N_METER_PHASES; i++) {
        round.phases_ns[phases[i]] = (double)reading->elapsed_ns[i] / calls;
        rest_ns -= round.phases_ns[phases[i]];
    }
    round.phases_ns[PHASE_HOST] = fmax(rest_ns, 0); /* commands may overlap */
    return round;
}

void metering_count(Report *report, const MeterReading *reading, int calls, bool is_warm)
{
    const int64_t counts[N_COUNTERS] = {
        [COUNTER_BUILDS] = reading->builds,
        [COUNTER_LAUNCHES] = reading->commands[METER_KERNEL],
        [COUNTER_UPLOADS] = reading->commands[METER_UPLOAD],
        [COUNTER_UPLOAD_BYTES] = reading->bytes[METER_UPLOAD],
        [COUNTER_DOWNLOADS] = reading->commands[METER_DOWNLOAD],
        [COUNTER_DOWNLOAD_BYTES] = reading->bytes[METER_DOWNLOAD],
    };

    report->has_launched |= counts[COUNTER_LAUNCHES] > 0;
    report->has_real_device |= reading->has_real_device;
    report->misses_bytes |= reading->misses_bytes;
    report->device_bytes = (double)reading->peak_bytes;
    report->renderer = *reading->renderer.name != '\0' ? reading->renderer : report->renderer;
    report->misses_times |= reading->misses_times;
    for (int i = 0; is_warm && i < N_COUNTERS; i++) {
        report->counters[i] = fmax(report->counters[i], ceil((double)counts[i] / calls));
    }
}

static int list_library(struct dl_phdr_info *library, size_t size G_GNUC_UNUSED, void *paths)
{
    g_ptr_array_add(paths, (char *)library->dlpi_name);
    return 0;
}

/* Every OpenCL driver has this function, and so has every loader. */
static bool is_opencl(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    void *function = library != NULL ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    Dl_info owner;

    return function != NULL && dladdr(function, &owner) != 0 && g_str_equal(owner.dli_fname, path);
}

static bool names_any(const char *text, size_t length, const char *const *names)
{
    for (; *names != NULL; names++) {
        if (memmem(text, length, *names, strlen(*names)) != NULL) {
            return true;
        }
    }
    return false;
}

/* GCC's run time for OpenMP and OpenACC is that of plain threads, so only the calls tell. Beside
 * OpenCL kernels, they are what a translator keeps to fall back on. */
static bool calls_offloading_run_time(const char *object)
{
    static const char *const entries[] = { "GOMP_target", "GOACC_", "__tgt_target", NULL };
    g_autoptr(GMappedFile) file = g_mapped_file_new(object, FALSE, NULL);

    return file != NULL &&
           names_any(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), entries);
}

Blindness metering_find_blind_spots(const char *object, bool is_active, bool has_launched)
{
    static const char *const run_times[] = { "/libomptarget.", "/libgomp-plugin-", NULL };
    /* An OpenCL driver may load these too. */
    static const char *const interfaces[] = { "/libcuda.",   "/libamdhip64.", "/libze_loader.",
                                              "/libvulkan.", "/libEGL.",      NULL };
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    bool has_other = !has_launched && calls_offloading_run_time(object);
    bool has_driver = false;
    int n_loaders = 0;

    dl_iterate_phdr(list_library, paths);
    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        bool is_loader = strstr(path, "/libOpenCL.") != NULL;

        n_loaders += is_loader;
        has_driver = has_driver || (!is_loader && is_opencl(path));
        has_other = has_other || names_any(path, strlen(path), run_times) ||
                    (!has_launched && names_any(path, strlen(path), interfaces));
    }
    return has_driver && (!is_active || n_loaders > 1) ? BLIND_TO_OPENCL
           : has_other                                 ? BLIND_TO_INTERFACE
                                                       : BLIND_NEVER;
}
