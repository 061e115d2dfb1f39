/* Finds the function that a file is a workload for. */
#include "signature/entry.h"

#include "signature/base/error.h"
#include "signature/base/text.h"
#include "signature/clang/cursor.h"

#include <string.h>

char *entry_stem(const char *path)
{
    char *stem = g_path_get_basename(path);
    char *dot = strrchr(stem, '.');

    if (dot != NULL && dot != stem) {
        *dot = '\0';
    }
    return stem;
}

bool path_is_cpp(const char *path)
{
    return g_regex_match_simple("\\.(cc|cp|cxx|cpp|CPP|c\\+\\+|C)$", path, G_REGEX_RAW, 0);
}

CXCursor entry_lookup(const Unit *unit, const char *name)
{
    g_autoptr(GArray) functions = unit_functions(unit);

    for (guint i = 0; i < functions->len; i++) {
        g_autofree char *defined = cursor_name(g_array_index(functions, CXCursor, i));

        if (g_str_equal(defined, name)) {
            return g_array_index(functions, CXCursor, i);
        }
    }
    return clang_getNullCursor();
}

/* Returns the names of the functions that could be an entry. */
static GPtrArray *candidates(const Unit *unit, bool external_only)
{
    g_autoptr(GArray) functions = unit_functions(unit);
    GPtrArray *names = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < functions->len; i++) {
        CXCursor function = g_array_index(functions, CXCursor, i);
        g_autofree char *name = cursor_name(function);

        if (!g_str_equal(name, "main") && !g_str_has_suffix(name, "_init") &&
            (!external_only || clang_getCursorLinkage(function) == CXLinkage_External)) {
            g_ptr_array_add(names, g_steal_pointer(&name));
        }
    }
    return names;
}

static bool find_by_pattern(const Unit *unit, const char *pattern, const GPtrArray *all,
                            CXCursor *entry, GError **error)
{
    g_autoptr(GPtrArray) matches = g_ptr_array_new();

    for (guint i = 0; i < all->len; i++) {
        if (g_pattern_match_simple(pattern, all->pdata[i])) {
            g_ptr_array_add(matches, all->pdata[i]);
        }
    }
    if (matches->len == 1) {
        *entry = entry_lookup(unit, matches->pdata[0]);
        return true;
    }
    g_autofree char *list = text_join(matches->len > 0 ? matches : all, ", ");

    return matches->len == 0 ? signature_fail(error, "%s: no function matches '%s'; it defines %s",
                                              unit->path, pattern, *list != '\0' ? list : "none")
                             : signature_fail(error, "%s: '%s' matches more than one function: %s",
                                              unit->path, pattern, list);
}

bool entry_find(const Unit *unit, const char *wanted, CXCursor *entry, GError **error)
{
    g_autofree char *stem = g_strdelimit(entry_stem(unit->path), "-", '_');
    g_autoptr(GPtrArray) all = candidates(unit, false);
    g_autoptr(GPtrArray) external = candidates(unit, true);

    if (wanted != NULL && strpbrk(wanted, "*?") != NULL) {
        return find_by_pattern(unit, wanted, all, entry, error);
    }
    *entry = entry_lookup(unit, wanted != NULL ? wanted : stem);
    if (!clang_Cursor_isNull(*entry) && (wanted != NULL || !g_str_equal(stem, "main"))) {
        return true;
    }
    if (wanted != NULL) {
        g_autofree char *hint = text_suggest(wanted, all);

        return signature_fail(error, "%s: no function is called '%s'%s", unit->path, wanted, hint);
    }
    if (external->len == 1 || all->len == 1) {
        *entry = entry_lookup(unit, (external->len == 1 ? external : all)->pdata[0]);
        return true;
    }
    if (all->len == 0) {
        return signature_fail(error, "%s: it defines no function to measure", unit->path);
    }
    g_autofree char *list = text_join(all, ", ");
    return signature_fail(error,
                          "%s: cannot tell which function to measure; give --entry one of %s",
                          unit->path, list);
}
