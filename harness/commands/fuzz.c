/* breakeven fuzz. */
#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/base/progress.h"
#include "harness/commands/commands.h"
#include "harness/fuzz/batch.h"
#include "results/base/columns.h"

#include <stdio.h>

#define MAX_PROGRAMS 100000000
#define MAX_BATCH 64

typedef struct {
    int programs;
    int first;
    int batch;
    int max_failures;
    gboolean no_shrink;
    gboolean keeps;
    gboolean is_whole;
} Effort;

typedef struct {
    guint tried;
    guint ok;
    guint offloaded;
    guint with_several; /* of those, with two or more parallel loops */
    guint refused;
    guint failed;
} Tally;

typedef struct {
    Bench bench;
    const Effort *effort;
    const char *out;
    const char *scratch;
    Progress *progress;
    GString *notes; /* why programs were refused, or not wholly offloaded */
    Tally tally;
} Hunt;

static GArray *run_alone(const Hunt *hunt, Genome *genome, const char *folder, GError **error)
{
    g_autoptr(GPtrArray) one = g_ptr_array_new();

    g_ptr_array_add(one, genome);
    return batch_run(&hunt->bench, one, folder, error);
}

static char *folder_for(const Hunt *hunt, guint number)
{
    g_autofree char *label = g_strcanon(g_strdup(hunt->bench.variant->label),
                                        G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS ".", '-');

    return g_strdup_printf("%s/%.100s-%u", hunt->out, label, number);
}

/* The last run is in the folder that stays, so the reason's command names the files there. */
static bool keep_failure(Hunt *hunt, const GPtrArray *genomes, guint index, guint number,
                         Status status, GError **error)
{
    g_autofree char *folder = folder_for(hunt, number);
    g_autoptr(GArray) alone = run_alone(hunt, genomes->pdata[index], folder, error);

    if (alone == NULL || alone->len == 0) {
        return alone != NULL;
    }
    bool needs_company = g_array_index(alone, Fate, 0).status != status;
    bool shrinks = !needs_company && !hunt->effort->no_shrink && status != STATUS_TIMEOUT;

    progress_say(hunt->progress, "%s: program %u is %s%s", hunt->bench.variant->label, number,
                 status_name(status), shrinks ? "; shrinking it" : "");
    g_autoptr(Genome) smallest =
        shrinks ? batch_shrink(&hunt->bench, genomes->pdata[index], status, hunt->scratch, error)
                : NULL;
    g_autoptr(GArray) fates = needs_company      ? batch_run(&hunt->bench, genomes, folder, error)
                              : !shrinks         ? g_array_ref(alone)
                              : smallest != NULL ? run_alone(hunt, smallest, folder, error)
                                                 : NULL;

    index = needs_company ? index : 0;
    if (fates != NULL && index < fates->len) {
        const Fate *fate = &g_array_index(fates, Fate, index);

        printf("%s, program %u: %s, in %s\n%s\n\n", hunt->bench.variant->label, number,
               status_name(status), folder,
               fate->status == status ? fate->reason : "it did not fail again");
        fflush(stdout);
    }
    return fates != NULL;
}

static void count(Hunt *hunt, const Fate *fate, guint number)
{
    Tally *tally = &hunt->tally;
    bool is_offloaded = fate->status == STATUS_OK && fate->has_launched && *fate->reason == '\0';

    tally->tried++;
    tally->ok += fate->status == STATUS_OK;
    tally->offloaded += is_offloaded;
    tally->with_several += is_offloaded && fate->n_kernels > 1;
    tally->failed += status_is_failure(fate->status);
    tally->refused += fate->status != STATUS_OK && !status_is_failure(fate->status);
    if (!status_is_failure(fate->status) && *fate->reason != '\0') {
        g_string_append_printf(hunt->notes, "%s, program %u:\n%s\n", hunt->bench.variant->label,
                               number, fate->reason);
    }
}

static bool is_over(const Hunt *hunt)
{
    return hunt->tally.tried >= (guint)hunt->effort->programs ||
           hunt->tally.failed >= (guint)hunt->effort->max_failures || process_interrupt() != 0;
}

static bool try_batch(Hunt *hunt, GError **error)
{
    const Effort *effort = hunt->effort;
    guint first = (guint)effort->first + hunt->tally.tried;
    guint size = MIN((guint)effort->batch, (guint)effort->programs - hunt->tally.tried);
    g_autoptr(GPtrArray) genomes = g_ptr_array_new_with_free_func((GDestroyNotify)genome_free);
    g_autofree char *kept = g_strdup_printf("%s/from-%u", hunt->out, first);
    g_autofree char *title = g_strdup_printf("%s, programs %u to %u", hunt->bench.variant->label,
                                             first, first + size - 1);

    for (guint i = 0; i < size; i++) {
        g_ptr_array_add(genomes, genome_new((guint64)hunt->bench.options->seed, first + i));
    }
    progress_begin(hunt->progress, title);
    g_autoptr(GArray) fates =
        batch_run(&hunt->bench, genomes, effort->keeps ? kept : hunt->scratch, error);
    bool ok = fates != NULL;

    for (guint i = 0; ok && i < fates->len && hunt->tally.failed < (guint)effort->max_failures;
         i++) {
        const Fate *fate = &g_array_index(fates, Fate, i);

        count(hunt, fate, first + i);
        ok = !status_is_failure(fate->status) ||
             keep_failure(hunt, genomes, i, first + i, fate->status, error);
    }
    hunt->progress->n_done++;
    return ok;
}

