/* Embeds Mono. It is found at run time, so building needs none of its headers. */
#include "translators/cil/host/step.h"

#include "devices/base/facts.h"
#include "devices/base/protocol.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MONO_LIBRARY "libmonosgen-2.0.so.1"
#define RUNNER "lib/Hybrid.Runner.exe"

/* Mono's own libraries look for its symbols in the global scope. */
static void *mono_function(const char *name)
{
    void *library = dlopen(MONO_LIBRARY, RTLD_NOW | RTLD_GLOBAL);
    void *function = library != NULL ? dlsym(library, name) : NULL;

    if (function == NULL) {
        fprintf(stderr, MARK_UNAVAILABLE "%s; install libmonosgen-2.0-1\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return function;
}

void be_managed_start(const char *assembly, const char *entry, const char *form)
{
    void (*parse_config)(const char *) = mono_function("mono_config_parse");
    void *(*start)(const char *, const char *) = mono_function("mono_jit_init_version");
    void *(*open_assembly)(void *, const char *) = mono_function("mono_domain_assembly_open");
    int (*run_main)(void *, void *, int, char **) = mono_function("mono_jit_exec");
    g_autofree char *runner = facts_installed_path(RUNNER);
    g_autofree char *address = g_strdup_printf("%" PRIuPTR, (uintptr_t)&managed_handler);
    char *words[] = { runner,           (char *)"serve", (char *)form,
                      (char *)assembly, (char *)entry,   address };

    /* Without the first, a crash ends with status 0. Paths are UTF-8, whatever the locale. */
    setenv("MONO_DEBUG", "no-gdb-backtrace", false);
    setenv("MONO_CRASH_NOFILE", "1", false);
    setenv("MONO_EXTERNAL_ENCODINGS", "UTF-8", false);
    parse_config(NULL);
    void *domain = start("breakeven", "v4.0.30319");
    void *loaded = open_assembly(domain, runner);

    if (loaded == NULL || run_main(domain, loaded, (int)G_N_ELEMENTS(words), words) != 0 ||
        managed_handler == NULL) {
        fprintf(stderr, "breakeven: error: Mono cannot run '%s' in '%s'\n", entry, assembly);
        _exit(EXIT_FAILURE);
    }
}
