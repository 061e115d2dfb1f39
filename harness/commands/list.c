/* breakeven list. It parses no C, so that it answers at once. */
#include "harness/base/error.h"
#include "harness/catalog/catalog.h"
#include "harness/catalog/manifest.h"
#include "harness/catalog/work.h"
#include "harness/catalog/workload.h"
#include "harness/commands/commands.h"
#include "harness/paper/paper.h"
#include "results/base/columns.h"
#include "signature/base/text.h"

#include <stdio.h>

/* Returns the first sentence of the comment that a file opens with. */
static char *read_summary(const char *path)
{
    g_autofree char *text = text_load(path, NULL);
    g_autoptr(GRegex) opening =
        g_regex_new("\\A\\s*(?:/\\*[\\s*]*|//\\s*|#\\s+)(.*?)(?:\\.\\s|\\.?\\s*\\*/|\\.?\\n)",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return text != NULL && g_regex_match(opening, text, 0, &match) ? g_match_info_fetch(match, 1)
                                                                   : g_strdup("");
}

static void add_workload(Columns *columns, const char *path)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new();
    g_autofree char *summary = read_summary(path);

    for (const Input *input = manifest_inputs; input->name != NULL; input++) {
        g_autofree char *companion = workload_companion(path, input->suffix);

        if (g_file_test(companion, G_FILE_TEST_EXISTS)) {
            g_ptr_array_add(inputs, (char *)input->name);
        }
    }
    g_autofree char *list = text_join(inputs, " ");
    columns_add(columns, list);
    columns_add(columns, summary);
}

static void add_suite(Columns *columns, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GPtrArray) members = work_expand((char *[]){ (char *)path, NULL }, NULL, &error);
    g_autofree char *summary = read_summary(path);

    columns_addf(columns, "%u", members != NULL ? members->len : 0);
    columns_add(columns, members != NULL ? summary : error->message);
}

static void add_variant(Columns *columns, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Manifest) manifest = manifest_load(path, &error);
    g_autoptr(GString) options = g_string_new(NULL);

    for (guint i = 0; manifest != NULL && i < manifest->options->len; i++) {
        const Setting *option = manifest->options->pdata[i];

        g_string_append_printf(options, ":%s=%s", option->key, option->value);
    }
    columns_add(columns, options->str);
    columns_add(columns, manifest != NULL ? manifest->summary : error->message);
}

static void add_paper(Columns *columns, const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Paper) paper = paper_load(path, &error);

    columns_add(columns, paper != NULL ? paper->authors : "");
    columns_add(columns, paper != NULL ? paper->title : error->message);
}

static const char *const topics[] = { "workloads", "suites", "variants", "papers", NULL };

static const struct {
    CatalogKind kind;
    const char *titles;
    void (*add)(Columns *columns, const char *path);
} sections[] = {
    { CATALOG_WORKLOAD, "workload|inputs|summary", add_workload },
    { CATALOG_SUITE, "suite|members|summary", add_suite },
    { CATALOG_VARIANT, "variant|options|summary", add_variant },
    { CATALOG_PAPER, "paper|authors|title", add_paper },
};

static void append_section(GString *out, size_t index)
{
    g_autoptr(GPtrArray) names = catalog_names(sections[index].kind);
    g_autoptr(Columns) columns = columns_new("lll", sections[index].titles);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *path = catalog_find(sections[index].kind, names->pdata[i]);

        columns_add(columns, names->pdata[i]);
        sections[index].add(columns, path);
    }
    g_string_append(out, out->len > 0 ? "\n" : "");
    columns_render(columns, out);
}

ExitStatus cmd_list(Invocation *invocation, GError **error)
{
    g_autoptr(GString) out = g_string_new(NULL);

    if (!invocation_parse(invocation, 0, 1, error) ||
        !harness_check_choice("list", invocation->words[0], topics, error)) {
        return EXIT_USAGE;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (invocation->words[0] == NULL || g_str_equal(invocation->words[0], topics[i])) {
            append_section(out, i);
        }
    }
    fputs(out->str, stdout);
    return EXIT_FINE;
}
