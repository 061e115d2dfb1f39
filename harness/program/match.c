/* Compares an output with the reference's: numbers by tolerance, and all else exactly. */
#include "harness/program/match.h"

#include "harness/program/figures.h"

#include <math.h>
#include <string.h>

/* A number may be off by so many times what other rounding moves it in the reference. */
#define ROUNDING_FACTOR 4
#define LOST_ERROR 0.1

/* On a line that varies, a number with so many digits does not come out the same by chance. */
#define STEADY_DIGITS 4

/* A last digit changes only where a value lies near halfway, so most must stay. */
#define FEW_LAST_DIGITS 8
#define LAST_DIGIT_ONE_IN 3

#define SHOWN_LETTERS 100

typedef struct {
    Match *match;
    const Takes *takes;
    bool takes_last_digit;
    size_t n_last_digits;
} Judge;

static const char *line_at(const Output *output, guint index)
{
    return output != NULL && output->lines != NULL && index < output->lines->len
               ? g_array_index(output->lines, Line, index).text
               : NULL;
}

static bool differs_at(const Takes *takes, Take take, guint index)
{
    return takes->outputs[take] != NULL &&
           g_strcmp0(line_at(takes->outputs[take], index),
                     line_at(takes->outputs[TAKE_FIRST], index)) != 0;
}

bool takes_differ_at(const Takes *takes, guint index)
{
    return differs_at(takes, TAKE_SECOND, index) || differs_at(takes, TAKE_THIRD, index);
}

static guint count_aligned(const Takes *takes, Take end)
{
    guint count = G_MAXUINT;

    for (Take take = TAKE_SECOND; take < end; take++) {
        const Output *other = takes->outputs[take];
        guint same = 0;

        if (other != NULL &&
            (other->lines == NULL || other->lines->len != takes->outputs[TAKE_FIRST]->lines->len)) {
            while (line_at(other, same) != NULL && !differs_at(takes, take, same)) {
                same++;
            }
            count = MIN(count, same);
        }
    }
    return count;
}

guint takes_count_aligned(const Takes *takes)
{
    return count_aligned(takes, TAKE_ROUNDED_UP);
}

static bool bytes_differ(const Takes *takes, Take end)
{
    bool do_differ = false;

    for (Take take = TAKE_SECOND; take < end; take++) {
        const Output *other = takes->outputs[take];

        do_differ |=
            other != NULL && (other->bytes == NULL ||
                              !g_bytes_equal(other->bytes, takes->outputs[TAKE_FIRST]->bytes));
    }
    return do_differ;
}

bool takes_differ(const Takes *takes)
{
    return bytes_differ(takes, TAKE_ROUNDED_UP);
}

/* Sets `moves` to how far each number of a line is from the reference's in those runs. Returns
 * false if the text differs too. */
static bool measure_moves(const Takes *takes, Take start, Take end, guint index,
                          const Figures *wanted, double *moves)
{
    bool is_alike = true;

    for (Take take = start; take < end; take++) {
        const char *line =
            differs_at(takes, take, index) ? line_at(takes->outputs[take], index) : NULL;

        if (line == NULL) {
            continue;
        }
        g_auto(Figures) other = figures_read(line);
        bool has_same_text = g_string_equal(other.text, wanted->text);

        is_alike &= has_same_text;
        for (guint i = 0; has_same_text && i < wanted->figures->len; i++) {
            moves[i] =
                fmax(moves[i], figure_distance(figures_at(&other, i), figures_at(wanted, i)));
        }
    }
    return is_alike;
}

/* Directed rounding also rounds what is printed, so a move of one unit shows nothing. */
static bool judge_figure(Judge *judge, const Figure *got, const Figure *wanted, double move)
{
    bool is_real = got->is_real || wanted->is_real;
    double distance = figure_distance(got, wanted);
    double size = isfinite(wanted->value) ? fabs(wanted->value) : 0;
    double allowed = is_real ? judge->takes->tolerance * size : 0;
    double unit = is_real ? 1.001 * fmin(got->unit, wanted->unit) : 0;
    Match *match = judge->match;

    match->n_numbers++;
    if (distance > allowed && judge->takes_last_digit && distance <= allowed + unit) {
        judge->n_last_digits++;
    } else if (distance > allowed && move > unit && distance <= ROUNDING_FACTOR * move &&
               (isfinite(move) || !isfinite(distance))) {
        match->n_excused++;
        match->n_lost += !is_real || distance > LOST_ERROR * size;
    } else {
        match->max_error = fmax(match->max_error, size > 0 ? distance / size : distance);
        return distance <= allowed;
    }
    return true;
}

static void append_around(GString *reason, const char *line, const char *place)
{
    const char *start = place - line > SHOWN_LETTERS / 2 ? place - SHOWN_LETTERS / 2 : line;
    g_autofree char *shown = g_utf8_make_valid(start, (gssize)strnlen(start, SHOWN_LETTERS));

    g_string_append_printf(reason, "'%s%s%s'", start > line ? "..." : "", shown,
                           strlen(start) > SHOWN_LETTERS ? "..." : "");
}

static bool fail_at(const Judge *judge, const Output *got, guint index, const char *got_place,
                    const char *wanted_place)
{
    GString *reason = judge->match->reason;

    g_string_printf(reason, "line %u of %s is ", g_array_index(got->lines, Line, index).number,
                    got->name);
    append_around(reason, line_at(got, index), got_place);
    g_string_append(reason, ", but should be ");
    append_around(reason, line_at(judge->takes->outputs[TAKE_FIRST], index), wanted_place);
    return false;
}

