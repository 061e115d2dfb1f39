/* Keeps source and generated code in a results folder. */
#include "results/record/listing.h"

#include <string.h>

#define DIGEST_LENGTH 20

static char *path_of(const char *folder, const char *digest)
{
    return g_strdup_printf("%s/code/%s.txt", folder, digest);
}

char *listing_store(const char *folder, const char *text, GError **error)
{
    g_autofree char *sum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
    g_autofree char *digest = g_strndup(sum, DIGEST_LENGTH);
    g_autofree char *path = path_of(folder, digest);
    g_autofree char *parent = g_path_get_dirname(path);

    g_mkdir_with_parents(parent, 0777);
    if (!g_file_test(path, G_FILE_TEST_EXISTS) &&
        !g_file_set_contents_full(
            path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING,
            0666, error)) {
        return NULL;
    }
    return g_steal_pointer(&digest);
}

char *listing_load(const char *folder, const char *digest)
{
    char *text = NULL;

    if (digest == NULL || digest[strspn(digest, "0123456789abcdef")] != '\0') {
        return NULL;
    }
    g_autofree char *path = path_of(folder, digest);
    return g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}
