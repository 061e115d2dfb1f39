/* Makes a function's one build, or builds a program's files and links them. */
#include "harness/build/make.h"

#include "devices/base/protocol.h"
#include "harness/base/log.h"
#include "harness/base/paths.h"
#include "harness/platform/machine.h"
#include "signature/entry.h"

#include <link.h>
#include <math.h>
#include <string.h>

/* Such a manifest gets the first file as {source}, and all others as {extra_sources}. */
static bool builds_whole(const Manifest *manifest)
{
    return *manifest->run != NULL && !manifest_builds_with(manifest, "-shared");
}

static Build *part_new(const Build *whole, const Manifest *manifest, const char *path)
{
    Build *part = build_new(whole->workload, manifest);

    part->is_own = whole->is_own;
    part->path = path;
    part->extra_sources = NULL;
    return part;
}

/* A file that is not translated keeps its OpenMP if the translated ones do. */
static const Manifest *plain_manifest(const Build *build, const Site *site)
{
    return build->is_own || build->manifest->steps[STEP_TRANSLATE]->len == 0 ? build->manifest
           : manifest_builds_with(build->manifest, "-fopenmp")               ? site->threads
                                                                             : site->serial;
}

static GPtrArray *list_parts(const Build *build, const Site *site)
{
    char *const *files = build->workload->all_files;
    GPtrArray *parts = g_ptr_array_new_with_free_func((GDestroyNotify)build_free);
    guint n_own = g_strv_length(build->workload->files);

    for (guint i = 0; files[i] != NULL; i++) {
        const Manifest *manifest = i < n_own ? build->manifest : plain_manifest(build, site);
        Build *part =
            part_new(build, manifest_takes(manifest, files[i]) ? manifest : site->serial, files[i]);

        g_ptr_array_add(parts, part);
        if (builds_whole(build->manifest)) {
            part->extra_sources = files + 1;
            break;
        }
    }
    return parts;
}

/* A program that may be loaded anywhere has the same type, but names its interpreter. */
static bool is_shared_object(const char *path)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);
    size_t length = file != NULL ? g_mapped_file_get_length(file) : 0;
    const ElfW(Ehdr) *header =
        length >= sizeof *header ? (const void *)g_mapped_file_get_contents(file) : NULL;
    bool is = header != NULL && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
              header->e_type == ET_DYN &&
              header->e_phoff + header->e_phnum * sizeof(ElfW(Phdr)) <= length;

    for (size_t i = 0; is && i < header->e_phnum; i++) {
        is = ((const ElfW(Phdr) *)((const char *)header + header->e_phoff))[i].p_type != PT_INTERP;
    }
    return is;
}

/* Returns whether the part is `ok`. */
static bool absorb(Build *build, const Build *part)
{
    const char *step = NULL;
    json_t *value = NULL;
    size_t index = 0;

    json_object_foreach (part->steps, step, value) {
        if (json_object_get(build->steps, step) == NULL) {
            json_object_set_new(build->steps, step, json_array());
        }
        json_array_extend(json_object_get(build->steps, step), value);
    }
    json_array_foreach (part->warnings, index, value) {
        json_append_text_once(build->warnings, json_string_value(value));
    }
    if (!isnan(part->verdict.translate_ns)) {
        build->verdict.translate_ns =
            fmax(build->verdict.translate_ns, 0) + part->verdict.translate_ns;
    }
    if (part->verdict.status != STATUS_OK) {
        build->verdict.status = part->verdict.status;
        g_string_truncate(build->verdict.reason, 0);
    }
    log_append_line(build->verdict.reason, part->verdict.reason->str);
    return part->verdict.status == STATUS_OK;
}

/* A translator refuses a file that has nothing for it, and most of a program's files have not. */
static void replace_refused(Build *build, const Site *site, guint index, GString *refusals)
{
    Build *refused = build->parts->pdata[index];
    Build *plain = part_new(
        build, manifest_builds_with(build->manifest, "-fopenmp") ? site->threads : site->serial,
        refused->path);

    log_append_line(refusals, refused->verdict.reason->str);
    if (path_is_cpp(refused->path) && workload_has_openmp(refused->path)) {
        g_autofree char *line =
            g_strdup_printf("%s: warning: the whole file " MARK_ON_HOST "'%s' refused it",
                            refused->path, build->manifest->name);

        log_append_line(build->verdict.reason, line);
    }
    log_append_marked(build->verdict.reason, refused->verdict.reason->str, MARK_ON_HOST);
    build_make(plain, site);
    g_ptr_array_insert(build->parts, (gint)index + 1, plain);
    g_ptr_array_remove_index(build->parts, index);
}

