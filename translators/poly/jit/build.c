/* Makes a version: loads the optimiser, has it write C, and runs the system's compiler on that. */
#include "translators/poly/jit/artefact.h"

#include "devices/base/error.h"
#include "devices/base/facts.h"

#include <dlfcn.h>
#include <glib/gstdio.h>
#include <string.h>

#define ENV_COMPILER "BREAKEVEN_CC"

char *build_find_compiler(GError **error)
{
    const char *chosen = g_getenv(ENV_COMPILER);
    const char *name = chosen != NULL && *chosen != '\0' ? chosen : "cc";
    char *path = g_find_program_in_path(name);

    if (path == NULL) {
        device_fail(error, DEVICE_ERROR_UNAVAILABLE,
                    "there is no C compiler '%s'; install one, or name it in " ENV_COMPILER, name);
    }
    return path;
}

static Generator find_generator(GError **error)
{
    g_autofree char *path = facts_installed_path(COMPILER_LIBRARY);
    void *library = path != NULL ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    Generator generator = library != NULL ? (Generator)dlsym(library, "be_nest_generate") : NULL;
    const char *complaint = generator == NULL ? dlerror() : NULL;

    if (generator == NULL) {
        device_fail(error, DEVICE_ERROR_UNAVAILABLE, "the optimiser cannot be loaded: %s",
                    complaint != NULL ? complaint : COMPILER_LIBRARY);
    }
    return generator;
}

/* A device's version may have only launches to compile. No nest is made of code that reads errno.
 */
static GStrv command_for(const Request *request, bool has_loops, const char *compiler,
                         const char *source, const char *output)
{
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *include = facts_installed_path("include");
    g_autofree char *lib = facts_installed_path("lib");
    g_autofree char *liberties = g_strdup_printf("-DBE_LIBERTIES=%uU", request->liberties);

    g_strv_builder_add_many(
        words, compiler, "-w", "-fPIC", "-shared", liberties,
        request->liberties & BE_MAY_CONTRACT ? "-ffp-contract=fast" : "-ffp-contract=off", NULL);
    if (has_loops) {
        g_strv_builder_add_many(words, "-O3", "-march=native", "-fopenmp", "-fno-math-errno",
                                "-fno-trapping-math", NULL);
#ifdef __x86_64__
        g_strv_builder_add(words, __builtin_cpu_supports("avx512f") ? "-mprefer-vector-width=512"
                                                                    : "-mprefer-vector-width=256");
#endif
    }
    g_strv_builder_add_many(words, "-I", include, source, "-o", output, "-L", lib, "-lbreakeven",
                            "-lm", NULL);
    return g_strv_builder_end(words);
}

/* The status is not looked at, since the user's code may reap children itself. */
static GBytes *compile_in(const char *folder, const Request *request, const char *compiler,
                          const char *text, GError **error)
{
    g_autofree char *source = g_build_filename(folder, "nest.c", NULL);
    g_autofree char *output = g_build_filename(folder, "nest.so", NULL);
    bool has_loops = request->device == NULL || strstr(text, "#pragma omp") != NULL;
    g_auto(GStrv) command = command_for(request, has_loops, compiler, source, output);
    g_autofree char *printed = NULL;
    g_autofree char *complaints = NULL;
    char *library = NULL;
    size_t size = 0;
    bool has_run =
        g_file_set_contents_full(source, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error) &&
        g_spawn_sync(NULL, command, NULL, G_SPAWN_DEFAULT, NULL, NULL, &printed, &complaints, NULL,
                     error);
    bool is_built = has_run && g_file_get_contents(output, &library, &size, NULL) && size > 0;

    if (has_run && !is_built) {
        const char *line = strstr(complaints, "error");

        line = line != NULL ? line : complaints;
        device_fail(error, DEVICE_ERROR_FAILED, "'%s' did not compile it: %.*s", compiler,
                    (int)strcspn(line, "\n"), line);
    }
    g_remove(source);
    g_remove(output);
    g_autoptr(GBytes) bytes = g_bytes_new_take(library, size);

    return is_built ? g_steal_pointer(&bytes) : NULL;
}

static GBytes *compile(const Request *request, const char *compiler, const char *text,
                       GError **error)
{
    g_autofree char *folder = g_dir_make_tmp("breakeven-poly-XXXXXX", error);
    GBytes *library = folder != NULL ? compile_in(folder, request, compiler, text, error) : NULL;

    if (folder != NULL) {
        g_rmdir(folder);
    }
    return library;
}

Artefact *build_artefact(const Request *request, const char *compiler, GHashTable *seen,
                         GError **error)
{
    Generator generator = find_generator(error);

    if (generator == NULL) {
        return NULL;
    }
    Generated generated = generator(request);
    g_autofree char *source = generated.source;
    g_autoptr(Artefact) artefact = g_new(Artefact, 1);

    *artefact = (Artefact){ NULL, generated.note != NULL ? generated.note : g_strdup(""),
                            generated.trace != NULL ? generated.trace : g_strdup(""),
                            generated.shared, generated.launches };
    if (seen != NULL && !g_hash_table_add(seen, g_strdup(source != NULL ? source : ""))) {
        return NULL;
    }
    artefact->library =
        source != NULL ? compile(request, compiler, source, error) : g_bytes_new(NULL, 0);
    return artefact->library != NULL ? g_steal_pointer(&artefact) : NULL;
}
