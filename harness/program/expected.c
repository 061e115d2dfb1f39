/* Runs a program's reference as often as it takes to judge a variant. */
#include "harness/program/expected.h"

#include "harness/base/log.h"
#include "harness/build/make.h"
#include "harness/job/compare.h"
#include "results/base/groups.h"

#define MAX_NAMED_LINES 5

/* harness/recipes/start.c reads this. */
#define ENV_ROUNDING "BREAKEVEN_ROUNDING"

static G_GNUC_PRINTF(2, 3) void warn(Expected *expected, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *raw = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *text = g_utf8_make_valid(raw, -1);

    if (!texts_contain(expected->warnings, text)) {
        g_ptr_array_add(expected->warnings, g_steal_pointer(&text));
    }
}

static bool mentions_float(char *const *paths)
{
    bool does = false;

    for (; !does && *paths != NULL; paths++) {
        g_autofree char *text = NULL;

        does = g_file_get_contents(*paths, &text, NULL, NULL) &&
               g_regex_match_simple("(?:/\\*.*?\\*/|//[^\\n]*)(*SKIP)(*FAIL)|\\bfloat\\b", text,
                                    G_REGEX_RAW | G_REGEX_DOTALL, 0);
    }
    return does;
}

/* A printed number does not show its type. */
static double choose_tolerance(const Workload *workload)
{
    const Note *note = notes_find(workload->source->notes, NOTE_TOLERANCE, NULL, NULL);

    return note != NULL ? workload_tolerance(workload, note, NULL)
                        : compare_default_tolerance(
                              mentions_float(workload->all_files) ? SCALAR_F32 : SCALAR_F64);
}

/* One of the later takes that fails shows nothing. */
static void run_take(Expected *expected, Take take, const Build *build)
{
    g_auto(GStrv) environment = g_strdupv(build->environment);

    if (take == TAKE_ROUNDED_UP || take == TAKE_ROUNDED_DOWN) {
        environment = g_environ_setenv(environment, ENV_ROUNDING,
                                       take == TAKE_ROUNDED_UP ? "up" : "down", TRUE);
    }
    g_autoptr(Execution) run =
        execution_new(&(Start){ expected->site, build, environment, false, NULL, 0 });

    if (take == TAKE_FIRST && run->unchecked != NULL) {
        warn(expected, "the program writes '%s', which is not checked; name it with --result",
             run->unchecked);
    }
    for (guint i = N_STREAMS;
         take == TAKE_FIRST && run->status == STATUS_OK && i < run->outputs->len; i++) {
        if (run->outputs->pdata[i] == NULL) {
            g_autofree char *complaint = execution_last_words(run, OUTPUT_STDERR);

            run->status = STATUS_ERROR;
            g_string_printf(run->reason, "it exited with status %d, and did not write '%s'",
                            run->code, build->workload->source->results[i - N_STREAMS]);
            log_append_excerpt(run->reason, complaint);
        }
    }
    if (run->status == STATUS_OK) {
        expected->takes[take] = printout_new(run, build->workload->source);
        expected->elapsed_ns = take <= TAKE_SECOND ? run->elapsed_ns : expected->elapsed_ns;
    } else if (take <= TAKE_SECOND) {
        expected->status = run->status;
        g_string_assign(expected->reason, run->reason->str);
    }
}

static void add_take(Expected *expected)
{
    Take take = expected->n_takes++;
    g_autoptr(Manifest) manifest =
        take == TAKE_CONTRACTED ? manifest_load_own("recipes/program-contracted", NULL) : NULL;
    g_autoptr(Build) contracted =
        manifest != NULL ? build_new_own(expected->build->workload, manifest) : NULL;

    if (contracted != NULL) {
        make_build(contracted, expected->site);
    }
    run_take(expected, take,
             contracted != NULL && contracted->verdict.status == STATUS_OK ? contracted
                                                                           : expected->build);
}

static Takes takes_of(const Expected *expected, guint index)
{
    Takes takes = { .tolerance = expected->tolerance,
                    .threads = expected->site->platform->threads };

    for (Take take = TAKE_FIRST; take < N_TAKES; take++) {
        takes.outputs[take] =
            expected->takes[take] != NULL ? printout_at(expected->takes[take], index) : NULL;
    }
    return takes;
}

