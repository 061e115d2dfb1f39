/* Reads the list that `--variant` takes. */
#include "harness/catalog/variant.h"

#include "harness/base/error.h"
#include "harness/catalog/catalog.h"

#include <string.h>

/* Names the variant that builds what this one translates, unless it has an option of that name. */
#define BUILD_SETTING "build"

/* One item of the list, while its settings are being multiplied out. */
typedef struct {
    const char *path;
    bool is_named; /* rather than given by path */
    GPtrArray *variants;
} Item;

static void variant_free(void *data)
{
    Variant *variant = data;

    manifest_free(variant->manifest);
    g_ptr_array_unref(variant->settings);
    g_free(variant->word);
    g_free(variant->label);
    g_free(variant);
}

/* Splits at each `separator` outside square brackets, and trims the parts. */
static GStrv split(const char *text, char separator)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    const char *start = text;
    int depth = 0;

    for (const char *at = text; start != NULL; at++) {
        depth += (*at == '[') - (*at == ']');
        if (*at == '\0' || (*at == separator && depth <= 0)) {
            g_autofree char *part = g_strndup(start, (size_t)(at - start));

            g_strv_builder_add(parts, g_strstrip(part));
            start = *at != '\0' ? at + 1 : NULL;
        }
    }
    return g_strv_builder_end(parts);
}

static bool take_build(Manifest *manifest, const char *name, GError **error)
{
    g_autofree char *found = catalog_find(CATALOG_VARIANT, name);
    g_autoptr(Manifest) builder = manifest_load(found != NULL ? found : name, error);

    if (builder == NULL) {
        g_prefix_error(error, BUILD_SETTING "= takes a variant's name or a manifest: ");
        return false;
    }
    if (manifest->steps[STEP_TRANSLATE]->len == 0 || builder->steps[STEP_TRANSLATE]->len > 0) {
        return harness_fail(error,
                            "'%s:" BUILD_SETTING
                            "=%s' needs a translate step in the first, and none in the second",
                            manifest->name, name);
    }
    manifest_take_build(manifest, builder);
    settings_put(manifest->options, BUILD_SETTING, name);
    return true;
}

/* Loads it with any other manifest's build step that `settings` ask for. */
static Manifest *load_manifest(const char *path, const GPtrArray *settings, GError **error)
{
    g_autoptr(Manifest) manifest = manifest_load(path, error);
    g_autoptr(GPtrArray) keys = manifest != NULL ? settings_keys(manifest->options) : NULL;

    for (guint i = 0; manifest != NULL && i < settings->len; i++) {
        const Setting *setting = settings->pdata[i];

        if (g_str_equal(setting->key, BUILD_SETTING) &&
            !g_ptr_array_find_with_equal_func(keys, BUILD_SETTING, g_str_equal, NULL) &&
            !take_build(manifest, setting->value, error)) {
            return NULL;
        }
    }
    return g_steal_pointer(&manifest);
}

bool variant_reload(Variant *variant, const char *path, GError **error)
{
    Manifest *manifest = load_manifest(path, variant->settings, error);

    if (manifest != NULL) {
        settings_put_all(manifest->options, variant->settings);
        manifest_free(variant->manifest);
        variant->manifest = manifest;
    }
    return manifest != NULL;
}

static bool add_variant(const Item *item, const GPtrArray *chosen, GError **error)
{
    g_autoptr(Manifest) manifest = load_manifest(item->path, chosen, error);
    g_autoptr(GString) suffix = g_string_new(NULL);
    g_autofree char *stem = g_path_get_basename(item->path);

    if (manifest == NULL) {
        return false;
    }
    g_autoptr(GPtrArray) keys = settings_keys(manifest->options);
    for (guint i = 0; i < chosen->len; i++) {
        const Setting *setting = chosen->pdata[i];

        if (!g_ptr_array_find_with_equal_func(keys, setting->key, g_str_equal, NULL)) {
            harness_fail_unknown(error, "option", setting->key, keys);
            g_prefix_error(error, "for the variant '%s': ", manifest->name);
            return false;
        }
        settings_put(manifest->options, setting->key, setting->value);
        g_string_append_printf(suffix, ":%s=%s", setting->key, setting->value);
    }
    if (item->is_named) {
        stem[strlen(stem) - strlen(".ini")] = '\0';
    }
    Variant *variant = g_new0(Variant, 1);
    variant->label = g_strconcat(item->is_named ? stem : manifest->name, suffix->str, NULL);
    variant->word = g_strconcat(item->is_named ? stem : manifest->path, suffix->str, NULL);
    variant->manifest = g_steal_pointer(&manifest);
    variant->settings = settings_new();
    settings_put_all(variant->settings, chosen);
    g_ptr_array_add(item->variants, variant);
    return item->variants->len <= MAX_VARIANTS ||
           harness_fail(error, "a run is limited to %d variants", MAX_VARIANTS);
}

static GStrv split_values(const char *value, GError **error)
{
    if (*value != '[') {
        return g_strdupv((char *[]){ (char *)value, NULL });
    }
    if (!g_str_has_suffix(value, "]") || g_str_equal(value, "[]")) {
        harness_fail(error, "cannot read the list '%s'; write one as in [16,32,64]", value);
        return NULL;
    }
    g_autofree char *inside = g_strndup(value + 1, strlen(value) - 2);
    return split(inside, ',');
}

