/* Reads and checks a variant's manifest. */
#include "harness/catalog/manifest.h"

#include "harness/base/error.h"
#include "harness/base/keys.h"
#include "harness/base/paths.h"
#include "harness/base/template.h"
#include "signature/base/text.h"
#include "signature/entry.h"

#include <string.h>

#define GROUP "variant"
#define HOST_SUFFIX ".host.c"
#define MAX_COMMANDS 99

const Input manifest_inputs[] = {
    { "c", ".c", HOST_SUFFIX },         { "opencl", ".cl", HOST_SUFFIX },
    { "csharp", ".cs", HOST_SUFFIX },   { "cpp", ".cpp", HOST_SUFFIX },
    { "blas", ".blas.c", HOST_SUFFIX }, { "halide", ".halide.cpp", HOST_SUFFIX },
    { "glsl", ".comp", ".glsl.c" },     { NULL, NULL, NULL },
};

const char *const manifest_step_keys[N_STEPS] = { "translate", "build", "explain" };

static void setting_free(void *data)
{
    Setting *setting = data;

    g_free(setting->key);
    g_free(setting->value);
    g_free(setting);
}

GPtrArray *settings_new(void)
{
    return g_ptr_array_new_with_free_func(setting_free);
}

void settings_put(GPtrArray *settings, const char *key, const char *value)
{
    for (guint i = 0; i < settings->len; i++) {
        Setting *setting = settings->pdata[i];

        if (g_str_equal(setting->key, key)) {
            g_free(setting->value);
            setting->value = g_strdup(value);
            return;
        }
    }
    Setting added = { g_strdup(key), g_strdup(value) };
    g_ptr_array_add(settings, g_memdup2(&added, sizeof added));
}

GPtrArray *settings_keys(const GPtrArray *settings)
{
    GPtrArray *keys = g_ptr_array_new();

    for (guint i = 0; i < settings->len; i++) {
        g_ptr_array_add(keys, ((const Setting *)settings->pdata[i])->key);
    }
    return keys;
}

static bool check_keys(GKeyFile *file, char *const *keys, GError **error)
{
    static const char *const groups[] = { GROUP, "options", "environment", NULL };
    static const char *const known[] = { "name",       "summary", "input",    "target",
                                         "requires",   "install", "depends",  "translate",
                                         "translated", "build",   "adaptive", "explain",
                                         "run",        "rewrite", NULL };
    g_auto(GStrv) present = g_key_file_get_groups(file, NULL);

    for (char **group = present; *group != NULL; group++) {
        if (!harness_check_choice("section", *group, groups, error)) {
            return false;
        }
    }
    for (; keys != NULL && *keys != NULL; keys++) {
        if (g_strv_contains((const char *const *)keys + 1, *keys)) {
            return harness_fail(error,
                                "the key '%s' stands twice; a step's further commands are "
                                "numbered, as in 'build.2'",
                                *keys);
        }
        if (!g_regex_match_simple("^(translate|build|explain)\\.[1-9][0-9]?$", *keys, G_REGEX_RAW,
                                  0) &&
            !harness_check_choice("key", *keys, known, error)) {
            return false;
        }
    }
    return true;
}

static bool read_words(GKeyFile *file, const char *key, GStrv *words, GError **error)
{
    g_autofree char *text = keys_text(file, GROUP, key, "");

    if (*text == '\0') {
        *words = g_new0(char *, 1);
    } else if (!g_shell_parse_argv(text, NULL, words, error)) {
        g_prefix_error(error, "in '%s': ", key);
        return false;
    }
    return true;
}

static bool check_no_shell(const char *key, char *const *words, GError **error)
{
    static const char *const operators[] = { "&&", "||", ";",  "|",    ">",
                                             ">>", "<",  "2>", "2>&1", NULL };

    for (; *words != NULL; words++) {
        if (g_strv_contains(operators, *words)) {
            return harness_fail(
                error,
                "'%s' has '%s', but no shell runs it; call a script for a pipe or a redirection, "
                "and write a further command as '%s.2'",
                key, *words, key);
        }
    }
    return true;
}

static bool read_step(GKeyFile *file, const char *step, GPtrArray *commands, GError **error)
{
    for (int number = 0; number <= MAX_COMMANDS; number++) {
        g_autofree char *key = number > 0 ? g_strdup_printf("%s.%d", step, number) : g_strdup(step);
        g_auto(GStrv) words = NULL;

        if (!read_words(file, key, &words, error) || !check_no_shell(step, words, error)) {
            return false;
        }
        if (*words != NULL) {
            g_ptr_array_add(commands, g_steal_pointer(&words));
        }
    }
    return true;
}

