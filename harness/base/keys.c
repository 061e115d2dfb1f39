/* Reads key files as people write them. */
#include "harness/base/keys.h"

#include "signature/base/text.h"

char *keys_text(GKeyFile *file, const char *group, const char *key, const char *otherwise)
{
    char *value = g_key_file_get_value(file, group, key, NULL);

    return value != NULL ? g_strstrip(value) : g_strdup(otherwise);
}

char *keys_value(GKeyFile *file, const char *group, const char *key, const char *otherwise)
{
    g_autofree char *text = keys_text(file, group, key, otherwise);
    g_autoptr(GRegex) form =
        g_regex_new("^(?|\"([^\"]*)\"|'([^']*)'|(.*?))(?:\\s+[#;].*)?$", G_REGEX_RAW, 0, NULL);

    return g_regex_replace(form, text, -1, 0, "\\1", 0, NULL);
}

GKeyFile *keys_load(const char *path, GError **error)
{
    g_autofree char *text = text_load(path, error);
    g_autoptr(GKeyFile) file = g_key_file_new();
    g_autoptr(GRegex) comment = g_regex_new("^[ \\t]*;", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);

    if (text == NULL) {
        return NULL;
    }
    g_autofree char *hashed = g_regex_replace_literal(comment, text, -1, 0, "#", 0, NULL);
    g_autoptr(GString) plain = g_string_new(hashed);
    g_string_replace(plain, "\xc2\xa0", " ", 0); /* a space that does not break, from a web page */
    if (!g_key_file_load_from_data(file, plain->str, plain->len, G_KEY_FILE_KEEP_TRANSLATIONS,
                                   error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&file);
}
