/* breakeven paper. */
#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/catalog/catalog.h"
#include "harness/commands/commands.h"
#include "harness/options/options.h"
#include "harness/paper/replica.h"
#include "signature/base/text.h"

#include <string.h>

/* These go to every experiment. */
static const struct {
    const char *name;
    const char *operand;
    const char *help;
} passed[] = {
    { "device", "DEVICE", "An index, a kind or part of a name (a GPU, else PoCL)" },
    { "memory", "copy|shared", "Give the device its own buffers, or share the host's (copy)" },
    { "threads", "N", "Threads for the host and for a CPU device (all cores)" },
};

typedef struct {
    gboolean is_quick;
    char *out;
    char *resume;
    char *values[G_N_ELEMENTS(passed)];
    Drawing drawing;
} Request;

static bool add_papers(GPtrArray *papers, const char *word, GError **error)
{
    g_autoptr(GPtrArray) known = catalog_names(CATALOG_PAPER);
    bool is_path = strchr(word, '/') != NULL || g_str_has_suffix(word, ".ini");
    g_autofree char *path = is_path ? g_strdup(word) : catalog_find(CATALOG_PAPER, word);
    Paper *paper = path != NULL ? paper_load(path, error) : NULL;
    bool ok = true;

    if (path != NULL) {
        if (paper != NULL) {
            g_ptr_array_add(papers, paper);
        }
        return paper != NULL;
    }
    if (!g_str_equal(word, "all")) {
        g_autofree char *list = text_join(known, ", ");

        return harness_fail(error, "unknown paper '%s'; the papers are %s, or all", word, list);
    }
    for (guint i = 0; ok && i < known->len; i++) {
        ok = add_papers(papers, known->pdata[i], error);
    }
    return ok;
}

static GStrv list_flags(const Request *request, char *const *rest)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
        g_autofree char *flag = g_strconcat("--", passed[i].name, NULL);

        if (request->values[i] != NULL) {
            g_strv_builder_add_many(builder, flag, request->values[i], NULL);
        }
    }
    g_strv_builder_addv(builder, (const char **)rest);
    return g_strv_builder_end(builder);
}

static ExitStatus reproduce(Request *request, const GPtrArray *papers, char *const *flags,
                            const char *out, GError **error)
{
    ExitStatus worst = EXIT_FINE;

    for (guint i = 0; i < papers->len && *error == NULL; i++) {
        const Paper *paper = papers->pdata[i];
        g_autofree char *folder = g_build_filename(out, paper->name, NULL);
        g_autoptr(GHashTable) failures = g_hash_table_new_full(NULL, NULL, NULL, g_free);
        Replica replica = { paper,    folder,      request->is_quick, flags, &request->drawing,
                            failures, commands_run };
        ExitStatus measured = replica_measure(&replica);

        if (process_interrupt() != 0) {
            g_autofree char *quoted = g_shell_quote(out);

            fprintf(stderr, "to go on, give the same command with --resume %s\n", quoted);
            return EXIT_USAGE;
        }
        ExitStatus written = replica_write(&replica, error);

        worst = MAX(worst, MAX(measured, written));
    }
    return *error == NULL && drawing_finish(&request->drawing, error) ? worst : EXIT_USAGE;
}

static bool resolve_all(Request *request, GError **error)
{
    if (request->resume != NULL && !g_file_test(request->resume, G_FILE_TEST_IS_DIR)) {
        return harness_fail(error, "there is nothing to resume: '%s' is no folder",
                            request->resume);
    }
    request->drawing.format =
        request->drawing.format != NULL ? request->drawing.format : g_strdup("pdf");
    return drawing_resolve(&request->drawing, error);
}

static ExitStatus carry_out(Request *request, Invocation *invocation, GError **error)
{
    g_autoptr(GPtrArray) papers = g_ptr_array_new_with_free_func((GDestroyNotify)paper_free);
    bool ok = invocation_parse(invocation, 1, G_MAXUINT, error) && resolve_all(request, error);

    for (char **word = invocation->words; ok && *word != NULL; word++) {
        ok = add_papers(papers, *word, error);
    }
    if (!ok) {
        return EXIT_USAGE;
    }
    const char *named = request->resume != NULL ? request->resume : request->out;
    g_autofree char *out = named != NULL ? g_strdup(named) : paths_new_dated_folder();
    g_auto(GStrv) flags = list_flags(request, invocation->rest);

    return reproduce(request, papers, flags, out, error);
}

ExitStatus cmd_paper(Invocation *invocation, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    Request request = { 0 };
    const GOptionEntry entries[] = {
        { "quick", 0, 0, G_OPTION_ARG_NONE, &request.is_quick,
          "Take smaller sizes and fewer calls, for a few minutes a paper", NULL },
        { "out", 0, 0, text, (void *)&request.out,
          "Give each paper a folder in this one (a new folder under out/)", "DIR" },
        { "resume", 0, 0, text, (void *)&request.resume,
          "Measure only what this folder lacks, and draw anew", "DIR" },
        { "format", 0, 0, text, (void *)&request.drawing.format, "The figures' format (pdf)",
          "svg|pdf|png" },
        { "width", 0, 0, text, (void *)&request.drawing.width,
          "one or two columns, or a length as in 84mm (two)", "WIDTH" },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
        const GOptionEntry more[] = { { passed[i].name, 0, 0, text, (void *)&request.values[i],
                                        passed[i].help, passed[i].operand },
                                      { NULL, 0, 0, 0, NULL, NULL, NULL } };

        invocation_add_flags(invocation, more);
    }
    invocation_describe(
        invocation, "'breakeven list papers' names them. Flags after -- go to every experiment.\n");
    ExitStatus status = carry_out(&request, invocation, error);

    for (size_t i = 0; i < G_N_ELEMENTS(passed); i++) {
        g_free(request.values[i]);
    }
    g_free(request.out);
    g_free(request.resume);
    drawing_clear(&request.drawing);
    return status;
}
