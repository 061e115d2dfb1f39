/* Lists the OpenCL devices of this machine, and chooses one. */
#include "devices/opencl/device.h"

#include "devices/include/breakeven.h"

#include <string.h>

#define MAX_LISTED 64

#define QUERY(device, what, member)                                                                \
    clGetDeviceInfo((device)->id, what, sizeof(member), &(member), NULL)

static char *device_text(cl_device_id id, cl_device_info what)
{
    size_t size = 0;

    clGetDeviceInfo(id, what, 0, NULL, &size);
    char *text = g_malloc0(size + 1);
    clGetDeviceInfo(id, what, size, text, NULL);
    return g_strstrip(text);
}

static char *platform_text(cl_platform_id id, cl_platform_info what)
{
    size_t size = 0;

    clGetPlatformInfo(id, what, 0, NULL, &size);
    char *text = g_malloc0(size + 1);
    clGetPlatformInfo(id, what, size, text, NULL);
    return g_strstrip(text);
}

/* A query that a driver refuses leaves its zero, which reads as "cannot". */
static void read_capabilities(Device *device)
{
    g_autofree char *extensions = device_text(device->id, CL_DEVICE_EXTENSIONS);
    cl_device_type type = 0;
    cl_device_fp_config fp32 = 0;
    cl_uint vector_floats = 1;
    cl_bool unified = CL_FALSE;
    cl_uint alignment_bits = 0;
    cl_bool has_images = CL_FALSE;
    size_t image_sides[2] = { 0, 0 };

    QUERY(device, CL_DEVICE_TYPE, type);
    QUERY(device, CL_DEVICE_SINGLE_FP_CONFIG, fp32);
    QUERY(device, CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    QUERY(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN, alignment_bits);
    QUERY(device, CL_DEVICE_MAX_COMPUTE_UNITS, device->units);
    QUERY(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, vector_floats);
    QUERY(device, CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_bytes);
    QUERY(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_buffer_bytes);
    QUERY(device, CL_DEVICE_LOCAL_MEM_SIZE, device->local_bytes);
    QUERY(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, device->cache_bytes);
    QUERY(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, device->constant_bytes);
    QUERY(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, device->max_group);
    QUERY(device, CL_DEVICE_IMAGE_SUPPORT, has_images);
    QUERY(device, CL_DEVICE_IMAGE2D_MAX_WIDTH, image_sides[0]);
    QUERY(device, CL_DEVICE_IMAGE2D_MAX_HEIGHT, image_sides[1]);
    device->max_image_side = has_images == CL_TRUE ? MIN(image_sides[0], image_sides[1]) : 0;
    device->kind = type & CL_DEVICE_TYPE_CPU   ? "cpu"
                   : type & CL_DEVICE_TYPE_GPU ? "gpu"
                                               : "accelerator";
    device->has_fp64 =
        strstr(extensions, "cl_khr_fp64") != NULL || strstr(extensions, "cl_amd_fp64") != NULL;
    device->has_atomics64 = strstr(extensions, "cl_khr_int64_base_atomics") != NULL;
    device->has_exact_fp32 = (fp32 & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
    device->has_denormal_fp32 = (fp32 & CL_FP_DENORM) != 0;
    device->serves_one_thread = g_str_equal(device->platform, "Oclgrind");
    device->shares_memory = unified == CL_TRUE;
    device->shares_whole_pages =
        device->shares_memory && g_str_has_prefix(device->platform, "Intel");
    device->vector_bytes = vector_floats * sizeof(cl_float);
    device->alignment_bytes = MAX(alignment_bits / 8, 1);
}

static Device *device_new(cl_platform_id platform, cl_device_id id)
{
    Device *device = g_new0(Device, 1);

    device->id = id;
    device->platform_id = platform;
    device->name = device_text(id, CL_DEVICE_NAME);
    device->driver = device_text(id, CL_DRIVER_VERSION);
    device->version = device_text(id, CL_DEVICE_VERSION);
    device->platform = platform_text(platform, CL_PLATFORM_NAME);
    device->platform_version = platform_text(platform, CL_PLATFORM_VERSION);
    read_capabilities(device);
    return device;
}

static void device_free(void *data)
{
    Device *device = data;

    g_free(device->name);
    g_free(device->driver);
    g_free(device->version);
    g_free(device->platform);
    g_free(device->platform_version);
    g_free(device);
}

GPtrArray *devices_list(void)
{
    GPtrArray *devices = g_ptr_array_new_with_free_func(device_free);
    cl_platform_id platforms[MAX_LISTED];
    cl_uint n_platforms = 0;

    if (clGetPlatformIDs(MAX_LISTED, platforms, &n_platforms) != CL_SUCCESS) {
        return devices;
    }
    for (cl_uint p = 0; p < MIN(n_platforms, MAX_LISTED); p++) {
        cl_device_id ids[MAX_LISTED];
        cl_uint n_ids = 0;

        if (clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_LISTED, ids, &n_ids) !=
            CL_SUCCESS) {
            continue;
        }
        for (cl_uint i = 0; i < MIN(n_ids, MAX_LISTED); i++) {
            g_ptr_array_add(devices, device_new(platforms[p], ids[i]));
        }
    }
    return devices;
}

static bool contains(const char *text, const char *part)
{
    g_autofree char *lower_text = g_ascii_strdown(text, -1);
    g_autofree char *lower_part = g_ascii_strdown(part, -1);

    return strstr(lower_text, lower_part) != NULL;
}

/* Returns the first device that `wanted` describes, preferring kinds and whole names, or -1. */
static int find(const GPtrArray *devices, const char *wanted)
{
    int partial = -1;

    for (int i = 0; i < (int)devices->len; i++) {
        const Device *device = devices->pdata[i];

        if (g_ascii_strcasecmp(device->kind, wanted) == 0 ||
            g_ascii_strcasecmp(device->name, wanted) == 0) {
            return i;
        }
        if (partial < 0 && (contains(device->name, wanted) || contains(device->platform, wanted) ||
                            contains(device->version, wanted))) {
            partial = i;
        }
    }
    return partial;
}

static void explain_absence(GError **error)
{
    cl_platform_id platform = NULL;
    cl_uint n_platforms = 0;

    if (clGetPlatformIDs(1, &platform, &n_platforms) != CL_SUCCESS || n_platforms == 0) {
        device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                    "there is no OpenCL device; the package pocl-opencl-icd provides one");
        return;
    }
    g_autofree char *name = platform_text(platform, CL_PLATFORM_NAME);

    device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                "there is no OpenCL device: '%s' is installed, but offers none%s", name,
                g_str_equal(name, "Portable Computing Language")
                    ? "; it needs a cache folder that it can write, which POCL_CACHE_DIR or "
                      "XDG_CACHE_HOME names"
                    : "");
}

