/* Picks a build's source and generated files, and keeps them with the results. */
#include "harness/measure/code.h"

#include "harness/base/paths.h"
#include "harness/job/caller.h"
#include "results/record/listing.h"
#include "signature/base/text.h"

#include <string.h>

#define MAX_FILES 8
#define MAX_BYTES (1 << 20)

static bool keep(json_t *digests, const char *path, const char *folder, GError **error)
{
    g_autofree char *base = g_path_get_basename(path);
    g_autofree char *name = g_utf8_make_valid(base, -1);
    g_autofree char *text = text_load(path, NULL);

    if (text == NULL || strlen(text) > MAX_BYTES) {
        return true;
    }
    g_autofree char *digest = listing_store(folder, text, error);
    return digest != NULL && json_object_set_new(digests, name, json_string(digest)) == 0;
}

json_t *code_keep(const Build *build, const char *folder, GError **error)
{
    const char *source = build->workload->signature->path;
    g_autofree char *source_name = g_path_get_basename(source);
    g_autoptr(GPtrArray) names = paths_list(build->folder != NULL ? build->folder : "");
    g_autoptr(json_t) digests = json_object();

    for (guint i = 0; i < names->len && json_object_size(digests) < MAX_FILES; i++) {
        const char *name = names->pdata[i];
        g_autofree char *path = g_build_filename(build->folder, name, NULL);

        if (g_str_equal(name, source_name) || g_str_equal(name, CALLER_FILE) ||
            !g_regex_match_simple("\\.(c|cc|cpp|cs|cl|cu|hip|comp|frag|glsl)$", name, G_REGEX_RAW,
                                  0)) {
            continue;
        }
        if ((json_object_size(digests) == 0 && !keep(digests, source, folder, error)) ||
            !keep(digests, path, folder, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&digests);
}
