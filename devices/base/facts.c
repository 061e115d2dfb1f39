/* Asks the kernel and the loader about this process. */
#include "devices/base/facts.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

void facts_append_cpu(GString *facts)
{
    static const char *const wanted[] = { "model name", "CPU part", "flags", "Features" };
    FILE *file = fopen("/proc/cpuinfo", "re");
    char *line = NULL;
    size_t size = 0;

    /* The first core's lines are enough, and on a large machine the rest are slow to come. */
    while (file != NULL && getline(&line, &size, file) > 1) {
        for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
            g_string_append(facts, g_str_has_prefix(line, wanted[i]) ? line : "");
        }
    }
    free(line);
    if (file != NULL) {
        fclose(file);
    }
}

/* The loader's record of our folder stays right when the process changes its own. */
char *facts_installed_path(const char *relative)
{
    char folder[PATH_MAX];
    Dl_info info;
    void *library = NULL;

    if (dladdr1((void *)facts_installed_path, &info, &library, RTLD_DL_LINKMAP) == 0 ||
        dlinfo(library, RTLD_DI_ORIGIN, folder) != 0) {
        return NULL;
    }
    g_autofree char *name = g_path_get_basename(relative);
    g_autofree char *marker = g_build_filename(folder, "breakeven.h", NULL);

    /* A NuGet package has all its files in one folder, the headers too. */
    return !g_file_test(marker, G_FILE_TEST_EXISTS) ? g_build_filename(folder, "..", relative, NULL)
           : g_str_equal(name, relative)            ? g_strdup(folder)
                                                    : g_build_filename(folder, name, NULL);
}
