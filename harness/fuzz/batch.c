/* Builds many programs as one workload, and checks each in a process of its own. */
#include "harness/fuzz/batch.h"

#include "devices/base/protocol.h"
#include "harness/base/error.h"
#include "harness/base/log.h"
#include "harness/base/paths.h"
#include "harness/base/process.h"
#include "harness/measure/cell.h"

#include "signature/base/text.h"

#include <string.h>

#define NAME_FORMAT "program_%u"

bool bench_init(Bench *bench, const Options *options, Variant *variant, bool is_whole,
                GError **error)
{
    static const char *const inputs[N_LANGUAGES] = { "c", "csharp", "cpp" };

    for (Language language = 0; language < N_LANGUAGES; language++) {
        if (g_str_equal(variant->manifest->input->name, inputs[language])) {
            *bench = (Bench){ options, variant, language,
                              !is_whole           ? FORM_FUNCTION
                              : options->sanitize ? FORM_SMALL_WHOLE
                                                  : FORM_WHOLE };
            return true;
        }
    }
    return harness_fail(
        error, "'%s' takes the input '%s', but programs are generated only in C, C# and C++",
        variant->label, variant->manifest->input->name);
}

static char *read_support(const char *name, GError **error)
{
    g_autofree char *relative = g_strconcat("share/breakeven/recipes/fuzz/", name, NULL);
    g_autofree char *path = paths_installed(relative);

    return text_load(path, error);
}

static bool write_other_file(const GPtrArray *programs, const char *folder, GError **error)
{
    g_autofree char *header_path = g_build_filename(folder, "other.h", NULL);
    g_autofree char *path = g_build_filename(folder, "other.c", NULL);
    g_autofree char *header = read_support("other.h", error);
    g_autofree char *start = header != NULL ? read_support("other.c", error) : NULL;
    g_autoptr(GString) text = g_string_new(start);

    for (guint i = 0; i < programs->len; i++) {
        g_string_append(text, ((const Program *)programs->pdata[i])->elsewhere->str);
    }
    return start != NULL && paths_write(header_path, header, error) &&
           paths_write(path, text->str, error);
}

static char *join_whole(const GPtrArray *programs, Language language, const char *folder,
                        GError **error)
{
    g_autofree char *support = read_support("other.cs", error);

    return support != NULL && (language != LANGUAGE_C || write_other_file(programs, folder, error))
               ? programs_join_whole(programs, language, support)
               : NULL;
}

/* Returns the Programs as they stand in the file. */
static GPtrArray *write_file(const Bench *bench, const GPtrArray *genomes, Language language,
                             const char *folder, GError **error)
{
    g_autoptr(GPtrArray) programs = g_ptr_array_new_with_free_func((GDestroyNotify)program_free);
    g_autofree char *path =
        g_strconcat(folder, "/" FUZZED,
                    language == LANGUAGE_C ? ".c" : bench->variant->manifest->input->suffix, NULL);

    for (guint i = 0; i < genomes->len; i++) {
        g_autofree char *name = g_strdup_printf(NAME_FORMAT, i);

        g_ptr_array_add(programs, program_write(genomes->pdata[i], bench->language, language,
                                                bench->form, name));
    }
    g_autofree char *text = bench->form != FORM_FUNCTION
                                ? join_whole(programs, language, folder, error)
                                : programs_join(programs, language);

    return text != NULL && paths_write(path, text, error) ? g_steal_pointer(&programs) : NULL;
}

/* What a translator says of the file is about one program, if it names a line or a function. */
static bool concerns(const char *note, const Program *program, guint number)
{
    g_autoptr(GRegex) place =
        g_regex_new(FUZZED "\\.\\w+:(\\d+)|program_(\\d+)", G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(place, note, 0, &match)) {
        return true;
    }
    g_autofree char *digits = g_match_info_fetch(match, g_match_info_get_match_count(match) - 1);
    guint64 named = g_ascii_strtoull(digits, NULL, 10);
    bool is_line = g_match_info_get_match_count(match) == 2;

    for (guint i = 0; is_line && i < program->kernels->len; i++) {
        Lines lines = g_array_index(program->kernels, Lines, i);

        if (named >= lines.first && named <= lines.last) {
            return true;
        }
    }
    return !is_line && named == number;
}

static char *find_fallbacks(const char *reason, const Build *build, const Program *program,
                            guint number)
{
    g_auto(GStrv) notes = g_strsplit(reason, "\n", -1);
    GString *own = g_string_new(NULL);

    for (char **note = notes; *note != NULL; note++) {
        if (strstr(*note, MARK_ON_HOST) != NULL &&
            (strstr(build->verdict.reason->str, *note) == NULL ||
             concerns(*note, program, number))) {
            log_append_line(own, *note);
        }
    }
    return g_string_free(own, FALSE);
}

static int fit_extent(const Plan *plan, int extent)
{
    return plan->site.options->sanitize ? extent_made_small(extent) : extent;
}

