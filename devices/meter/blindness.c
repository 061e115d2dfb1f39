/* Looks through the libraries of this process for other ways to a device. */
#include "devices/meter/blindness.h"

#include <dlfcn.h>
#include <glib.h>
#include <link.h>
#include <string.h>

typedef struct {
    GPtrArray *paths;
    GPtrArray *entries; /* of run times, that the meter would not hear; or NULL */
    bool calls_run_time;
} Libraries;

static bool names_any(const char *text, size_t length, const char *const *names)
{
    for (; *names != NULL; names++) {
        if (memmem(text, length, *names, strlen(*names)) != NULL) {
            return true;
        }
    }
    return false;
}

/* GCC's run time for OpenMP and OpenACC is that of plain threads, so only the calls tell. */
static bool calls_any(const struct dl_phdr_info *library, const char *const *entries)
{
    const ElfW(Dyn) *entry = NULL;
    ElfW(Addr) names = 0;
    size_t length = 0;

    for (int i = 0; i < library->dlpi_phnum; i++) {
        entry = library->dlpi_phdr[i].p_type == PT_DYNAMIC
                    ? (const ElfW(Dyn) *)(library->dlpi_addr + library->dlpi_phdr[i].p_vaddr)
                    : entry;
    }
    for (; entry != NULL && entry->d_tag != DT_NULL; entry++) {
        names = entry->d_tag == DT_STRTAB ? entry->d_un.d_ptr : names;
        length = entry->d_tag == DT_STRSZ ? entry->d_un.d_val : length;
    }
    /* The dynamic linker has relocated the address, except where it cannot write. */
    names += names < library->dlpi_addr ? library->dlpi_addr : 0;
    return length > 0 && names_any((const char *)names, length, entries);
}

static int note_library(struct dl_phdr_info *library, size_t size G_GNUC_UNUSED, void *context)
{
    static const char *const definers[] = { "/libgomp", "/libomp", "/libiomp",
                                            "/libbreakeven-meter", NULL };
    Libraries *libraries = context;

    g_ptr_array_add(libraries->paths, (char *)library->dlpi_name);
    libraries->calls_run_time |=
        libraries->entries != NULL &&
        !names_any(library->dlpi_name, strlen(library->dlpi_name), definers) &&
        calls_any(library, (const char *const *)libraries->entries->pdata);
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

/* Each call fails, and starts nothing, unless the process has called cuInit(). */
static bool has_cuda_context(const char *path)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
    int (*get_current)(void **) = (int (*)(void **))dlsym(library, "cuCtxGetCurrent");
    int (*get_state)(int, unsigned *, int *) =
        (int (*)(int, unsigned *, int *))dlsym(library, "cuDevicePrimaryCtxGetState");
    void *context = NULL;
    unsigned flags = 0;
    int is_active = false;

    if (get_current == NULL || get_state == NULL) {
        return true;
    }
    for (int device = 0; !is_active && get_state(device, &flags, &is_active) == 0;) {
        device++;
    }
    return is_active || (get_current(&context) == 0 && context != NULL);
}

/* NVIDIA's OpenCL loads CUDA's driver too, and so does NVML, from which energy is read. */
static bool uses_cuda(const GPtrArray *paths)
{
    static const char *const loaders[] = { "/libnvidia-ml.", "/libnvidia-opencl.", NULL };
    const char *driver = NULL;
    bool is_explained = false;

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];

        driver = strstr(path, "/libcuda.") != NULL ? path : driver;
        is_explained |= names_any(path, strlen(path), loaders);
    }
    return driver != NULL && (!is_explained || has_cuda_context(driver));
}

static GPtrArray *list_unheard_entries(unsigned hears)
{
    GPtrArray *entries = g_ptr_array_new();
    Dl_info owner;

    if (dladdr(dlsym(RTLD_DEFAULT, "GOMP_target_ext"), &owner) == 0 ||
        strstr(owner.dli_fname, "libbreakeven-meter") == NULL) {
        g_ptr_array_add(entries, "GOMP_target");
    }
    if (!(hears & HEARS_OMPT)) {
        g_ptr_array_add(entries, "__tgt_target");
        g_ptr_array_add(entries, "omp_target_memcpy");
    }
    if (!(hears & HEARS_OPENACC)) {
        g_ptr_array_add(entries, "GOACC_");
    }
    g_ptr_array_add(entries, NULL);
    return entries;
}

Blindness blindness_find(const MeterReading *reading, bool has_launched)
{
    /* An OpenCL driver may load these too. */
    static const char *const interfaces[] = { "/libamdhip64.", "/libze_loader.", "/libvulkan.",
                                              "/libEGL.", NULL };
    g_autoptr(GPtrArray) paths = g_ptr_array_new();
    /* Beside our kernels, calls of a run time are what a translator keeps to fall back on. */
    g_autoptr(GPtrArray) entries = has_launched && !g_str_has_prefix(reading->device.target, "open")
                                       ? NULL
                                       : list_unheard_entries(reading->hears);
    Libraries libraries = { paths, entries, false };
    bool has_driver = false;
    int n_loaders = 0;

    dl_iterate_phdr(note_library, &libraries);
    bool has_other = libraries.calls_run_time || (!has_launched && uses_cuda(paths));

    for (guint i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];
        bool is_loader = strstr(path, "/libOpenCL.") != NULL;

        n_loaders += is_loader;
        has_driver = has_driver || (!is_loader && is_opencl(path));
        has_other = has_other ||
                    (!(reading->hears & HEARS_OMPT) && strstr(path, "/libomptarget.") != NULL) ||
                    (!has_launched && names_any(path, strlen(path), interfaces));
    }
    return has_driver && (!reading->is_active || n_loaders > 1) ? BLIND_TO_OPENCL
           : has_other                                          ? BLIND_TO_INTERFACE
                                                                : BLIND_NEVER;
}
