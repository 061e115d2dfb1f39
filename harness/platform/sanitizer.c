/* Runs kernels under Oclgrind, and reads its complaints. */
#include "harness/platform/sanitizer.h"

#include <string.h>

/* Its wrapper command would bypass the meter, so it is loaded as a driver. */
static char *find_driver(void)
{
    g_autofree char *program = g_find_program_in_path("oclgrind");
    g_autofree char *bin = g_path_get_dirname(program != NULL ? program : "/usr/bin/oclgrind");
    g_autofree char *debian = g_strconcat(bin, "/../lib/oclgrind/liboclgrind-rt-icd.so", NULL);

    return g_file_test(debian, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&debian)
               : g_strconcat(bin, "/../lib/liboclgrind-rt-icd.so", NULL);
}

GStrv sanitizer_environment(GStrv environment)
{
    g_autofree char *driver = find_driver();

    environment = g_environ_unsetenv(environment, "OCLGRIND_LOG");
    environment = g_environ_unsetenv(environment, "OCLGRIND_QUICK");
    /* ocl-icd takes a driver in the first. Other loaders want a folder there, and read the second.
     */
    environment = g_environ_setenv(environment, "OCL_ICD_VENDORS", driver, TRUE);
    environment = g_environ_setenv(environment, "OCL_ICD_FILENAMES", driver, TRUE);
    /* Its optimiser makes instructions that its interpreter lacks, and drops faulty reads. */
    environment = g_environ_setenv(environment, "OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable", FALSE);
    environment = g_environ_setenv(environment, "OCLGRIND_DATA_RACES", "1", TRUE);
    environment = g_environ_setenv(environment, "OCLGRIND_MAX_ERRORS", "3", TRUE);
    return g_environ_setenv(environment, "OCLGRIND_GLOBAL_MEM_SIZE", "2147483648", FALSE);
}

bool sanitizer_complained(const char *log, GString *reason)
{
    g_autoptr(GRegex) complaint =
        g_regex_new("^(.*data race.*|Invalid (?:read|write|memory).*|Work-group divergence.*)$"
                    "(?:(?s:.*?)At line (\\d+).*\\n\\s*(.*))?",
                    G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(complaint, log, 0, &match)) {
        return false;
    }
    g_autofree char *what = g_match_info_fetch(match, 1);
    g_autofree char *line = g_match_info_fetch(match, 2);
    g_autofree char *code = g_match_info_fetch(match, 3);
    g_string_printf(reason, "Oclgrind: %s", what);
    if (line != NULL && code != NULL) {
        g_string_append_printf(reason, "\nat line %s of the OpenCL source: %s", line, code);
    }
    return true;
}