static void add_row(Columns *table, const Hunt *hunt)
{
    const Tally *tally = &hunt->tally;
    const guint counts[] = { tally->tried,        tally->ok,      tally->offloaded,
                             tally->with_several, tally->refused, tally->failed };

    columns_add(table, hunt->bench.variant->label);
    for (size_t i = 0; i < G_N_ELEMENTS(counts); i++) {
        columns_addf(table, "%u", counts[i]);
    }
}

static ExitStatus conclude(const GArray *hunts, const GString *notes, const char *out,
                           GError **error)
{
    g_autoptr(Columns) table = columns_new(
        "lrrrrrr", "variant|programs|ok|offloaded|with 2 or more kernels|refused|failed");
    g_autoptr(GString) text = g_string_new(NULL);
    g_autofree char *path = g_build_filename(out, "on-host.txt", NULL);
    guint n_ok = 0;
    guint n_bad = 0;

    for (guint i = 0; i < hunts->len; i++) {
        const Hunt *hunt = &g_array_index(hunts, Hunt, i);

        add_row(table, hunt);
        n_ok += hunt->tally.ok;
        n_bad += hunt->tally.failed + (hunt->bench.options->strict ? hunt->tally.refused : 0);
    }
    columns_render(table, text);
    fputs(text->str, stdout);
    fflush(stdout);
    if (notes->len > 0 &&
        (!paths_write(path, notes->str, error) ||
         fprintf(stderr, "\nwhat was refused or ran on the host is in %s\n", path) < 0)) {
        return EXIT_USAGE;
    }
    return n_bad > 0                                               ? EXIT_FAULT
           : n_ok > 0 || harness_fail(error, "no program was run") ? EXIT_FINE
                                                                   : EXIT_USAGE;
}

static ExitStatus fuzz(const Options *options, const Effort *effort, GError **error)
{
    g_autofree char *list = g_strjoinv(",", options->variants);
    g_autoptr(GPtrArray) variants = variants_parse(list, error);
    g_autoptr(TemporaryFolder) scratch = variants != NULL ? temporary_folder_new(error) : NULL;
    g_autoptr(GArray) hunts = g_array_new(FALSE, FALSE, sizeof(Hunt));
    g_autoptr(GString) notes = g_string_new(NULL);
    g_autofree char *out = NULL;
    Progress progress = progress_new();
    bool ok = scratch != NULL;

    for (guint i = 0; ok && i < variants->len; i++) {
        Hunt hunt = { .effort = effort, .scratch = scratch, .progress = &progress, .notes = notes };

        ok = bench_init(&hunt.bench, options, variants->pdata[i], effort->is_whole, error);
        g_array_append_val(hunts, hunt);
        progress.n_steps += (guint)((effort->programs + effort->batch - 1) / effort->batch);
    }
    out = !ok ? NULL : options->out != NULL ? g_strdup(options->out) : paths_new_dated_folder();
    for (guint i = 0; ok && i < hunts->len; i++) {
        Hunt *hunt = &g_array_index(hunts, Hunt, i);

        hunt->out = out;
        while (ok && !is_over(hunt)) {
            ok = try_batch(hunt, error);
        }
    }
    progress_end(&progress);
    return ok ? conclude(hunts, notes, out, error) : EXIT_USAGE;
}

static bool check_flags(const Invocation *invocation, const Options *options, const Effort *effort,
                        GError **error)
{
    if (invocation->words[0] != NULL) {
        return harness_fail(error, "unexpected '%s': fuzz writes its own programs",
                            invocation->words[0]);
    }
    if (options->devices->len > 1 || options->thread_counts->len > 1) {
        return harness_fail(error, "fuzz takes one --device and one --threads");
    }
    return (options->variants != NULL ||
            harness_fail(error, "name what to test, as in --variant omp")) &&
           options_check_count("--programs", effort->programs, 1, MAX_PROGRAMS, error) &&
           options_check_count("--first", effort->first, 0, MAX_PROGRAMS, error) &&
           options_check_count("--batch", effort->batch, 1, MAX_BATCH, error) &&
           options_check_count("--max-failures", effort->max_failures, 1, MAX_PROGRAMS, error);
}

ExitStatus cmd_fuzz(Invocation *invocation, GError **error)
{
    g_auto(Options) options = { 0 };
    Effort effort = { .programs = 100, .batch = 16, .max_failures = 3 };
    const GOptionEntry entries[] = {
        { "programs", 0, 0, G_OPTION_ARG_INT, &effort.programs,
          "How many to try on each variant (100)", "N" },
        { "first", 0, 0, G_OPTION_ARG_INT, &effort.first,
          "The number of the first, among those of --seed (0)", "N" },
        { "batch", 0, 0, G_OPTION_ARG_INT, &effort.batch, "How many share a file (16)", "N" },
        { "max-failures", 0, 0, G_OPTION_ARG_INT, &effort.max_failures,
          "Leave a variant after so many (3)", "N" },
        { "whole", 0, 0, G_OPTION_ARG_NONE, &effort.is_whole,
          "Write whole programs, and compare what they print", NULL },
        { "no-shrink", 0, 0, G_OPTION_ARG_NONE, &effort.no_shrink,
          "Keep failing programs as they are", NULL },
        { "keep", 0, 0, G_OPTION_ARG_NONE, &effort.keeps, "Keep the files of all programs", NULL },
        { NULL, 0, 0, 0, NULL, NULL, NULL },
    };

    invocation_add_flags(invocation, entries);
    return options_parse(&options, PURPOSE_FUZZ, invocation, error) &&
                   check_flags(invocation, &options, &effort, error)
               ? fuzz(&options, &effort, error)
               : EXIT_USAGE;
}
