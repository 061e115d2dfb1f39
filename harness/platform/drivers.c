/* Finds the vendors' drivers, and writes the files that register them into the cache. */
#include "harness/platform/drivers.h"

#include "harness/base/libraries.h"
#include "harness/base/paths.h"
#include "results/base/groups.h"
#include "results/record/record.h"
#include "signature/base/text.h"

#include <string.h>

#define ENV_VENDORS "OCL_ICD_VENDORS"
#define ENV_EGL_FOLDERS "__EGL_VENDOR_LIBRARY_DIRS"
#define EGL_FOLDERS "/etc/glvnd/egl_vendor.d:/usr/share/glvnd/egl_vendor.d"

static const char *const opencl_drivers[] = {
    "libnvidia-opencl.so.1", "libamdocl64.so",        "libigdrcl.so",
    "libintelocl.so",        "libRusticlOpenCL.so.1", "libpocl.so.2",
};

static const char *const egl_drivers[] = { "libEGL_nvidia.so.0", "libEGL_mesa.so.0" };

/* Where vendors and container run times put drivers without telling the linker. */
static const char *const vendor_folders[] = {
    "/usr/local/nvidia/lib64",
    "/usr/local/nvidia/lib",
    "/.singularity.d/libs",
    "/run/opengl-driver/lib",
    "/opt/rocm/lib",
    "/usr/lib/x86_64-linux-gnu/intel-opencl",
    "/usr/lib64/intel-opencl",
    "/usr/lib/x86_64-linux-gnu",
    "/usr/lib64",
};

/* Returns NULL if there is none. */
static char *locate(const char *name)
{
    g_autoptr(GPtrArray) paths = NULL;

    if (strchr(name, '/') != NULL) {
        return g_file_test(name, G_FILE_TEST_EXISTS) ? paths_absolute(name) : NULL;
    }
    paths = libraries_find(name);
    for (size_t i = 0; i < G_N_ELEMENTS(vendor_folders); i++) {
        libraries_add(paths, vendor_folders[i], name);
    }
    return paths->len > 0 ? g_strdup(paths->pdata[0]) : NULL;
}

static char *read_files(const char *folder, const char *suffix)
{
    g_autoptr(GPtrArray) names = paths_list(folder);
    GString *all = g_string_new(NULL);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, names->pdata[i], NULL);
        g_autofree char *text = NULL;

        if (g_str_has_suffix(path, suffix) && g_file_get_contents(path, &text, NULL, NULL)) {
            g_string_append_printf(all, "%s\n", text);
        }
    }
    return g_string_free(all, FALSE);
}

static void add_each(GPtrArray *drivers, const char *list, const char *separators)
{
    g_auto(GStrv) names = g_strsplit_set(list != NULL ? list : "", separators, -1);

    for (char **name = names; *name != NULL; name++) {
        if (*g_strstrip(*name) != '\0' && !texts_contain(drivers, *name)) {
            g_ptr_array_add(drivers, g_strdup(*name));
        }
    }
}

static char *stem_of(const char *library)
{
    g_autofree char *name = g_path_get_basename(library);

    return g_strndup(name, strcspn(name, "."));
}

/* Returns the index of the driver that is some version of `library`, or -1. */
static int find_version(const GPtrArray *drivers, const char *library)
{
    g_autofree char *wanted = stem_of(library);

    for (guint i = 0; i < drivers->len; i++) {
        g_autofree char *stem = stem_of(drivers->pdata[i]);

        if (g_str_equal(stem, wanted)) {
            return (int)i;
        }
    }
    return -1;
}

/* Whether the linker finds `listed`, which is a path, or the name of some version of `name`. */
static bool is_loadable(const char *listed, const char *name)
{
    g_autoptr(GPtrArray) known = libraries_find(name);
    bool is_found = g_path_is_absolute(listed) && g_file_test(listed, G_FILE_TEST_EXISTS);

    for (guint i = 0; i < known->len; i++) {
        g_autofree char *folder = g_path_get_dirname(known->pdata[i]);
        g_autofree char *beside = g_build_filename(folder, listed, NULL);

        is_found = is_found || g_file_test(beside, G_FILE_TEST_EXISTS);
    }
    return is_found;
}

/* A file may also name a library that is there, but not where the linker looks. */
static void add_unregistered(Drivers *drivers, const char *name)
{
    g_autofree char *path = locate(name);
    int index = find_version(drivers->all, name);

    if (path == NULL || (index >= 0 && is_loadable(drivers->all->pdata[index], name))) {
        return;
    }
    if (index >= 0) {
        g_ptr_array_remove_index(drivers->all, (guint)index);
        drivers->n_registered -= (guint)index < drivers->n_registered;
    }
    g_ptr_array_add(drivers->all, g_steal_pointer(&path));
}

static const char *setting(const char *name)
{
    const char *value = g_getenv(name);

    return value != NULL && *value != '\0' ? value : NULL;
}