static GPtrArray *read_settings(GKeyFile *file, const char *group)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file, group, NULL, NULL);
    GPtrArray *settings = settings_new();

    for (char **key = keys; key != NULL && *key != NULL; key++) {
        g_autofree char *value = keys_value(file, group, *key, "");

        settings_put(settings, *key, value);
    }
    return settings;
}

static bool read_input(Manifest *manifest, GKeyFile *file, GError **error)
{
    g_autofree char *name = keys_value(file, GROUP, "input", manifest_inputs[0].name);
    g_autoptr(GPtrArray) known = g_ptr_array_new();

    for (const Input *input = manifest_inputs; input->name != NULL; input++) {
        if (g_str_equal(input->name, name)) {
            manifest->input = input;
            return true;
        }
        g_ptr_array_add(known, (char *)input->name);
    }
    return harness_fail_unknown(error, "input", name, known);
}

static bool read_rewrites(Manifest *manifest, GKeyFile *file, GError **error)
{
    static const char *const known[] = { "serial", "scop", "expand", "c89", "cpp", NULL };
    bool ok = read_words(file, "rewrite", &manifest->rewrites, error);

    for (char **name = manifest->rewrites; ok && *name != NULL; name++) {
        ok = harness_check_choice("rewrite", *name, known, error);
    }
    return ok;
}

static bool check_placeholders(Manifest *manifest, GKeyFile *file, const char *group,
                               GError **error)
{
    g_autoptr(GPtrArray) settings = read_settings(file, group);
    g_autoptr(GPtrArray) known = settings_keys(manifest->options);
    guint n_options = known->len;

    for (const char *const *name = template_builtins; *name != NULL; name++) {
        g_ptr_array_add(known, (char *)*name);
    }
    for (guint i = 0; i < settings->len; i++) {
        const Setting *setting = settings->pdata[i];
        g_autoptr(GPtrArray) names = template_names(setting->value);

        for (guint k = 0; k < names->len; k++) {
            guint index = 0;

            if (!g_ptr_array_find_with_equal_func(known, names->pdata[k], g_str_equal, &index)) {
                harness_fail_unknown(error, "placeholder", names->pdata[k], known);
                g_prefix_error(error, "in '%s': ", setting->key);
                return false;
            }
            manifest->needs_host |= index >= n_options && g_str_equal(names->pdata[k], "host");
            manifest->needs_offloaders |=
                index >= n_options && g_str_has_suffix(names->pdata[k], "_offload");
        }
    }
    return true;
}

static bool runs_only_compilers(const Manifest *manifest)
{
    static const char *const compilers[] = { "{cc}", "{cxx}", "{clang}", NULL };
    bool does = true;

    for (Step step = STEP_TRANSLATE; step <= STEP_BUILD; step++) {
        for (guint i = 0; i < manifest->steps[step]->len; i++) {
            char *const *words = manifest->steps[step]->pdata[i];

            does &= *words == NULL || g_strv_contains(compilers, *words);
        }
    }
    return does;
}

static bool read_manifest(Manifest *manifest, GKeyFile *file, GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(file, GROUP, NULL, NULL);

    manifest->name = keys_value(file, GROUP, "name", "");
    manifest->summary = keys_text(file, GROUP, "summary", "");
    manifest->target = keys_value(file, GROUP, "target", "");
    manifest->adaptive = keys_value(file, GROUP, "adaptive", "no");
    manifest->install = keys_text(file, GROUP, "install", "");
    manifest->translated = keys_value(file, GROUP, "translated", "{dir}/out.c");
    manifest->options = read_settings(file, "options");
    manifest->environment = read_settings(file, "environment");
    for (guint i = 0; i < manifest->options->len; i++) {
        manifest->needs_offloaders |=
            strstr(((const Setting *)manifest->options->pdata[i])->value, "_offload}") != NULL;
    }
    for (Step step = 0; step < N_STEPS; step++) {
        manifest->steps[step] = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
        if (!read_step(file, manifest_step_keys[step], manifest->steps[step], error)) {
            return false;
        }
    }
    if (!check_keys(file, keys, error) || !read_input(manifest, file, error) ||
        !read_words(file, "requires", &manifest->required, error) ||
        !read_words(file, "depends", &manifest->depends, error) ||
        !read_rewrites(manifest, file, error) || !read_words(file, "run", &manifest->run, error) ||
        !check_no_shell("run", manifest->run, error)) {
        return false;
    }
    manifest->lists_its_tools = *manifest->depends != NULL || runs_only_compilers(manifest);
    if (*manifest->name == '\0' || manifest->steps[STEP_BUILD]->len == 0) {
        return harness_fail(error, "its [" GROUP "] section needs a '%s'",
                            *manifest->name == '\0' ? "name" : "build");
    }
    return check_placeholders(manifest, file, GROUP, error) &&
           check_placeholders(manifest, file, "environment", error);
}