/* The reference has one thread, and many a program says how many it has. */
static bool counts_threads(const Judge *judge, const char *line, const Figure *got,
                           const Figure *wanted)
{
    return !wanted->is_real && wanted->value == 1 && !got->is_real &&
           got->value == judge->takes->threads &&
           g_regex_match_simple("thread|\\b(cores?|cpus?|n?procs?|processors?)\\b", line,
                                G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

static bool judge_line(Judge *judge, const Output *output, guint index)
{
    const char *got_line = line_at(output, index);
    const char *wanted_line = line_at(judge->takes->outputs[TAKE_FIRST], index);
    g_auto(Figures) got = figures_read(got_line);
    g_auto(Figures) wanted = figures_read(wanted_line);
    guint count = wanted.figures->len;
    g_autofree double *noise = g_new0(double, 2 * (size_t)count + 1);
    double *moves = noise + count;
    bool varies = takes_differ_at(judge->takes, index);
    size_t same = 0;

    if (!measure_moves(judge->takes, TAKE_SECOND, TAKE_ROUNDED_UP, index, &wanted, noise)) {
        return true;
    }
    measure_moves(judge->takes, TAKE_ROUNDED_UP, N_TAKES, index, &wanted, moves);
    if (!g_string_equal(got.text, wanted.text)) {
        while (got_line[same] == wanted_line[same]) {
            same++;
        }
        return fail_at(judge, output, index, got_line + same, wanted_line + same);
    }
    for (guint i = 0; i < count; i++) {
        const Figure *figure = figures_at(&wanted, i);

        if ((!varies || (noise[i] == 0 && figure->n_digits >= STEADY_DIGITS)) &&
            !counts_threads(judge, wanted_line, figures_at(&got, i), figure) &&

            !judge_figure(judge, figures_at(&got, i), figure, moves[i])) {
            return fail_at(judge, output, index, figures_at(&got, i)->start, figure->start);
        }
    }
    return true;
}

static bool judge_lines(Judge *judge, const Output *got)
{
    const Output *wanted = judge->takes->outputs[TAKE_FIRST];
    guint n_common = MIN(got->lines->len, wanted->lines->len);
    bool has_all = got->lines->len == wanted->lines->len;
    guint n_aligned = count_aligned(judge->takes, has_all ? TAKE_ROUNDED_UP : N_TAKES);

    for (guint i = 0; i < MIN(n_common, n_aligned); i++) {
        if (!g_str_equal(line_at(got, i), line_at(wanted, i)) && !judge_line(judge, got, i)) {
            return false;
        }
    }
    if (n_aligned != G_MAXUINT && n_aligned <= n_common) {
        judge->match->unjudged =
            n_aligned < takes_count_aligned(judge->takes) ? got->name : judge->match->unjudged;
    } else if (!has_all) {
        const char *line = line_at(got->lines->len > n_common ? got : wanted, n_common);

        g_string_printf(judge->match->reason,
                        "%s has %u lines to compare, but should have %u; the first that %s is ",
                        got->name, got->lines->len, wanted->lines->len,
                        got->lines->len > n_common ? "is extra" : "is missing");
        append_around(judge->match->reason, line, line);
        return false;
    }
    return true;
}

static size_t count_figures(const Output *output)
{
    size_t count = 0;

    for (guint i = 0; i < output->lines->len; i++) {
        g_auto(Figures) figures = figures_read(line_at(output, i));

        count += figures.figures->len;
    }
    return count;
}

static bool judge_bytes(Match *match, const Takes *takes, const Output *got)
{
    size_t sizes[2];
    const char *ours = g_bytes_get_data(got->bytes, &sizes[0]);
    const char *wanted = g_bytes_get_data(takes->outputs[TAKE_FIRST]->bytes, &sizes[1]);
    size_t same = 0;

    if (takes_differ(takes) || g_bytes_equal(got->bytes, takes->outputs[TAKE_FIRST]->bytes)) {
        return true;
    }
    if (sizes[0] == sizes[1] && takes->outputs[TAKE_FIRST]->lines == NULL &&
        bytes_differ(takes, N_TAKES)) {
        match->unjudged = got->name;
        return true;
    }
    while (same < MIN(sizes[0], sizes[1]) && ours[same] == wanted[same]) {
        same++;
    }
    g_string_printf(
        match->reason,
        "%s differs from the reference's from byte %zu on; it has %zu bytes, and that has %zu",
        got->name, same, sizes[0], sizes[1]);
    return false;
}

bool match_output(Match *match, const Takes *takes, const Output *got)
{
    Judge judge = { match, takes, true, 0 };

    if (got->bytes == NULL) {
        g_string_printf(match->reason, "it did not write '%s'", got->name);
        return false;
    }
    if (got->lines == NULL || takes->outputs[TAKE_FIRST]->lines == NULL) {
        return judge_bytes(match, takes, got);
    }
    if (!judge_lines(&judge, got)) {
        return false;
    }
    judge.takes_last_digit = judge.n_last_digits <= FEW_LAST_DIGITS ||
                             judge.n_last_digits * LAST_DIGIT_ONE_IN <= count_figures(got);
    return judge.takes_last_digit || judge_lines(&judge, got);
}
