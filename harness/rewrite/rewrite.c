/* Runs the rewrites, each on what the one before has left. */
#include "harness/rewrite/rewrite.h"

#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "signature/base/text.h"

#include <string.h>

#define PREPROCESS_TIMEOUT_S 60
#define SCOP_PATTERN "^#pragma scop\\s*$.*?^#pragma endscop"

static void blank_openmp(const Rewriting *job G_GNUC_UNUSED, const Unit *unit, Edits *edits)
{
    g_autoptr(GArray) pragmas = unit_pragmas(unit, unit->file);

    for (guint i = 0; i < pragmas->len; i++) {
        const Pragma *pragma = &g_array_index(pragmas, Pragma, i);

        if (g_regex_match_simple("^\\s*(omp|acc)\\b", pragma->text, G_REGEX_RAW, 0)) {
            edits_remove(edits, pragma->start, pragma->end);
        }
    }
}

static char *preprocess(const Rewriting *job, const char *text, GError **error)
{
    g_autofree char *input = g_build_filename(job->folder, "breakeven-unexpanded", NULL);
    g_autofree char *output = g_build_filename(job->folder, "breakeven-expanded", NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_addv(builder, (const char **)job->compiler);
    g_strv_builder_addv(builder, (const char **)job->cppflags);
    g_strv_builder_add_many(builder, "-E", "-P", "-xc", input, "-o", output, NULL);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(Outcome) outcome =
        paths_write(input, text, error)
            ? process_run(&(Launch){ .argv = argv, .timeout_s = PREPROCESS_TIMEOUT_S })
            : NULL;

    return outcome != NULL && (outcome_succeeded(outcome) ||
                               harness_fail(error, "cannot preprocess it: %s", outcome->err))
               ? text_load(output, error)
               : NULL;
}

/* The headers stay unexpanded, since a tool may include some of them again. */
static bool expand_scops(const Rewriting *job, const Unit *unit, Edits *edits, GError **error)
{
    g_autoptr(GArray) scops = scops_find(unit);
    g_autofree char *expanded = preprocess(job, unit->text, error);
    g_autoptr(GRegex) form = g_regex_new("(" SCOP_PATTERN ")",
                                         G_REGEX_RAW | G_REGEX_MULTILINE | G_REGEX_DOTALL, 0, NULL);
    g_auto(GStrv) pieces = expanded != NULL ? g_regex_split(form, expanded, 0) : NULL;

    if (pieces == NULL || (g_strv_length(pieces) != 2 * scops->len + 1 &&
                           !harness_fail(error, "a header or a macro has a '#pragma scop' too"))) {
        return false;
    }
    for (guint i = 0; i < scops->len; i++) {
        Span scop = g_array_index(scops, Span, i);

        edits_add_line(edits, scop.start, RANK_WITHIN, "%s", pieces[2 * i + 1]);
        edits_remove(edits, scop.start, scop.end);
    }
    return true;
}

static const struct {
    const char *name;
    void (*edit)(const Rewriting *job, const Unit *unit, Edits *edits); /* NULL to expand */
} rewrites[] = {
    { "serial", blank_openmp },    { "scop", scops_mark },          { "expand", NULL },
    { "c89", declarations_hoist }, { "cpp", heads_double_for_cpp },
};

char *rewrite(const Rewriting *job, const char *text, char *const *names, GError **error)
{
    g_autoptr(GString) current = g_string_new(text);

    for (size_t i = 0; i < G_N_ELEMENTS(rewrites); i++) {
        if (!g_strv_contains((const char *const *)names, rewrites[i].name)) {
            continue;
        }
        g_autoptr(Unit) unit =
            unit_parse(job->path, current->str, (const char *const *)job->cppflags, error);
        g_autoptr(GArray) edits = edits_new();

        if (unit == NULL || (rewrites[i].edit == NULL && !expand_scops(job, unit, edits, error))) {
            return NULL;
        }
        if (rewrites[i].edit != NULL) {
            rewrites[i].edit(job, unit, edits);
        }
        edits_apply(edits, unit->text, false, g_string_truncate(current, 0));
    }
    return g_strdup(current->str);
}