Drivers drivers_find(void)
{
    const char *named =
        setting(ENV_VENDORS) != NULL ? setting(ENV_VENDORS) : setting("OPENCL_VENDOR_PATH");
    g_autofree char *conda = paths_installed("conda/etc/OpenCL/vendors");
    g_autofree char *registered = read_files(named != NULL ? named : "/etc/OpenCL/vendors", ".icd");
    g_autofree char *brought = read_files(conda, ".icd");
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    Drivers drivers = { g_ptr_array_new_with_free_func(g_free), 0 };

    add_each(drivers.all, registered, "\n");
    if (named != NULL && g_regex_match_simple("\\.so[.0-9]*$", named, G_REGEX_RAW, 0)) {
        g_ptr_array_add(drivers.all, g_strdup(named));
    }
    drivers.n_registered = drivers.all->len;
    add_each(others, g_getenv("OCL_ICD_FILENAMES"), ":");
    add_each(others, brought, "\n");
    for (size_t i = 0; i < G_N_ELEMENTS(opencl_drivers); i++) {
        add_each(others, opencl_drivers[i], "");
    }
    for (guint i = 0; named == NULL && i < others->len; i++) {
        add_unregistered(&drivers, others->pdata[i]);
    }
    /* conda-forge's loader reads its own folder, and not the system's. */
    drivers.n_registered = named == NULL && *brought != '\0' ? 0 : drivers.n_registered;
    return drivers;
}

void drivers_clear(Drivers *drivers)
{
    g_ptr_array_unref(drivers->all);
}

/* Returns the folder, which is named for what it holds. Older loaders need its last slash. */
static char *write_files(const GPtrArray *texts, const char *suffix)
{
    g_autofree char *cache = paths_cache();
    g_autofree char *all = text_join(texts, "\n");
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, all, -1);
    char *folder = g_strdup_printf("%s/drivers/%.16s/", cache, key);

    for (guint i = 0; i < texts->len; i++) {
        g_autofree char *path = g_strdup_printf("%s%02u%s", folder, i, suffix);

        if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
            paths_write(path, texts->pdata[i], NULL); /* a cache that fails is reported anyway */
        }
    }
    return folder;
}

/* NVIDIA's drivers load the libraries beside them by name. */
static GStrv expose_folder(GStrv environment, const char *library)
{
    g_autofree char *folder = g_path_get_dirname(library);
    g_autofree char *list =
        search_path_append(g_environ_getenv(environment, "LD_LIBRARY_PATH"), folder);
    g_autofree char *name = g_path_get_basename(library);
    g_autofree char *c_library = g_build_filename(folder, "libc.so.6", NULL);

    return g_path_is_absolute(library) && strstr(name, "nvidia") != NULL &&
                   !g_file_test(c_library, G_FILE_TEST_EXISTS)
               ? g_environ_setenv(environment, "LD_LIBRARY_PATH", list, TRUE)
               : environment;
}

GStrv drivers_register(GStrv environment, const GPtrArray *drivers)
{
    g_autofree char *folder = write_files(drivers, ".icd");

    for (guint i = 0; i < drivers->len; i++) {
        environment = expose_folder(environment, drivers->pdata[i]);
    }
    environment = g_environ_unsetenv(environment, "OCL_ICD_FILENAMES");
    return g_environ_setenv(environment, ENV_VENDORS, folder, TRUE);
}

static bool is_registered_for_egl(const char *name)
{
    g_auto(GStrv) folders = g_strsplit(EGL_FOLDERS, ":", -1);
    g_autoptr(GPtrArray) known = libraries_find(name);
    bool is_named = false;

    for (char **folder = folders; *folder != NULL; folder++) {
        g_autofree char *texts = read_files(*folder, ".json");

        is_named = is_named || strstr(texts, name) != NULL;
    }
    return is_named && known->len > 0;
}

GStrv drivers_register_egl(GStrv environment)
{
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *conda = paths_installed("conda/etc/glvnd/egl_vendor.d");

    if (setting(ENV_EGL_FOLDERS) != NULL || setting("__EGL_VENDOR_LIBRARY_FILENAMES") != NULL) {
        return environment;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(egl_drivers); i++) {
        g_autofree char *path =
            is_registered_for_egl(egl_drivers[i]) ? NULL : locate(egl_drivers[i]);

        if (path != NULL) {
            g_autoptr(json_t) file = json_pack("{ss s{so}}", "file_format_version", "1.0.0", "ICD",
                                               "library_path", json_from_text(path));

            g_ptr_array_add(texts, json_dumps(file, 0));
            environment = expose_folder(environment, path);
        }
    }
    if (texts->len == 0) {
        return environment;
    }
    g_autofree char *folder = write_files(texts, ".json");
    g_autofree char *folders = g_strjoin(":", folder, EGL_FOLDERS, conda, NULL);

    return g_environ_setenv(environment, ENV_EGL_FOLDERS, folders, TRUE);
}