/* Adds a variant for every way of choosing a value for each of `settings`. */
static bool multiply_out(const Item *item, char *const *settings, GPtrArray *chosen, GError **error)
{
    if (*settings == NULL) {
        return add_variant(item, chosen, error);
    }
    g_auto(GStrv) sides = g_strsplit(*settings, "=", 2);
    if (g_strv_length(sides) != 2) {
        return harness_fail(error, "cannot read the setting '%s'; write one as in mine:tile=32",
                            *settings);
    }
    g_auto(GStrv) values = split_values(g_strstrip(sides[1]), error);
    for (char **value = values; values != NULL && *value != NULL; value++) {
        settings_put(chosen, g_strstrip(sides[0]), *value);
        if (!multiply_out(item, settings + 1, chosen, error)) {
            return false;
        }
    }
    return values != NULL;
}

static bool add_item(GPtrArray *variants, const char *text, GError **error)
{
    bool is_file = g_file_test(text, G_FILE_TEST_IS_REGULAR); /* its path may hold a colon */
    g_auto(GStrv) parts = split(text, is_file ? '\0' : ':');
    g_autofree char *found = catalog_find(CATALOG_VARIANT, parts[0]);
    g_autoptr(GPtrArray) chosen = settings_new();
    Item item = { found != NULL ? found : parts[0], found != NULL, variants };

    if (found == NULL && strchr(parts[0], '/') == NULL && !g_str_has_suffix(parts[0], ".ini")) {
        g_autoptr(GPtrArray) known = catalog_names(CATALOG_VARIANT);

        return strchr(parts[0], '=') != NULL
                   ? harness_fail(error,
                                  "'%s' is no variant; join settings with ':', as in "
                                  "mine:a=1:b=2",
                                  parts[0])
                   : harness_fail_unknown(error, "variant", parts[0], known);
    }
    return multiply_out(&item, parts + 1, chosen, error);
}

static bool check_labels(const GPtrArray *variants, GError **error)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (guint i = 0; i < variants->len; i++) {
        const Variant *variant = variants->pdata[i];

        if (!g_hash_table_add(seen, variant->label)) {
            return harness_fail(error, "two variants are called '%s'; drop one, or change its name",
                                variant->label);
        }
    }
    return variants->len > 0 || harness_fail(error, "--variant names no variant");
}

GPtrArray *variants_parse(const char *list, GError **error)
{
    g_autoptr(GPtrArray) variants = g_ptr_array_new_with_free_func(variant_free);
    g_auto(GStrv) items = split(list, ',');

    for (char **item = items; *item != NULL; item++) {
        if (**item != '\0' && !add_item(variants, *item, error)) {
            return NULL;
        }
    }
    return check_labels(variants, error) ? g_steal_pointer(&variants) : NULL;
}

static bool find_label(const GPtrArray *variants, const char *label, guint *index)
{
    for (*index = 0; *index < variants->len; ++*index) {
        if (g_str_equal(((const Variant *)variants->pdata[*index])->label, label)) {
            return true;
        }
    }
    return false;
}

bool variants_include(GPtrArray *variants, const char *word, guint *index, GError **error)
{
    if (find_label(variants, word, index)) {
        return true;
    }
    g_autoptr(GPtrArray) named = variants_parse(word, error);
    if (named == NULL) {
        g_prefix_error(error, "--baseline: ");
        return false;
    }
    if (named->len != 1) {
        return harness_fail(error, "--baseline takes one variant, but '%s' makes %u", word,
                            named->len);
    }
    const Variant *baseline = named->pdata[0];
    if (find_label(variants, baseline->label, index)) {
        return g_str_equal(baseline->word, ((const Variant *)variants->pdata[*index])->word) ||
               harness_fail(error,
                            "the baseline and a variant are both called '%s'; change one's name",
                            baseline->label);
    }
    g_ptr_array_insert(variants, 0, g_ptr_array_steal_index(named, 0));
    *index = 0;
    return true;
}

static void expand_label(GPtrArray *labels, const char *label)
{
    const char *open = strstr(label, "=[");
    const char *close = open != NULL ? strchr(open, ']') : NULL;

    if (close == NULL || labels->len > MAX_VARIANTS) {
        g_ptr_array_add(labels, g_strdup(label));
        return;
    }
    g_autofree char *inside = g_strndup(open + 2, (size_t)(close - open - 2));
    g_auto(GStrv) values = g_strsplit(inside, ",", -1);
    for (char **value = values; *value != NULL && labels->len <= MAX_VARIANTS; value++) {
        g_autofree char *chosen =
            g_strdup_printf("%.*s=%s%s", (int)(open - label), label, g_strstrip(*value), close + 1);

        expand_label(labels, chosen);
    }
}

GPtrArray *variants_expand_labels(const char *list)
{
    GPtrArray *labels = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) items = split(list, ',');

    for (char **item = items; *item != NULL; item++) {
        if (**item != '\0') {
            expand_label(labels, *item);
        }
    }
    return labels;
}