static bool check_program(const Plan *plan, const Program *program, guint number, GArray *fates,
                          GError **error)
{
    const Subject *subject = plan->subjects->pdata[0];
    const SizeChoice choice = { .preset = "medium",
                                .overrides = { true, true, true },
                                .values = { number, fit_extent(plan, program->n),
                                            fit_extent(plan, program->m) } };
    g_autofree Size *size = size_resolve(subject->workload->signature, &choice, error);

    if (size == NULL) {
        return false;
    }
    g_autoptr(Reference) reference = reference_compute(plan, subject, size);
    const Case measured = { subject, size };
    g_autoptr(Cell) cell = cell_new(plan, &measured, 0);

    while (!cell->is_finished && process_interrupt() == 0) {
        cell_step(cell, reference);
    }
    if (process_interrupt() != 0) {
        return true;
    }
    g_autoptr(Result) result = cell_result(cell);
    const Fate fate = { cell->status,
                        cell->status == STATUS_OK
                            ? find_fallbacks(cell->reason->str, cell->build, program, number)
                            : g_strdup(result->reason),
                        program->kernels->len, cell->has_launched || *cell->device.name != '\0' };

    g_array_append_val(fates, fate);
    return true;
}

static bool check_whole(const Plan *plan, const Program *program, guint number, GArray *fates,
                        GError **error)
{
    const Subject *subject = plan->subjects->pdata[0];
    Fate fate = { .n_kernels = program->kernels->len };

    if (!whole_check(plan, number, &fate, error)) {
        return false;
    }
    g_autofree char *reason = fate.reason;

    if (process_interrupt() == 0) {
        fate.reason = fate.status == STATUS_OK
                          ? find_fallbacks(reason, subject->builds->pdata[0], program, number)
                          : g_steal_pointer(&reason);
        g_array_append_val(fates, fate);
    }
    return true;
}

static bool run_together(const Bench *bench, const GPtrArray *genomes, const char *folder,
                         GArray *fates, GError **error);

static bool run_halves(const Bench *bench, const GPtrArray *genomes, const char *folder,
                       GArray *fates, GError **error)
{
    g_autoptr(GPtrArray) first = g_ptr_array_new();
    g_autoptr(GPtrArray) second = g_ptr_array_new();

    for (guint i = 0; i < genomes->len; i++) {
        g_ptr_array_add(i < genomes->len / 2 ? first : second, genomes->pdata[i]);
    }
    return run_together(bench, first, folder, fates, error) &&
           run_together(bench, second, folder, fates, error);
}

/* A workload is prepared without its main(), which a whole program needs. */
static bool keep_main(const Plan *plan, const char *path, GError **error)
{
    Signature *signature = ((const Subject *)plan->subjects->pdata[0])->workload->signature;

    g_free(signature->prepared);
    signature->prepared = text_load(path, error);
    return signature->prepared != NULL;
}

static Plan *build_file(const Bench *bench, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, FUZZED ".c", NULL);
    g_autoptr(GPtrArray) variants = g_ptr_array_new();

    g_ptr_array_add(variants, bench->variant);
    g_autoptr(Plan) plan = plan_new(bench->options, variants, (char *[]){ path, NULL }, error);

    if (plan == NULL || (bench->form != FORM_FUNCTION && !keep_main(plan, path, error)) ||
        !plan_build_references(plan, error)) {
        return NULL;
    }
    plan_build_variants(plan);
    return g_steal_pointer(&plan);
}

static bool run_together(const Bench *bench, const GPtrArray *genomes, const char *folder,
                         GArray *fates, GError **error)
{
    if (process_interrupt() != 0) {
        return true;
    }
    g_autoptr(GPtrArray) in_c = write_file(bench, genomes, LANGUAGE_C, folder, error);
    g_autoptr(GPtrArray) programs =
        in_c == NULL || bench->language == LANGUAGE_C
            ? g_steal_pointer(&in_c)
            : write_file(bench, genomes, bench->language, folder, error);
    g_autoptr(Plan) plan = programs != NULL ? build_file(bench, folder, error) : NULL;

    if (plan == NULL) {
        return false;
    }
    const Verdict *verdict =
        &((const Build *)((const Subject *)plan->subjects->pdata[0])->builds->pdata[0])->verdict;
    bool ok =
        verdict->status != STATUS_UNAVAILABLE ||
        harness_fail(error, "'%s' is unavailable: %s", bench->variant->label, verdict->reason->str);

    if (ok && verdict->status != STATUS_OK && genomes->len > 1) {
        return run_halves(bench, genomes, folder, fates, error);
    }
    for (guint i = 0; ok && i < programs->len && process_interrupt() == 0; i++) {
        ok = (bench->form != FORM_FUNCTION ? check_whole : check_program)(plan, programs->pdata[i],
                                                                          i, fates, error);
    }
    return ok;
}

static void fate_clear(void *fate)
{
    g_free(((Fate *)fate)->reason);
}

GArray *batch_run(const Bench *bench, const GPtrArray *genomes, const char *folder, GError **error)
{
    g_autoptr(GArray) fates = g_array_new(FALSE, FALSE, sizeof(Fate));
    g_autofree char *relative = g_build_filename(folder, "other.c", NULL);
    g_autofree char *other = paths_absolute(relative);
    Options options = *bench->options;
    Bench own = *bench;

    options.source.extra_sources =
        bench->form != FORM_FUNCTION ? (char *[]){ other, NULL } : options.source.extra_sources;
    own.options = &options;
    g_array_set_clear_func(fates, fate_clear);
    return run_together(&own, genomes, folder, fates, error) ? g_steal_pointer(&fates) : NULL;
}
