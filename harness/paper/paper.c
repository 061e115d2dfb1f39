/* Reads and checks the file that describes a paper. */
#include "harness/paper/paper.h"

#include "harness/base/error.h"
#include "harness/base/keys.h"
#include "harness/base/paths.h"
#include "harness/options/options.h"

#include <string.h>

typedef struct {
    Paper *paper;
    GKeyFile *file;
    const char *folder;
    const char *group;
} Reader;

static const char *read_raw(const Reader *reader, const char *key)
{
    g_autofree char *raw = keys_text(reader->file, reader->group, key, "");
    g_autofree char *text = g_utf8_make_valid(raw, -1);

    return g_string_chunk_insert(reader->paper->texts, text);
}

/* "C#" and "Figure #3" hold no comment. Nor does a semicolon start one where it parts a list. */
static const char *read_key(const Reader *reader, const char *key)
{
    bool is_list =
        g_strv_contains((const char *[]){ "variants", "workloads", "labels", NULL }, key);
    g_autoptr(GRegex) comment =
        g_regex_new(is_list ? "\\s+#(?!\\d).*" : "\\s+(#(?!\\d)|;).*", G_REGEX_RAW, 0, NULL);
    g_autofree char *text =
        g_regex_replace_literal(comment, read_raw(reader, key), -1, 0, "", 0, NULL);

    return g_string_chunk_insert(reader->paper->texts, text);
}

/* The first `n_required` of the keys must be there. */
static bool check_keys(const Reader *reader, const char *const *known, int n_required,
                       GError **error)
{
    g_auto(GStrv) keys = g_key_file_get_keys(reader->file, reader->group, NULL, NULL);
    bool ok = true;

    for (char **key = keys; ok && key != NULL && *key != NULL; key++) {
        ok = harness_check_choice("key", *key, known, error);
    }
    for (int i = 0; ok && i < n_required; i++) {
        ok =
            *read_key(reader, known[i]) != '\0' || harness_fail(error, "'%s' is missing", known[i]);
    }
    return ok;
}

static GStrv read_command(const Reader *reader, const char *more_key, GError **error)
{
    /* A shell's comment ends with its line. */
    g_autofree char *line =
        g_strconcat(read_raw(reader, "command"), " \n ", read_raw(reader, more_key), NULL);
    g_auto(GStrv) words = NULL;

    if (!g_shell_parse_argv(line, NULL, &words, error) ||
        !harness_check_choice("command", words[0],
                              (const char *[]){ "run", "sweep", "check", NULL }, error)) {
        return NULL;
    }
    for (char **word = words; *word != NULL; word++) {
        GString *filled = g_string_new(*word);

        g_string_replace(filled, "{paper_dir}", reader->folder, 0);
        g_free(*word);
        *word = g_string_free(filled, FALSE);
    }
    return g_steal_pointer(&words);
}

static bool read_experiment(const Reader *reader, const char *name, GError **error)
{
    Experiment *experiment = g_new0(Experiment, 1);

    g_ptr_array_add(reader->paper->experiments, experiment);
    experiment->name = name;
    return check_keys(reader, (const char *[]){ "command", "full", "quick", NULL }, 1, error) &&
           (experiment->words[false] = read_command(reader, "full", error)) != NULL &&
           (experiment->words[true] = read_command(reader, "quick", error)) != NULL;
}

static Exhibit *add_exhibit(const Reader *reader, const char *name)
{
    const Exhibit exhibit = { .name = name,
                              .title = *read_key(reader, "title") != '\0'
                                           ? read_key(reader, "title")
                                           : name,
                              .claim = read_key(reader, "claim"),
                              .note = read_key(reader, "note"),
                              .on_cpu = read_key(reader, "on_cpu"),
                              .variants = read_key(reader, "variants"),
                              .workloads = read_key(reader, "workloads"),
                              .summaries = g_ptr_array_new(),
                              .baselines = read_key(reader, "baseline"),
                              .labels = read_key(reader, "labels") };
    Exhibit *added = g_memdup2(&exhibit, sizeof exhibit);

    g_ptr_array_add(reader->paper->exhibits, added);
    return added;
}

static bool read_summaries(const Reader *reader, Exhibit *exhibit, GError **error)
{
    const char *list = read_key(reader, "tables");
    g_autoptr(GPtrArray) wanted =
        options_split((char *[]){ (char *)(*list != '\0' ? list : summaries->name), NULL });
    g_autoptr(GPtrArray) known = g_ptr_array_new();
    guint index = 0;

    for (const Summary *summary = summaries; summary->name != NULL; summary++) {
        g_ptr_array_add(known, (char *)summary->name);
    }
    for (guint i = 0; i < wanted->len; i++) {
        if (!harness_find("table", wanted->pdata[i], known, &index, error)) {
            return false;
        }
        g_ptr_array_add(exhibit->summaries, (Summary *)&summaries[index]);
    }
    return true;
}

