/* Keeps versions in the compute cache, and loads them without trusting the files to stay as they
 * are. */
#include "translators/poly/jit/artefact.h"

#include "devices/base/facts.h"
#include "devices/opencl/binaries.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define FORMAT "(ddss@ay)"
#define STORED_TYPE ((const GVariantType *)"(ddssay)")

void artefact_free(Artefact *artefact)
{
    if (artefact != NULL) {
        g_bytes_unref(artefact->library);
        g_free(artefact->note);
        g_free(artefact->trace);
        g_free(artefact);
    }
}

static void append_tool(GString *facts, const char *path)
{
    struct stat info = { 0 };

    if (path != NULL && stat(path, &info) == 0) {
        g_autofree char *name = g_path_get_basename(path); /* programs come to it by many paths */

        g_string_append_printf(facts, "%s %jd %jd.%ld\n", name, (intmax_t)info.st_size,
                               (intmax_t)info.st_mtim.tv_sec, info.st_mtim.tv_nsec);
    }
}

static void append_tools(GString *facts, const char *compiler)
{
    static const char *const ours[] = { COMPILER_LIBRARY, "lib/libbreakeven-core.so",
                                        "lib/libbreakeven-poly.so", "include/breakeven.h" };

    for (size_t i = 0; i < G_N_ELEMENTS(ours); i++) {
        g_autofree char *path = facts_installed_path(ours[i]);

        append_tool(facts, path);
    }
    append_tool(facts, compiler);
}

/* A parametric version is kept under the sizes that guided it, since it depends on them too. */
char *artefact_path(const Request *request, const char *compiler)
{
    const BeNest *nest = request->nest;
    const BeDevice *device = request->device;
    g_autoptr(GString) facts = g_string_new(NULL);

    g_string_printf(facts, "%s\n%s\n%s\n%u %d %d %d %ld\n", nest->place, nest->ir, nest->options,
                    request->liberties, request->is_parametric, request->is_in_steps,
                    request->threads, sysconf(_SC_LEVEL2_CACHE_SIZE));
    for (size_t i = 0; i < nest->n_params; i++) {
        const BeNestParam *param = &nest->params[i];

        g_string_append_printf(facts, "%s %d %u %d %d\n", param->label, param->is_size, param->slot,
                               param->family, param->is_fetched);
    }
    for (size_t i = 0; i < nest->n_sizes; i++) {
        g_string_append_printf(facts, "%lld\n", request->sizes[i]);
    }
    if (device != NULL) {
        g_string_append_printf(facts, "%s\n%s\n%d %zu %zu\n", device->name, device->driver,
                               device->has_cpu_shape, device->units, device->vector_bytes);
    }
    facts_append_cpu(facts);
    append_tools(facts, compiler);
    return binaries_path_of(facts->str);
}

static Artefact *from_bytes(GBytes *bytes)
{

    g_autoptr(GVariant) stored =
        g_variant_ref_sink(g_variant_new_from_bytes(STORED_TYPE, bytes, FALSE));
    g_autoptr(GVariant) library = NULL;
    Artefact *artefact = g_new(Artefact, 1);

    g_variant_get(stored, FORMAT, &artefact->shared, &artefact->launches, &artefact->note,
                  &artefact->trace, &library);
    artefact->library = g_variant_get_data_as_bytes(library);
    return artefact;
}

static GBytes *to_bytes(const Artefact *artefact)
{
    g_autofree char *note = g_utf8_make_valid(artefact->note, -1);
    g_autofree char *trace = g_utf8_make_valid(artefact->trace, -1);
    g_autoptr(GVariant) stored = g_variant_ref_sink(g_variant_new(
        FORMAT, artefact->shared, artefact->launches, note, trace,
        g_variant_new_from_bytes(G_VARIANT_TYPE_BYTESTRING, artefact->library, TRUE)));

    return g_variant_get_data_as_bytes(stored);
}

Artefact *artefact_read(const char *path)
{
    g_autoptr(GBytes) bytes = binaries_load(path);

    return bytes != NULL ? from_bytes(bytes) : NULL;
}

void artefact_write(const Artefact *artefact, const char *path)
{
    g_autoptr(GBytes) bytes = to_bytes(artefact);

    binaries_store(path, bytes);
}

char *artefact_to_text(const Artefact *artefact, const char *path)
{
    g_autoptr(GBytes) bytes = to_bytes(artefact);
    g_autofree char *key = g_path_get_basename(path);
    g_autofree char *text = g_base64_encode(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));

    return g_strconcat(key, text, NULL);
}

const char *artefact_find_carried(const BeNest *nest, const char *path)
{
    g_autofree char *key = g_path_get_basename(path);

    for (const char *const *text = nest->compiled; text != NULL && *text != NULL; text++) {
        if (strncmp(*text, key, strlen(key)) == 0) {
            return *text + strlen(key);
        }
    }
    return NULL;
}

Artefact *artefact_find(const BeNest *nest, const char *path)
{
    const char *text = artefact_find_carried(nest, path);
    size_t size_bytes = 0;

    if (text == NULL) {
        return artefact_read(path);
    }
    void *data = g_base64_decode(text, &size_bytes);
    g_autoptr(GBytes) bytes = g_bytes_new_take(data, size_bytes);

    return from_bytes(bytes);
}

/* The loader knows a library by its path, and a descriptor's number may have been another's. */
static void *open_anew(int descriptor)
{
    g_autofree char *path = g_strdup_printf("/proc/self/fd/%d", descriptor);

    if (dlopen(path, RTLD_LAZY | RTLD_NOLOAD) == NULL) {
        return dlopen(path, RTLD_NOW | RTLD_LOCAL);
    }
    int other = dup(descriptor);
    void *library = other >= 0 ? open_anew(other) : NULL;

    if (other >= 0) {
        close(other);
    }
    return library;
}

/* What is loaded is the copy whose digest was checked, whatever then happens to the cache. */
Entry artefact_load(const Artefact *artefact, GError **error)
{
    size_t size = 0;
    const void *data = g_bytes_get_data(artefact->library, &size);
    int descriptor = memfd_create("breakeven-poly", MFD_CLOEXEC);
    bool is_written = descriptor >= 0 && write(descriptor, data, size) == (ssize_t)size;
    void *library = is_written ? open_anew(descriptor) : NULL;
    Entry entry = library != NULL ? (Entry)dlsym(library, ENTRY_NAME) : NULL;
    const char *complaint = entry == NULL && is_written ? dlerror() : NULL;

    if (entry == NULL) {
        device_fail(error, DEVICE_ERROR_FAILED, "its compiled code cannot be loaded: %s",
                    complaint != NULL ? complaint : g_strerror(errno));
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return entry;
}