/* Returns the first part that is by the variant's own manifest or, failing that, the first; or NULL
 * if one fails. */
static const Build *make_parts(Build *build, const Site *site)
{
    g_autoptr(GString) refusals = g_string_new(NULL);
    const Build *lead = NULL;

    for (guint i = 0; i < build->parts->len; i++) {
        Build *part = build->parts->pdata[i];

        build_make(part, site);
        if (part->verdict.status == STATUS_UNSUPPORTED && !builds_whole(build->manifest)) {
            replace_refused(build, site, i, refusals);
            part = build->parts->pdata[i];
        }
        if (!absorb(build, part)) {
            return NULL;
        }
        lead = lead == NULL && part->manifest == build->manifest ? part : lead;
    }
    if (lead == NULL && strstr(build->verdict.reason->str, MARK_ON_HOST "'") == NULL) {
        build->verdict.status = STATUS_UNSUPPORTED;
        g_string_assign(build->verdict.reason, refusals->str);
        return NULL;
    }
    return lead != NULL ? lead : build->parts->pdata[0];
}

/* A translator's libraries are the program's own, as under a wrapper, so they come before libc. */
static char *link_parts(Build *build, const Build *lead, const Site *site)
{
    g_autofree char *start = paths_installed("share/breakeven/recipes/start.c");
    g_autoptr(Build) link = part_new(build, site->link, start);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    for (guint i = 0; i < build->parts->len; i++) {
        g_strv_builder_add(builder, ((const Build *)build->parts->pdata[i])->object);
    }
    g_auto(Additions) additions = build_additions(lead, site);

    for (guint i = 0; lead->manifest->steps[STEP_TRANSLATE]->len > 0 && i < additions.linking->len;
         i++) {
        g_strv_builder_add(builder, additions.linking->pdata[i]);
    }
    g_auto(GStrv) objects = g_strv_builder_end(builder);

    link->is_own = true;
    link->extra_sources = objects;
    build_make(link, site);
    return absorb(build, link) ? g_steal_pointer(&link->object) : NULL;
}

static void make_program(Build *build, const Site *site)
{
    g_autofree char *name = g_strconcat("../", build->workload->stem, NULL);

    build->steps = json_object();
    build->warnings = json_array();
    build->parts = list_parts(build, site);
    const Build *lead = make_parts(build, site);

    if (lead != NULL) {
        bool is_linked = build->parts->len > 1 || is_shared_object(lead->object);

        build->tools = json_incref(lead->tools);
        build->folder = g_strdup(lead->folder);
        build->environment = g_strdupv(lead->environment);
        build->object = is_linked ? link_parts(build, lead, site) : g_strdup(lead->object);
        /* Programs print their names, so all variants have one; see harness/program/execution.c. */
        build->command = build_command(lead, site, is_linked ? name : lead->object);
    }
}

void make_build(Build *build, const Site *site)
{
    if (build->is_made) {
        return;
    }
    build->is_made = true;
    if (build->workload->files == NULL) {
        build_make(build, site);
    } else if (build_is_possible(build, site)) {
        make_program(build, site);
    }
}

static void make_queued(void *build, void *site)
{
    make_build(build, site);
}

void make_all(const GPtrArray *builds, const Site *site)
{
    GThreadPool *pool = g_thread_pool_new(make_queued, (Site *)site, machine_cores(), TRUE, NULL);

    for (guint i = 0; i < builds->len; i++) {
        g_thread_pool_push(pool, builds->pdata[i], NULL);
    }
    g_thread_pool_free(pool, FALSE, TRUE);
}

char *make_key(Build *build, const Site *site)
{
    if (build->workload->files == NULL || !build_is_possible(build, site)) {
        return build_key(build, site);
    }
    g_autoptr(GPtrArray) parts = list_parts(build, site);
    g_autoptr(GChecksum) sum = g_checksum_new(G_CHECKSUM_SHA256);

    for (guint i = 0; i < parts->len; i++) {
        g_autofree char *key = build_key(parts->pdata[i], site);

        g_checksum_update(sum, (const guchar *)(key != NULL ? key : "none"), -1);
    }
    return g_strndup(g_checksum_get_string(sum), 32);
}

double make_time_translation(Build *build, const Site *site)
{
    double total_ns = 0;

    for (guint i = 0; build->parts != NULL && i < build->parts->len && !isnan(total_ns); i++) {
        Build *part = build->parts->pdata[i];

        total_ns += part->manifest == build->manifest ? build_time_translation(part, site) : 0;
        if (isnan(total_ns)) {
            g_string_assign(build->verdict.reason, part->verdict.reason->str);
        }
    }
    return build->parts != NULL ? total_ns : build_time_translation(build, site);
}