static bool read_figure(const Reader *reader, const char *name, GError **error)
{
    static const char *const keys[] = { "experiment", "kind",   "title",    "claim",
                                        "note",       "on_cpu", "variants", "workloads",
                                        "baseline",   "labels", "tables",   NULL };
    const GPtrArray *experiments = reader->paper->experiments;
    g_autoptr(GPtrArray) experiment_names = g_ptr_array_new();
    g_autoptr(GPtrArray) known_kinds = kind_names();
    Exhibit *exhibit = add_exhibit(reader, name);
    guint experiment = 0;
    guint kind = 0;

    for (guint i = 0; i < experiments->len; i++) {
        g_ptr_array_add(experiment_names,
                        (char *)((const Experiment *)experiments->pdata[i])->name);
    }
    if (!check_keys(reader, keys, 2, error) ||
        !harness_find("experiment", read_key(reader, "experiment"), experiment_names, &experiment,
                      error) ||
        !harness_find("kind", read_key(reader, "kind"), known_kinds, &kind, error)) {
        return false;
    }
    exhibit->experiment = experiments->pdata[experiment];
    exhibit->kind = &kinds[kind];
    return read_summaries(reader, exhibit, error);
}

/* Experiments are read in a first pass, so that a figure may stand before its own. */
static bool read_group(const Reader *reader, bool is_first_pass, GError **error)
{
    g_auto(GStrv) parts =
        g_regex_split_simple("^\\s*(experiment|figure|accesses)\\s+(\\w[-\\w]{0,99})\\s*$",
                             reader->group, G_REGEX_RAW, 0);

    if (g_str_equal(reader->group, "paper")) {
        return check_keys(reader, (const char *[]){ "title", "authors", "hardware", NULL }, 1,
                          error);
    }
    if (g_strv_length(parts) < 3) {
        return harness_fail(error, "a section is [paper], [experiment NAME], [figure NAME] or "
                                   "[accesses NAME], with letters, digits and '-' in NAME");
    }
    const char *name = g_string_chunk_insert(reader->paper->texts, parts[2]);

    if (g_str_equal(parts[1], "experiment") != is_first_pass) {
        return true;
    }
    if (g_str_equal(parts[1], "accesses")) {
        add_exhibit(reader, name);
        return check_keys(reader, (const char *[]){ "workloads", "title", "claim", "note", NULL },
                          1, error);
    }
    return (is_first_pass ? read_experiment : read_figure)(reader, name, error);
}

static void experiment_free(void *data)
{
    Experiment *experiment = data;

    g_strfreev(experiment->words[false]);
    g_strfreev(experiment->words[true]);
    g_free(experiment);
}

static void exhibit_free(void *exhibit)
{
    g_ptr_array_unref(((Exhibit *)exhibit)->summaries);
    g_free(exhibit);
}

static bool read_groups(Reader reader, GError **error)
{
    g_auto(GStrv) groups = g_key_file_get_groups(reader.file, NULL);

    for (int pass = 0; pass < 2; pass++) {
        for (char **group = groups; *group != NULL; group++) {
            reader.group = *group;
            if (!read_group(&reader, pass == 0, error)) {
                g_prefix_error(error, "[%s]: ", *group);
                return false;
            }
        }
    }
    return (*reader.paper->title != '\0' && reader.paper->exhibits->len > 0) ||
           harness_fail(error, "it needs a [paper] with a title, and at least one figure");
}

Paper *paper_load(const char *path, GError **error)
{
    g_autoptr(GKeyFile) file = keys_load(path, error);
    g_autofree char *absolute = paths_absolute(path);
    g_autofree char *folder = g_path_get_dirname(absolute);
    g_autofree char *name = g_path_get_basename(path);
    g_autoptr(Paper) paper = g_new0(Paper, 1);
    const Reader reader = { paper, file, folder, "paper" };

    paper->texts = g_string_chunk_new(1 << 12);
    paper->experiments = g_ptr_array_new_with_free_func(experiment_free);
    paper->exhibits = g_ptr_array_new_with_free_func(exhibit_free);
    if (file == NULL) {
        return NULL;
    }
    paper->name = g_string_chunk_insert_len(
        paper->texts, name,
        (gssize)(strlen(name) - (g_str_has_suffix(name, ".ini") ? strlen(".ini") : 0)));
    paper->title = read_key(&reader, "title");
    paper->authors = read_key(&reader, "authors");
    paper->hardware = read_key(&reader, "hardware");
    if (!read_groups(reader, error)) {
        g_prefix_error(error, "%s: ", path);
        return NULL;
    }
    return g_steal_pointer(&paper);
}

void paper_free(Paper *paper)
{
    g_ptr_array_unref(paper->exhibits);
    g_ptr_array_unref(paper->experiments);
    g_string_chunk_free(paper->texts);
    g_free(paper);
}