/* Names what varies, and returns how many lines are left to compare. */
static guint survey_lines(Expected *expected, const Takes *takes)
{
    const Output *output = takes->outputs[TAKE_FIRST];
    guint n_aligned = takes_count_aligned(takes);
    guint n_varying = 0;
    guint n_left = 0;

    for (guint i = 0; i < MIN(n_aligned, output->lines->len); i++) {
        const Line *line = &g_array_index(output->lines, Line, i);

        if (!takes_differ_at(takes, i)) {
            n_left += line->text[strspn(line->text, " \t\r")] != '\0';
        } else if (++n_varying <= MAX_NAMED_LINES) {
            warn(expected,
                 "line %u of %s differs between runs of the reference, so it is not compared in "
                 "full: '%.100s'",
                 line->number, output->name, line->text);
        }
    }
    if (n_varying > MAX_NAMED_LINES) {
        warn(expected,
             "%s%u more lines of %s differ likewise; drop timings with --ignore, and give random "
             "numbers a fixed seed",
             n_varying > n_left ? MARK_WEAK : "", n_varying - MAX_NAMED_LINES, output->name);
    }
    if (n_aligned != G_MAXUINT) {
        warn(expected,
             MARK_WEAK "the number of lines in %s differs between runs of the reference, so only "
                       "the first %u are compared; drop the others with --ignore",
             output->name, n_aligned);
    }
    return n_left;
}

static void survey(Expected *expected)
{
    const Printout *first = expected->takes[TAKE_FIRST];
    guint n_complaints = 0;

    expected->n_compared = 0;
    for (guint i = 0; i < first->outputs->len; i++) {
        Takes takes = takes_of(expected, i);
        guint count = printout_at(first, i)->lines != NULL ? survey_lines(expected, &takes)
                                                           : !takes_differ(&takes);

        if (printout_at(first, i)->lines == NULL && count == 0) {
            warn(expected,
                 MARK_WEAK
                 "%s differs between runs of the reference, and is not text, so it is not compared",
                 printout_at(first, i)->name);
        }
        expected->n_compared += count;
        n_complaints += i == OUTPUT_STDERR ? count : 0;
    }
    if (expected->n_compared == 0) {
        warn(expected,
             MARK_WEAK "the program shows nothing to compare but its exit status; have it print "
                       "its results, or name a file that it writes with --result");
    }
    if (first->code != 0) {
        warn(expected,
             "%sthe reference exits with status %d; see that it has the arguments and files that "
             "it needs (--arguments, --input-file, --stdin)",
             expected->n_compared == n_complaints ? MARK_WEAK : "", first->code);
    }
}

Expected *expected_new(const Site *site, const Build *reference)
{
    Expected *expected = g_new0(Expected, 1);

    *expected = (Expected){ site,
                            reference,
                            STATUS_OK,
                            g_string_new(NULL),
                            .tolerance = choose_tolerance(reference->workload),
                            .warnings = g_ptr_array_new_with_free_func(g_free) };
    while (expected->status == STATUS_OK && expected->n_takes <= TAKE_SECOND) {
        add_take(expected);
    }
    if (expected->status == STATUS_OK) {
        survey(expected);
    }
    return expected;
}

static bool match_all(const Expected *expected, const Printout *got, Match *match)
{
    bool ok = true;

    *match = (Match){ .reason = g_string_truncate(match->reason, 0) };
    for (guint i = 0; ok && i < got->outputs->len; i++) {
        Takes takes = takes_of(expected, i);

        ok = match_output(match, &takes, printout_at(got, i));
    }
    return ok;
}

bool expected_judge(Expected *expected, const Printout *got, Match *match)
{
    int code = expected->takes[TAKE_FIRST]->code;

    if (got->code != code && expected->takes[TAKE_SECOND]->code == code) {
        g_string_printf(match->reason, "it exits with status %d, and the reference with %d",
                        got->code, code);
        return false;
    }
    while (!match_all(expected, got, match)) {
        if (expected->n_takes == N_TAKES) {
            log_append_line(match->reason, g_str_has_prefix(match->reason->str, "it did")
                                               ? ""
                                               : "note: if that is no result, but a time or a "
                                                 "count of threads, drop it with --ignore");
            return false;
        }
        add_take(expected);
        if (expected->n_takes == TAKE_THIRD + 1) {
            survey(expected);
        }
    }
    if (match->unjudged != NULL) {
        warn(expected,
             MARK_WEAK "%s differs from the reference's, but so it does when only the rounding "
                       "changes, and its numbers cannot be matched one by one; print them as text, "
                       "on a fixed number of lines",
             match->unjudged);
    } else if (match->n_excused > 0) {
        warn(expected,
             "%sthe problem is ill-conditioned: rounding alone moves some printed numbers in the "
             "reference as far as a variant differs from it",
             2.0 * (double)match->n_lost > fmax((double)match->n_numbers, expected->n_compared)
                 ? MARK_WEAK
                 : "excused: ");
    }
    return true;
}

void expected_free(Expected *expected)
{
    for (Take take = TAKE_FIRST; take < N_TAKES; take++) {
        g_clear_pointer(&expected->takes[take], printout_free);
    }
    g_ptr_array_unref(expected->warnings);
    g_string_free(expected->reason, TRUE);
    g_free(expected);
}
