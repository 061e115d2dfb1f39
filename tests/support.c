/* What the tests share. */
#include "tests/support.h"

#include "harness/base/paths.h"

#include <stdio.h>
#include <string.h>

#define COMMAND_TIMEOUT_S 400

static char *scratch;
static const char *lacking;

/* conda-forge cannot supply these, so a machine without root may have to do without. */
static void look_for_lack(const char *text)
{
    static const char *const signs[][2] = {
        { "--sanitize needs Oclgrind", "Oclgrind" },
        { "built without libcsv", "libcsv" },
        { "libHalide14.so", "Halide" },
        { "Unknown command line argument '-polly'", "Polly" },
        { "no device matches 'rusticl'", "Rusticl" },
        { "/usr/share/benchmark/compare.py': [Errno 2]", "Google Benchmark's compare.py" },
    };

    for (size_t i = 0; text != NULL && i < G_N_ELEMENTS(signs); i++) {
        lacking = strstr(text, signs[i][0]) != NULL ? signs[i][1] : lacking;
    }
}

void support_note_lack(const char *what)
{
    lacking = what;
}

const char *support_take_lack(void)
{
    return g_steal_pointer(&lacking);
}

bool text_matches(const char *text, const char *wanted, bool is_whole)
{
    if (text != NULL && (is_whole ? g_str_equal(text, wanted) : strstr(text, wanted) != NULL)) {
        return true;
    }
    look_for_lack(text);
    printf("\n    wanted: %s\n    got:    %.1500s\n", wanted, text != NULL ? text : "(nothing)");
    return false;
}

char *read_text(const char *path)
{
    char *text = NULL;

    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

bool matches_golden(const char *text, const char *path)
{
    g_autofree char *golden = read_text(path);

    if (g_getenv("BREAKEVEN_UPDATE_GOLDEN") != NULL) {
        return g_file_set_contents(path, text, -1, NULL);
    }
    if (g_str_equal(text, golden)) {
        return true;
    }
    scratch_write("actual", text);
    g_autoptr(Outcome) diff = run_program("diff -u %s @actual", path);
    printf("\n%s%s", diff->out, diff->err);
    return false;
}

/* Compiled kernels are kept under build/, since PoCL takes about a second for each. */
void support_start(void)
{
    g_autofree char *cache = paths_installed("test-cache");
    g_autofree char *kernels = g_build_filename(cache, "pocl", NULL);
    g_autofree char *builds = g_build_filename(cache, "builds", NULL);

    paths_remove_tree(builds);
    g_mkdir_with_parents(kernels, 0700);
    g_setenv("BREAKEVEN_CACHE_DIR", cache, TRUE);
    g_setenv("POCL_CACHE_DIR", kernels, TRUE);
    g_setenv("BREAKEVEN_DEVICE", "pocl", TRUE);
    g_setenv("BREAKEVEN_WAIT", "yes", TRUE); /* or brief programs would only run as written */
    g_unsetenv("BREAKEVEN_CALIBRATION");
    g_unsetenv("BREAKEVEN_VARIANT_PATH");
    g_unsetenv("BREAKEVEN_WORKLOAD_PATH");
}

void scratch_open(unsigned number)
{
    g_autofree char *name = g_strdup_printf("test scratch \xc3\xa9%u", number);

    scratch = paths_installed(name);
    paths_remove_tree(scratch);
    g_mkdir_with_parents(scratch, 0700);
}

void scratch_close(void)
{
    paths_remove_tree(scratch);
    g_free(scratch);
}

const char *scratch_path(const char *name)
{
    g_autofree char *path = g_build_filename(scratch, name, NULL);

    return g_intern_string(path);
}

const char *scratch_write(const char *name, const char *text)
{
    const char *path = scratch_path(name);
    g_autofree char *folder = g_path_get_dirname(path);

    g_mkdir_with_parents(folder, 0700);
    CU_ASSERT(g_file_set_contents(path, text, -1, NULL));
    return path;
}

static GStrv split_command(const char *line)
{
    GStrv words = NULL;

    CU_ASSERT(g_shell_parse_argv(line, NULL, &words, NULL));
    for (char **word = words; word != NULL && *word != NULL; word++) {
        GString *expanded = g_string_new(*word);

        g_string_replace(expanded, "@", scratch_path("/"), 0);
        g_free(*word);
        *word = g_string_free(expanded, FALSE);
    }
    return words;
}

Outcome *run_program(const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    g_auto(GStrv) words = split_command(line);
    Outcome *outcome = process_run(&(Launch){ .argv = words, .timeout_s = COMMAND_TIMEOUT_S });

    look_for_lack(outcome->out);
    look_for_lack(outcome->err);
    return outcome;
}

Run *breakeven(const char *format, ...)
{
    static unsigned count;
    g_autofree char *out = g_strdup_printf("out-%u", ++count);
    g_autofree char *program = paths_installed("bin/breakeven");
    g_autofree char *quoted = g_shell_quote(program);
    Run *run = g_new0(Run, 1);
    va_list args;

    va_start(args, format);
    g_autofree char *line = g_strdup_vprintf(format, args);
    va_end(args);
    g_auto(GStrv) parts = g_regex_split_simple(
        "^((?:[A-Z_]+=(?:\\\\ |\\S)* )*)(run |check |sweep |gate |)", line, 0, 0);
    bool has_prefix = g_strv_length(parts) > 1;
    bool measures = has_prefix && *parts[2] != '\0';
    run->outcome = run_program("env %s %s %s %s%s %s", has_prefix ? parts[1] : "", quoted,
                               has_prefix ? parts[2] : "", measures ? "--out @" : "",
                               measures ? out : "", has_prefix ? parts[3] : line);
    run->status = run->outcome->end == END_EXITED ? run->outcome->code : -1;
    run->out = scratch_path(out);
    run->results = results_load(run->out, NULL);
    run->results = run->results != NULL ? run->results : results_new();
    return run;
}

void run_free(Run *run)
{
    outcome_free(run->outcome);
    results_free(run->results);
    g_free(run);
}

const Result *run_cell(const Run *run, const char *variant)
{
    static const Result missing = { .status = STATUS_ERROR, .reason = (char *)"no such cell" };

    for (guint i = run->results->cells->len; i-- > 0;) {
        const Result *cell = run->results->cells->pdata[i];

        if (g_str_equal(cell->variant, variant)) {
            return cell;
        }
    }
    printf("\n    no cell for '%s':\n%s", variant, run->outcome->err);
    return &missing;
}

static bool complain(const Result *cell)
{
    g_autofree char *size = result_size_text(cell);

    printf("\n    %s (%s), %s: %s: %s\n", cell->workload, size, cell->variant,
           status_name(cell->status), cell->reason);
    return false;
}

bool run_all_are(const Run *run, Status status, unsigned count)
{
    bool ok = run->results->cells->len == count;

    if (!ok) {
        printf("\n    %u cells, not %u:\n%s", run->results->cells->len, count, run->outcome->err);
    }
    for (guint i = 0; i < run->results->cells->len; i++) {
        const Result *cell = run->results->cells->pdata[i];

        ok = (cell->status == status || complain(cell)) && ok;
    }
    return ok;
}

bool run_is_offloaded(const Run *run)
{
    bool ok = run_all_are(run, STATUS_OK, MAX(run->results->cells->len, 1)) && run->status == 0;

    for (guint i = 0; i < run->results->cells->len; i++) {
        const Result *cell = run->results->cells->pdata[i];

        ok = ok &&
             ((cell->counters[COUNTER_LAUNCHES] > 0 && !cell->partly_on_host) || complain(cell));
    }
    return ok;
}
