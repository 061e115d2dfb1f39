/* Finds this machine's calibration in the cache, or has breakeven-calibrate measure it. */
#include "devices/model/machine.h"

#include "devices/base/cache.h"
#include "devices/base/facts.h"
#include "devices/base/protocol.h"

#include <errno.h>

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A driver that hangs would otherwise hold up every process. */
#define RETRY_AFTER_S 3600

static void append_file(GString *facts, const char *path)
{
    g_autofree char *text = NULL;
    bool is_read =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) && g_file_get_contents(path, &text, NULL, NULL);

    g_string_append_printf(facts, "%s: %s\n", path, is_read ? text : "");
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void append_folder(GString *facts, const char *folder)
{
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    const char *name = NULL;

    while (dir != NULL && (name = g_dir_read_name(dir)) != NULL) {
        g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
    }
    g_ptr_array_sort(paths, compare_names);
    for (guint i = 0; i < paths->len; i++) {
        if (g_str_has_suffix(paths->pdata[i], ".icd")) {
            append_file(facts, paths->pdata[i]);
        } else {
            g_string_append_printf(facts, "%s\n", (const char *)paths->pdata[i]);
        }
    }
}

char *machine_key(void)
{
    static const char *const settings[] = {
        ENV_DEVICE,     ENV_PINNED_DEVICE,      ENV_PINNED_TEAM,        ENV_DEVICE_MEMORY,
        ENV_MEMORY,     "OCL_ICD_VENDORS",      "OCL_ICD_FILENAMES",    "OPENCL_VENDOR_PATH",
        "POCL_DEVICES", "CUDA_VISIBLE_DEVICES", "ROCR_VISIBLE_DEVICES",
    };
    const char *vendors = g_getenv("OCL_ICD_VENDORS");
    g_autoptr(GString) facts = g_string_new(NULL);

    g_string_append_printf(facts, BREAKEVEN_VERSION "\n%u\n", calibration_threads());
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        const char *value = g_getenv(settings[i]);

        g_string_append_printf(facts, "%s\n", value != NULL ? value : "");
    }
    facts_append_cpu(facts);
    append_folder(facts, vendors != NULL ? vendors : "/etc/OpenCL/vendors");
    append_folder(facts, "/dev/dri");
    append_folder(facts, "/proc/driver/nvidia/gpus");
    append_file(facts, "/proc/driver/nvidia/version");

    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts->str, -1);
}

static char *read_to_end(int descriptor)
{
    GString *text = g_string_new(NULL);
    char chunk[1024];

    for (ssize_t size = 0;
         (size = TEMP_FAILURE_RETRY(read(descriptor, chunk, sizeof chunk))) > 0;) {
        g_string_append_len(text, chunk, size);
    }
    return g_string_free(text, FALSE);
}

/*
 * Returns what the program prints, or NULL if it cannot be started. Its status is not looked at,
 * since the user's code may reap children itself.
 */
static char *measure(unsigned threads)
{
    g_autofree char *program = facts_installed_path("libexec/breakeven-calibrate");
    g_autofree char *count = g_strdup_printf("%u", threads);
    g_auto(GStrv) environment =
        g_environ_unsetenv(g_environ_unsetenv(g_get_environ(), "OPENCL_LAYERS"), ENV_METER_LOG);
    GPid child = 0;
    int output = -1;

    if (program == NULL ||
        !g_spawn_async_with_pipes(NULL, (char *[]){ program, count, NULL }, environment,
                                  G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDERR_TO_DEV_NULL, NULL,
                                  NULL, &child, NULL, &output, NULL, NULL)) {
        return NULL;
    }
    char *text = read_to_end(output);

    close(output);
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return text;
}

/* What cannot be kept is not measured, or every process would pay for it. */
static void measure_into(Calibration *calibration, unsigned threads, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *failure = g_strconcat(path, ".failed", NULL);
    struct stat info;

    if (g_mkdir_with_parents(folder, 0700) != 0 || access(folder, W_OK) != 0 ||
        (stat(failure, &info) == 0 && time(NULL) - info.st_mtime < RETRY_AFTER_S)) {
        return;
    }
    g_autofree char *text = measure(threads);

    if (text != NULL) {
        bool ok = calibration_from_text(calibration, text, true, NULL);

        /* This renames a finished file into place, so two writers cannot mix. */
        g_file_set_contents_full(ok ? path : failure, text, -1, G_FILE_SET_CONTENTS_CONSISTENT,
                                 0600, NULL);
    }
}

static void read_given(Calibration *calibration, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *text = NULL;

    if (!g_file_get_contents(path, &text, NULL, &error) ||
        !calibration_from_text(calibration, text, false, &error)) {
        fprintf(stderr, "breakeven: warning: cannot use " ENV_CALIBRATION "=%s: %s\n", path,
                error->message);
    }
}

static char *path_in_cache(void)
{
    g_autofree char *key = machine_key();
    g_autofree char *folder = cache_folder(CACHE_CALIBRATIONS);

    return g_build_filename(folder, key, NULL);
}

bool machine_is_calibrated(void)
{
    g_autofree char *path = path_in_cache();

    return access(path, F_OK) == 0;
}

static Calibration find_calibration(void)
{
    unsigned threads = calibration_threads();
    Calibration calibration = calibration_default(threads);
    const char *given = g_getenv(ENV_CALIBRATION);

    if (given != NULL && *given != '\0') {
        read_given(&calibration, given);
        return calibration;
    }
    g_autofree char *path = path_in_cache();
    g_autofree char *text = NULL;

    if (access(path, F_OK) != 0) {
        measure_into(&calibration, threads, path);
    } else if (!g_file_get_contents(path, &text, NULL, NULL) ||
               !calibration_from_text(&calibration, text, true, NULL)) {
        remove(path); /* the next process measures anew */
    }
    return calibration;
}

/* The meter is not there while the machine is measured, so an emulated link is never stored. */
Calibration machine_calibration(void)
{
    Calibration calibration = find_calibration();
    double bytes_per_ns = protocol_number(ENV_LINK_BYTES_PER_S) / 1e9;

    if (bytes_per_ns > 0) {
        calibration.transfer_bytes_per_ns = MIN(calibration.transfer_bytes_per_ns, bytes_per_ns);
        calibration.transfer_start_ns =
            MAX(calibration.transfer_start_ns, protocol_number(ENV_LINK_LATENCY_NS));
    }
    return calibration;
}
