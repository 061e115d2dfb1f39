/* Reads the file of `--accept`, and matches its lines with cells. */
#include "harness/gate/waivers.h"

#include "harness/base/error.h"
#include "signature/base/text.h"

#include <string.h>

static void waiver_free(void *data)
{
    Waiver *waiver = data;

    g_free(waiver->place);
    g_free(waiver->reason);
    g_free(waiver->name);
    g_free(waiver);
}

static bool add_waiver(GPtrArray *waivers, const char *line, const char *place, GError **error)
{
    g_autoptr(GRegex) form =
        g_regex_new("^(?|\"([^\"]+)\"|(\\S+?)):?\\s+[-#:\\s]*([^-#:\\s].*)$", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(form, line, 0, &match)) {
        return harness_fail(error,
                            "%s: a waiver needs a cell and a reason, as in 'heat/omp slower since "
                            "it checks bounds'",
                            place);
    }
    Waiver waiver = { g_match_info_fetch(match, 1), g_match_info_fetch(match, 2), g_strdup(place),
                      false };
    g_ptr_array_add(waivers, g_memdup2(&waiver, sizeof waiver));
    return true;
}

GPtrArray *waivers_load(const char *path, GError **error)
{
    g_autoptr(GPtrArray) waivers = g_ptr_array_new_with_free_func(waiver_free);
    g_autofree char *text = path != NULL ? text_load(path, error) : g_strdup("");
    g_autoptr(GString) plain = g_string_new(text);

    g_string_replace(plain, "\xc2\xa0", " ", 0); /* a space that does not break, from a web page */
    g_auto(GStrv) lines = g_strsplit(plain->str, "\n", -1);
    for (guint i = 0; lines[i] != NULL; i++) {
        g_autofree char *place = g_strdup_printf("%s:%u", path, i + 1);

        if (*g_strstrip(lines[i]) != '\0' && *lines[i] != '#' &&
            !add_waiver(waivers, lines[i], place, error)) {
            return NULL;
        }
    }
    return text != NULL ? g_steal_pointer(&waivers) : NULL;
}

const char *waivers_find(const GPtrArray *waivers, const char *name)
{
    const char *reason = NULL;

    for (guint i = 0; i < waivers->len; i++) {
        Waiver *waiver = waivers->pdata[i];

        if (g_str_has_prefix(name, waiver->name) &&
            strchr("/", name[strlen(waiver->name)]) != NULL) {
            waiver->is_used = true;
            reason = waiver->reason;
        }
    }
    return reason;
}

void waivers_list_unused(const GPtrArray *waivers, GPtrArray *warnings)
{
    for (guint i = 0; i < waivers->len; i++) {
        const Waiver *waiver = waivers->pdata[i];

        if (!waiver->is_used) {
            g_ptr_array_add(warnings, g_strdup_printf("%s: '%s' names no cell of this gate",
                                                      waiver->place, waiver->name));
        }
    }
}
