/* Splits a run's outputs into lines, and drops those that are not the program's answer. */
#include "harness/program/printout.h"

#include "devices/base/protocol.h"
#include "harness/build/cache.h"

#include <math.h>
#include <string.h>

typedef struct {
    GPtrArray *ignores; /* of GRegex */
    GRegex *time;
    GRegex *folders; /* those that differ between variants and runs, as __FILE__ shows them */
    char *cache;
    GString *remarks;
    double time_ns;
} Sieve;

static GRegex *compile(const char *pattern)
{
    return g_regex_new(pattern, G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL);
}

/* The figure is the first number of the first group or, without one, from the match on. */
static double read_time_ns(const char *line, const GMatchInfo *match)
{
    static const char *const units[] = { "^(ns|nanos)", "^(us|\xc2\xb5s|micros)", "^(ms|millis)" };
    int start = -1;
    char *end = NULL;

    if (!g_match_info_fetch_pos(match, 1, &start, NULL) || start < 0) {
        g_match_info_fetch_pos(match, 0, &start, NULL);
    }
    const char *digit = line + start + strcspn(line + start, "0123456789");
    double value =
        g_ascii_strtod(digit > line + start && digit[-1] == '.' ? digit - 1 : digit, &end);
    size_t unit = 0;

    while (unit < G_N_ELEMENTS(units) &&
           !g_regex_match_simple(units[unit], end + strspn(end, " \t(["),
                                 G_REGEX_RAW | G_REGEX_CASELESS, 0)) {
        unit++;
    }
    return *digit != '\0' ? value * pow(1e3, (double)unit) : NAN;
}

static bool keeps(Sieve *sieve, const char *line, guint output)
{
    g_autoptr(GMatchInfo) match = NULL;

    if (output == OUTPUT_STDERR &&
        (strstr(line, MARK_ON_HOST) != NULL || strstr(line, MARK_REMARK) != NULL ||
         g_str_has_prefix(line, "breakeven: "))) {
        g_string_append_printf(sieve->remarks, "%s\n", line);
        return false;
    }
    if (sieve->time != NULL && g_regex_match(sieve->time, line, 0, &match)) {
        double time_ns = read_time_ns(line, match);

        sieve->time_ns = isnan(time_ns) ? sieve->time_ns : fmax(sieve->time_ns, 0) + time_ns;
        return false;
    }
    for (guint i = 0; i < sieve->ignores->len; i++) {
        if (g_regex_match(sieve->ignores->pdata[i], line, 0, NULL)) {
            return false;
        }
    }
    return true;
}

static void split(Output *output, Sieve *sieve, guint index)
{
    size_t size_bytes = 0;
    const char *text = g_bytes_get_data(output->bytes, &size_bytes);
    guint number = 1;

    if (size_bytes > 0 && memchr(text, '\0', size_bytes) != NULL) {
        return;
    }
    output->lines = g_array_new(FALSE, FALSE, sizeof(Line));
    output->buffer =
        size_bytes > 0 && memmem(text, size_bytes, sieve->cache, strlen(sieve->cache)) != NULL
            ? g_regex_replace_literal(sieve->folders, text, (gssize)size_bytes, 0, "", 0, NULL)
            : g_strndup(size_bytes > 0 ? text : "", size_bytes);
    for (char *line = output->buffer; *line != '\0'; number++) {
        char *end = strchrnul(line, '\n');
        char *next = end + (*end != '\0');

        *end = '\0';
        if (keeps(sieve, line, index)) {
            g_array_append_vals(output->lines, &(Line){ line, number }, 1);
        }
        line = next;
    }
}

static void output_clear(void *data)
{
    Output *output = data;

    g_clear_pointer(&output->lines, g_array_unref);
    g_bytes_unref(output->bytes);
    g_free(output->buffer);
}

Printout *printout_new(const Execution *run, const SourceOptions *source)
{
    g_autofree char *cache = cache_of_builds();
    g_autofree char *escaped = g_regex_escape_string(cache, -1);
    g_autofree char *pattern = g_strconcat(escaped, "/[0-9a-f]+/", NULL);
    g_autoptr(GRegex) folders = compile(pattern);
    g_autoptr(GRegex) time = source->time != NULL ? compile(source->time) : NULL;
    g_autoptr(GPtrArray) ignores = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    Sieve sieve = { ignores, time, folders, cache, g_string_new(NULL), NAN };
    GArray *outputs = g_array_new(FALSE, FALSE, sizeof(Output));

    for (char **ignore = source->ignores; ignore != NULL && *ignore != NULL; ignore++) {
        g_ptr_array_add(ignores, compile(*ignore));
    }
    g_array_set_clear_func(outputs, output_clear);
    for (guint i = 0; i < run->outputs->len; i++) {
        Output output = { .name = i >= N_STREAMS       ? source->results[i - N_STREAMS]
                                  : i == OUTPUT_STDOUT ? "stdout"
                                                       : "stderr" };

        if (run->outputs->pdata[i] != NULL) {
            output.bytes = g_bytes_ref(run->outputs->pdata[i]);
            split(&output, &sieve, i);
        }
        g_array_append_val(outputs, output);
    }
    Printout printout = { run->code, outputs, g_string_free(sieve.remarks, FALSE), sieve.time_ns };

    return g_memdup2(&printout, sizeof printout);
}

void printout_free(Printout *printout)
{
    g_array_unref(printout->outputs);
    g_free(printout->remarks);
    g_free(printout);
}
