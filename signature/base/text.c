/* Text as people write it: files from any editor, and misspelt names. */
#include "signature/base/text.h"

#include "signature/base/error.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool check_loadable(const char *path, GError **error)
{
    struct stat info;

    if (stat(path, &info) != 0) {
        return signature_fail(error, "cannot read '%s': %s", path, g_strerror(errno));
    }
    if (!S_ISREG(info.st_mode)) {
        return signature_fail(error, "cannot read '%s': it is not a regular file", path);
    }
    if (info.st_size > TEXT_MAX_BYTES) {
        return signature_fail(error, "cannot read '%s': text files are limited to %d MiB", path,
                              TEXT_MAX_BYTES >> 20);
    }
    return true;
}

static char *with_plain_line_ends(const char *text, size_t length)
{
    GString *plain = g_string_sized_new(length + 1);

    for (size_t i = 0; i < length; i++) {
        if (text[i] != '\r') {
            g_string_append_c(plain, text[i]);
        } else if (text[i + 1] != '\n') {
            g_string_append_c(plain, '\n');
        }
    }
    if (plain->len > 0 && plain->str[plain->len - 1] != '\n') {
        g_string_append_c(plain, '\n');
    }
    return g_string_free(plain, FALSE);
}

char *text_load(const char *path, GError **error)
{
    g_autofree char *raw = NULL;
    g_autofree char *converted = NULL;
    size_t length = 0;

    if (!check_loadable(path, error) || !g_file_get_contents(path, &raw, &length, error)) {
        return NULL;
    }
    const char *text = raw;
    if (g_str_has_prefix(raw, "\xff\xfe") || g_str_has_prefix(raw, "\xfe\xff")) {
        converted = g_convert(raw, (gssize)length, "UTF-8", "UTF-16", NULL, &length, NULL);
        text = converted;
    } else if (g_str_has_prefix(raw, "\xef\xbb\xbf")) {
        text += 3;
        length -= 3;
    }
    if (text == NULL || strlen(text) != length) {
        signature_fail(error, "cannot read '%s': it is not a text file", path);
        return NULL;
    }
    return with_plain_line_ends(text, length);
}

/* Counts the insertions, deletions and replacements that turn `a` into `b`, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t length = strlen(b);
    g_autofree size_t *row = g_new(size_t, length + 1);

    for (size_t j = 0; j <= length; j++) {
        row[j] = j;
    }
    for (; *a != '\0'; a++) {
        size_t diagonal = row[0]++;

        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (g_ascii_tolower(*a) != g_ascii_tolower(b[j - 1]));

            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

char *text_suggest(const char *name, const GPtrArray *known)
{
    const char *nearest = NULL;
    size_t least = MAX(2, strlen(name) / 3) + 1;

    for (guint i = 0; i < known->len; i++) {
        size_t distance = edit_distance(name, known->pdata[i]);

        if (distance < least && distance < strlen(name)) {
            least = distance;
            nearest = known->pdata[i];
        }
    }
    if (nearest != NULL) {
        return g_strdup_printf("; did you mean '%s'?", nearest);
    }
    g_autofree char *list = text_join(known, ", ");
    return known->len > 0 ? g_strdup_printf("; the choices are %s", list) : g_strdup("");
}

char *text_join(const GPtrArray *words, const char *separator)
{
    GString *text = g_string_new(NULL);

    for (guint i = 0; i < words->len; i++) {
        g_string_append_printf(text, "%s%s", i > 0 ? separator : "", (char *)words->pdata[i]);
    }
    return g_string_free(text, FALSE);
}

bool text_save(const char *path, const char *text, size_t length, GError **error)
{
    bool is_special =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ||
        (g_file_test(path, G_FILE_TEST_EXISTS) && !g_file_test(path, G_FILE_TEST_IS_REGULAR));
    FILE *file = is_special ? fopen(path, "we") : NULL;
    g_autoptr(GError) cause = NULL;

    if (!is_special) {
        return g_file_set_contents_full(path, text, (gssize)length, G_FILE_SET_CONTENTS_CONSISTENT,
                                        0666, &cause) ||
               signature_fail(error, "cannot write '%s': %s", path, cause->message);
    }
    bool is_written = file != NULL && fwrite(text, 1, length, file) == length;

    return (file != NULL && fclose(file) == 0 && is_written) ||
           signature_fail(error, "cannot write '%s': %s", path, g_strerror(errno));
}