int devices_choose(const GPtrArray *devices, const char *wanted, GError **error)
{
    guint64 number = 0;

    if (devices->len == 0) {
        explain_absence(error);
        return -1;
    }
    if (wanted == NULL || *wanted == '\0') {
        int gpu = find(devices, "gpu");

        return gpu >= 0 ? gpu : MAX(find(devices, "pocl"), 0);
    }
    /* "3" is an index, but "4090" is part of a name. */
    bool is_index = g_ascii_string_to_unsigned(wanted, 10, 0, MAX_LISTED, &number, NULL);
    int index = !is_index ? find(devices, wanted) : number < devices->len ? (int)number : -1;
    if (index < 0) {
        g_autoptr(GString) list = g_string_new(NULL);

        for (guint i = 0; i < devices->len; i++) {
            g_string_append_printf(list, "%s%u (%s)", i > 0 ? ", " : "", i,
                                   ((const Device *)devices->pdata[i])->name);
        }
        device_fail(error, DEVICE_ERROR_UNAVAILABLE, "no device matches '%s'; the choices are %s",
                    wanted, list->str);
    }
    return index;
}

static size_t add_once(int team[MAX_DEVICES], size_t count, int index)
{
    for (size_t i = 0; i < count; i++) {
        if (team[i] == index) {
            return count;
        }
    }
    if (count < MAX_DEVICES) {
        team[count++] = index;
    }
    return count;
}

size_t devices_choose_team(const GPtrArray *devices, const char *wanted, int team[MAX_DEVICES],
                           GError **error)
{
    bool is_default = wanted == NULL || *wanted == '\0';
    /* A name may have a '+' of its own. */
    bool is_one = is_default || devices_choose(devices, wanted, NULL) >= 0;
    g_auto(GStrv) words = is_one ? g_strdupv((char *[]){ (char *)(is_default ? "" : wanted), NULL })
                                 : g_strsplit(wanted, "+", -1);
    size_t count = 0;

    for (char **word = words; *word != NULL; word++) {
        int index = devices_choose(
            devices, is_default || *g_strstrip(*word) != '\0' ? *word : wanted, error);

        if (index < 0) {
            return 0;
        }
        count = add_once(team, count, index);
    }
    for (guint i = 0; is_default && i < devices->len; i++) {
        if (((const Device *)devices->pdata[i])->platform_id ==
            ((const Device *)devices->pdata[team[0]])->platform_id) {
            count = add_once(team, count, (int)i);
        }
    }
    return count;
}

bool device_meets(const Device *device, unsigned needs, GError **error)
{
    /* That simulator does the host's own arithmetic, though it does not say so. */
    bool divides_exactly = device->has_exact_fp32 || g_str_equal(device->platform, "Oclgrind");
    const char *lack = (needs & BE_NEEDS_FP64) && !device->has_fp64             ? "fp64"
                       : (needs & BE_NEEDS_ATOMICS64) && !device->has_atomics64 ? "64-bit atomics"
                       : (needs & BE_NEEDS_DENORMALS32) && !device->has_denormal_fp32
                           ? "denormal floats"
                       : (needs & BE_NEEDS_EXACT_DIVISION32) && !divides_exactly
                           ? "correctly rounded division and square root of floats"
                           : NULL;

    return lack == NULL || device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                                       "'%s' has no %s; choose another device", device->name, lack);
}
