/* Finds our cache, and holds it to its limit. */
#include "devices/base/cache.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define DEFAULT_LIMIT_BYTES 0x1p31

typedef struct {
    char *path;
    double age;
    double size_bytes;
} CacheEntry;

char *cache_folder(const char *part)
{
    const char *chosen = g_getenv(ENV_CACHE_DIR);

    if (chosen != NULL && *chosen != '\0') {
        return g_build_filename(chosen, part, NULL);
    }
    return g_build_filename(g_get_user_cache_dir(), "breakeven", part, NULL);
}

static bool read_limit(double *limit_bytes, GError **error)
{
    static const char prefixes[] = "KMGT";
    const char *text = g_getenv(ENV_CACHE_LIMIT);
    char *unit = NULL;

    *limit_bytes = DEFAULT_LIMIT_BYTES;
    if (text == NULL || *text == '\0') {
        return true;
    }
    if (!g_regex_match_simple("^\\d+(\\.\\d+)? ?([KMGT]i?)?B?$", text,
                              G_REGEX_RAW | G_REGEX_CASELESS, 0)) {
        return device_fail(error, DEVICE_ERROR_FAILED,
                           "cannot read " ENV_CACHE_LIMIT "=%s; write a size as in 500M or 2G",
                           text);
    }
    *limit_bytes = g_ascii_strtod(text, &unit);
    unit += *unit == ' ';
    const char *prefix = *unit != '\0' ? strchr(prefixes, g_ascii_toupper(*unit)) : NULL;
    *limit_bytes = ldexp(*limit_bytes, prefix != NULL ? 10 * (int)(prefix - prefixes + 1) : 0);
    return true;
}

/* Returns the bytes of all that is at `path`, and removes it if asked to. Links are not followed.
 */
static double walk(const char *path, bool removes)
{
    struct stat info = { 0 };
    g_autoptr(GDir) dir =
        lstat(path, &info) == 0 && S_ISDIR(info.st_mode) ? g_dir_open(path, 0, NULL) : NULL;
    double size_bytes = fmax((double)info.st_blocks * 512, (double)info.st_size);
    const char *name = NULL;

    while (dir != NULL && (name = g_dir_read_name(dir)) != NULL) {
        g_autofree char *inner = g_build_filename(path, name, NULL);

        size_bytes += walk(inner, removes);
    }
    if (removes) {
        remove(path);
    }
    return size_bytes;
}

static void entry_clear(void *entry)
{
    g_free(((CacheEntry *)entry)->path);
}

static int compare_ages(const void *a, const void *b)
{
    return (((const CacheEntry *)a)->age > ((const CacheEntry *)b)->age) -
           (((const CacheEntry *)a)->age < ((const CacheEntry *)b)->age);
}

/* Only what is named by a digest is ours, wherever the user has pointed the cache. */
static GArray *list_entries(const char *folder)
{
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(CacheEntry));
    g_autoptr(GDir) dir = g_dir_open(folder, 0, NULL);
    const char *name = NULL;

    g_array_set_clear_func(entries, entry_clear);
    while (dir != NULL && (name = g_dir_read_name(dir)) != NULL) {
        g_autofree char *path = g_build_filename(folder, name, NULL);
        struct stat info;

        if (strspn(name, "0123456789abcdef") >= 32 && lstat(path, &info) == 0) {
            CacheEntry entry = { g_strdup(path),
                                 -(double)info.st_mtim.tv_sec - 1e-9 * (double)info.st_mtim.tv_nsec,
                                 walk(path, false) };

            g_array_append_val(entries, entry);
        }
    }
    g_array_sort(entries, compare_ages);
    return entries;
}

bool cache_trim(const char *part, GError **error)
{
    g_autofree char *folder = cache_folder(part);
    g_autoptr(GArray) entries = list_entries(folder);
    double limit_bytes = 0;
    double total_bytes = 0;
    bool ok = read_limit(&limit_bytes, error);

    for (guint i = 0; i < entries->len; i++) {
        const CacheEntry *entry = &g_array_index(entries, CacheEntry, i);

        total_bytes += entry->size_bytes;
        if (total_bytes > limit_bytes / 2) {
            walk(entry->path, true);
        }
    }
    return ok;
}