static char *find_root(const char *manifest_path)
{
    char *root = paths_git_root(".");

    root = root != NULL ? root : paths_git_root(manifest_path);
    return root != NULL ? root : g_get_current_dir();
}

Manifest *manifest_load(const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = keys_load(path, error);
    g_autoptr(Manifest) manifest = g_new0(Manifest, 1);

    if (file == NULL) {
        return NULL;
    }
    manifest->path = paths_absolute(path);
    manifest->root = find_root(manifest->path);
    manifest->prefix = paths_installed(".");
    if (!read_manifest(manifest, file, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&manifest);
}

Manifest *manifest_load_own(const char *name, GError **error)
{
    g_autofree char *relative = g_strdup_printf("share/breakeven/%s.ini", name);
    g_autofree char *path = paths_installed(relative);

    return manifest_load(path, error);
}

/* Returns `first`, and then the builder's `words` as they have to be in another manifest. */
static GStrv adopt_words(char *const *first, char *const *words, const Manifest *manifest,
                         const Manifest *builder)
{
    g_autoptr(GStrvBuilder) all = g_strv_builder_new();
    g_autofree char *folder = g_path_get_dirname(builder->path);

    for (; first != NULL && *first != NULL; first++) {
        g_strv_builder_add(all, *first);
    }
    for (; *words != NULL; words++) {
        g_autoptr(GString) word = g_string_new(*words);

        g_string_replace(word, "{source}", manifest->translated, 0);
        g_string_replace(word, "{manifest_dir}", folder, 0);
        if (g_str_has_prefix(word->str, "./") || g_str_has_prefix(word->str, "../")) {
            g_string_prepend(g_string_prepend_c(word, '/'), folder);
        }
        g_strv_builder_add(all, word->str);
    }
    return g_strv_builder_end(all);
}

void settings_put_all(GPtrArray *settings, const GPtrArray *more)
{
    for (guint i = 0; i < more->len; i++) {
        const Setting *setting = more->pdata[i];

        settings_put(settings, setting->key, setting->value);
    }
}

void manifest_take_build(Manifest *manifest, const Manifest *builder)
{
    g_auto(GStrv) required = manifest->required;
    g_auto(GStrv) depends = manifest->depends;

    g_ptr_array_set_size(manifest->steps[STEP_BUILD], 0);
    for (guint i = 0; i < builder->steps[STEP_BUILD]->len; i++) {
        g_ptr_array_add(manifest->steps[STEP_BUILD],
                        adopt_words(NULL, builder->steps[STEP_BUILD]->pdata[i], manifest, builder));
    }
    manifest->required = adopt_words(required, builder->required, manifest, builder);
    manifest->depends = adopt_words(depends, builder->depends, manifest, builder);
    settings_put_all(manifest->options, builder->options);
    settings_put_all(manifest->environment, builder->environment);
    g_free(manifest->target);
    g_free(manifest->install);
    manifest->target = g_strdup(builder->target);
    manifest->install = g_strdup(builder->install);
    manifest->lists_its_tools &= builder->lists_its_tools;
    manifest->needs_offloaders |= builder->needs_offloaders;
}

bool manifest_takes(const Manifest *manifest, const char *path)
{
    return !manifest->needs_host && (g_str_equal(manifest->input->suffix, ".c") ||
                                     (path_is_cpp(manifest->input->suffix) && path_is_cpp(path)));
}

bool manifest_builds_with(const Manifest *manifest, const char *flag)
{
    bool does = false;

    for (guint i = 0; i < manifest->steps[STEP_BUILD]->len; i++) {
        does |= g_strv_contains(manifest->steps[STEP_BUILD]->pdata[i], flag);
    }
    return does;
}

void manifest_free(Manifest *manifest)
{
    if (manifest == NULL) {
        return;
    }
    for (Step step = 0; step < N_STEPS; step++) {
        g_clear_pointer(&manifest->steps[step], g_ptr_array_unref);
    }
    g_clear_pointer(&manifest->options, g_ptr_array_unref);
    g_clear_pointer(&manifest->environment, g_ptr_array_unref);
    g_strfreev(manifest->required);
    g_strfreev(manifest->depends);
    g_strfreev(manifest->rewrites);
    g_strfreev(manifest->run);
    g_free(manifest->translated);
    g_free(manifest->install);
    g_free(manifest->target);
    g_free(manifest->summary);
    g_free(manifest->name);
    g_free(manifest->adaptive);
    g_free(manifest->prefix);
    g_free(manifest->root);
    g_free(manifest->path);
    g_free(manifest);
}
