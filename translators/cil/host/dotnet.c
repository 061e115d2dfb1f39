/* Embeds .NET, through its hostfxr. `make dotnet` links that, and builds the runner. */
#include "translators/cil/host/step.h"

#include "devices/base/facts.h"
#include "devices/base/protocol.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define HOSTFXR "lib/dotnet/hostfxr"
#define RUNNER "lib/dotnet/Hybrid.Runner.dll"

/* As hostfxr.h has it: hdt_get_function_pointer. */
#define GET_FUNCTION_POINTER 6

/* It finds the rest of .NET from its own real path. */
static void *host_function(const char *name)
{
    g_autofree char *link = facts_installed_path(HOSTFXR);
    g_autofree char *path = g_file_read_link(link, NULL);
    void *library = dlopen(path != NULL ? path : link, RTLD_NOW);
    void *function = library != NULL ? dlsym(library, name) : NULL;

    if (function == NULL) {
        fprintf(stderr, MARK_UNAVAILABLE "%s; run `make dotnet`\n", dlerror());
        exit(EXIT_FAILURE);
    }
    return function;
}

void be_managed_start(const char *assembly, const char *entry, const char *form)
{
    int (*initialise)(int, const char **, const void *, void **) =
        host_function("hostfxr_initialize_for_dotnet_command_line");
    int (*get_delegate)(void *, int, void *) = host_function("hostfxr_get_runtime_delegate");
    int (*find)(const char *, const char *, const char *, void *, void *, void *) = NULL;
    int (*serve)(const char **, int) = NULL;
    g_autofree char *runner = facts_installed_path(RUNNER);
    g_autofree char *address = g_strdup_printf("%" PRIuPTR, (uintptr_t)&managed_handler);
    const char *words[] = { runner, "serve", form, assembly, entry, address };
    void *context = NULL;

    /* No debugger is to attach, so it needs no pipes in the temporary folder. */
    setenv("DOTNET_EnableDiagnostics", "0", false);
    if (initialise(1, words, NULL, &context) != 0 ||
        get_delegate(context, GET_FUNCTION_POINTER, (void *)&find) != 0 ||
        find("Hybrid.Tool, Hybrid.Runner", "Serve", NULL, NULL, NULL, (void *)&serve) != 0 ||
        serve(words + 1, (int)G_N_ELEMENTS(words) - 1) != 0 || managed_handler == NULL) {
        fprintf(stderr, "breakeven: error: .NET cannot run '%s' in '%s'\n", entry, assembly);
        _exit(EXIT_FAILURE);
    }
}
