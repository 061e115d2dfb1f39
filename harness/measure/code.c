/* Picks a build's source and generated files, and keeps them with the results. */
#include "harness/measure/code.h"

#include "harness/base/paths.h"
#include "harness/job/caller.h"
#include "results/record/listing.h"
#include "signature/base/text.h"

#include <string.h>

#define MAX_FILES 8
#define MAX_BYTES (1 << 20)

static bool keep(json_t *digests, const char *prefix, const char *path, const char *folder,
                 GError **error)
{
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *label = g_strconcat(prefix, base, NULL);
    g_autofree char *name = g_utf8_make_valid(label, -1);
    g_autofree char *text = text_load(path, NULL);

    if (text == NULL || strlen(text) > MAX_BYTES) {
        return true;
    }
    g_autofree char *digest = listing_store(folder, text, error);
    return digest != NULL && json_object_set_new(digests, name, json_string(digest)) == 0;
}

static bool keep_generated(json_t *digests, const Build *build, const char *folder, GError **error)
{
    const char *source = build->path != NULL ? build->path : build->workload->signature->path;
    g_autofree char *source_name = g_path_get_basename(source);
    g_autoptr(GPtrArray) names = paths_list(build->folder != NULL ? build->folder : "");
    g_autofree char *prefix =
        build->path != NULL ? g_strconcat(source_name, ": ", NULL) : g_strdup("");
    bool has_source = false;

    for (guint i = 0; i < names->len && json_object_size(digests) < MAX_FILES; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(build->folder, name, NULL);

        if (g_str_equal(name, source_name) || g_str_equal(name, CALLER_FILE) ||
            !g_regex_match_simple("\\.(c|cc|cpp|cs|cl|cu|hip|comp|frag|glsl)$", name, G_REGEX_RAW,
                                  0)) {
            continue;
        }
        if ((!has_source && !keep(digests, "", source, folder, error)) ||
            !keep(digests, prefix, path, folder, error)) {
            return false;
        }
        has_source = true;
    }
    return true;
}

json_t *code_keep(const Build *build, const char *folder, GError **error)
{
    g_autoptr(json_t) digests = json_object();
    bool ok = build->parts != NULL || keep_generated(digests, build, folder, error);

    for (guint i = 0; ok && build->parts != NULL && i < build->parts->len; i++) {
        ok = keep_generated(digests, build->parts->pdata[i], folder, error);
    }
    return ok ? g_steal_pointer(&digests) : NULL;
}
