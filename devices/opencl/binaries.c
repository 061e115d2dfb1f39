/* Keeps built programs on disk. A file holds a SHA-256 in hex, then the binary. The digest covers
 * the name too, so that no file can stand in for another. */
#include "devices/opencl/binaries.h"

#include "devices/base/cache.h"

#include <string.h>
#include <utime.h>

#define DIGEST_LENGTH 64

char *binaries_path_of(const char *facts)
{
    g_autofree char *key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, facts, -1);
    g_autofree char *folder = cache_folder(CACHE_PROGRAMS);

    return g_build_filename(folder, key, NULL);
}

static char *digest_of(const char *path, GBytes *binary)
{
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *own = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, binary);
    g_autofree char *both = g_strconcat(name, own, NULL);

    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
}

char *binaries_path(const Device *device, const char *source, const char *options)
{
    /* The key could not cover what an included file says. */
    if (g_regex_match_simple("#\\s*include", source, G_REGEX_RAW, 0)) {
        return NULL;
    }
    g_autofree char *facts = g_strjoin("\n", device->name, device->version, device->driver,
                                       device->platform_version, options, source, NULL);

    return binaries_path_of(facts);
}

GBytes *binaries_load(const char *path)
{
    g_autofree char *contents = NULL;
    size_t size = 0;

    if (!g_file_get_contents(path, &contents, &size, NULL) || size <= DIGEST_LENGTH) {
        return NULL;
    }
    utime(path, NULL); /* the cache drops what has gone unused for longest */
    g_autoptr(GBytes) binary = g_bytes_new(contents + DIGEST_LENGTH, size - DIGEST_LENGTH);
    g_autofree char *digest = digest_of(path, binary);
    return memcmp(digest, contents, DIGEST_LENGTH) == 0 ? g_steal_pointer(&binary) : NULL;
}

void binaries_store(const char *path, GBytes *binary)
{
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *digest = digest_of(path, binary);
    g_autoptr(GString) contents = g_string_new(digest);

    g_string_append_len(contents, g_bytes_get_data(binary, NULL), (gssize)g_bytes_get_size(binary));
    g_mkdir_with_parents(folder, 0700);
    /* This renames a finished file into place, so two writers cannot mix. */
    g_file_set_contents_full(path, contents->str, (gssize)contents->len,
                             G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
                             0600, NULL);
    cache_trim(CACHE_PROGRAMS, NULL);
}
