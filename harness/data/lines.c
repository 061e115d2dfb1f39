/* Finds the lines of a text grid and their separator. libcsv cuts them into cells. */
#include "harness/data/lines.h"

#include "harness/base/error.h"
#include "harness/data/numeral.h"
#include "signature/base/text.h"

#include <string.h>

/* conda-forge has no libcsv. */
#if __has_include(<csv.h>)
#include <csv.h>
#endif

#define HARD_SPACE "\xc2\xa0"
#define THIN_SPACE "\xe2\x80\xaf"

/* A spreadsheet's #DIV/0! is no comment: dropping its row would change the data unseen. */
static void cut_comment(char *line)
{
    char *mark = g_str_has_prefix(line, "sep=") ? line : strchr(line, '#');

    if (mark != NULL &&
        !g_regex_match_simple("^#([A-Z/0]+[!?]|N/A|N/V|NV\\b|##+[,;])", mark, G_REGEX_RAW, 0)) {
        *mark = '\0';
    }
}

/* Spaces that do not break mark thousands in some languages, and part cells on web pages. */
static bool replace_signs(GString *text, GError **error)
{
    bool may_group = strstr(text->str, HARD_SPACE) != NULL &&
                     !g_regex_match_simple("(?<!\\d)" HARD_SPACE "|" HARD_SPACE "(?!\\d{3}(?!\\d))",
                                           text->str, G_REGEX_RAW, 0);

    if (may_group && strpbrk(text->str, ",;\t\"") == NULL) {
        return harness_fail(error,
                            "a space that does not break, as in 1 234, may part two cells or "
                            "mark thousands; save the file without marks for thousands");
    }
    g_string_replace(text, HARD_SPACE, may_group ? "" : " ", 0);
    g_string_replace(text, THIN_SPACE, "", 0);
    g_string_replace(text, "\xe2\x88\x92", "-", 0); /* a typographer's minus */
    g_strdelimit(text->str, "|", ' ');
    return true;
}

static void find_lines(Lines *lines)
{
    Line line = { 0 };

    for (char *rest = lines->text->str; (line.text = strsep(&rest, "\n")) != NULL;) {
        line.number++;
        cut_comment(line.text);
        /* Two quotes alone are an empty cell in a single column. */
        if (line.text[strspn(line.text, " \t-+=,;\"")] != '\0' || g_str_equal(line.text, "\"\"")) {
            g_array_append_val(lines->lines, line);
        }
    }
}

/* A spreadsheet that took whole rows for single cells saves each row in one pair of quotes. */
static bool has_quoted_rows(const GArray *lines, const Param *param)
{
    bool has_row = false;

    for (guint i = 0; i < lines->len; i++) {
        g_autofree char *text = g_strstrip(g_strdup(g_array_index(lines, Line, i).text));
        char *quote = strchr(text, '"');

        if (quote == NULL) {
            continue;
        }
        char *end = strchr(quote + 1, '"');
        if (quote != text || end == NULL || end[1] != '\0') {
            return false;
        }
        *end = '\0';
        has_row = has_row || !numeral_is_one(g_strstrip(text + 1), param->element.fields[0].type);
    }
    return has_row;
}

static void draw_outlines(Lines *lines, bool drops_quotes)
{
    lines->outlines = g_memdup2(lines->text->str, lines->text->len + 1);
    for (guint i = 0; i < lines->lines->len; i++) {
        Line *line = &g_array_index(lines->lines, Line, i);
        bool is_quoted = false;

        g_strdelimit(line->text, drops_quotes ? "\"" : "", ' ');
        line->outline = lines->outlines + (line->text - lines->text->str);
        for (char *at = line->outline; *at != '\0'; at++) {
            is_quoted ^= *at == '"' && !drops_quotes;
            *at = (char)(*at == '"' ? ' ' : is_quoted && strchr(",; \t", *at) != NULL ? 'x' : *at);
        }
    }
}

/* Whether `pattern` matches a line or, with `every`, all lines. */
static bool lines_match(const GArray *lines, const char *pattern, bool every)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);

    for (guint i = 0; i < lines->len; i++) {
        if ((bool)g_regex_match(regex, g_array_index(lines, Line, i).outline, 0, NULL) != every) {
            return !every;
        }
    }
    return every;
}

/* Counts the characters that are no blanks or, with `words`, the runs of them. */
static size_t count_marks(const char *text, bool words)
{
    size_t count = 0;

    for (; *text != '\0'; text++) {
        count += !g_ascii_isspace(*text) && (!words || text[1] == '\0' || g_ascii_isspace(text[1]));
    }
    return count;
}

static bool all_lines_count(const GArray *lines, bool words, size_t wanted)
{
    for (guint i = 0; i < lines->len; i++) {
        if (count_marks(g_array_index(lines, Line, i).outline, words) != wanted) {
            return false;
        }
    }
    return true;
}

bool param_is_list(const Param *param)
{
    return param->rank == 1 && param->element.n_fields == 1;
}

bool param_is_square(const Param *param)
{
    return param->rank == 2 && formula_equal(param->extents[0], param->extents[1]);
}

/* Digits and dots alone: without blanks or, for a square, in groups as in "53. .7. ...". */
static bool is_puzzle(const GArray *lines, const Param *param)
{
    return param->rank == 2 && !scalar_is_real(param->element.fields[0].type) &&
           lines_match(lines, "^[\\d._\\s]+$", true) &&
           (all_lines_count(lines, true, 1) ||
            (param_is_square(param) && all_lines_count(lines, false, lines->len)));
}

/* Tabs may only align, so they leave cells empty only where the rows would else be unequal. */
static char find_separator(const GArray *lines, const Param *param)
{
    bool has_tabs = lines_match(lines, "[^\\s,] *\\t\\s*[^\\s,]", false);
    size_t n_words = count_marks(g_array_index(lines, Line, 0).outline, true);

    if (lines_match(lines, ";", false)) {
        return ';';
    }
    if (!has_tabs && lines_match(lines, ",", false)) {
        return ',';
    }
    if (has_tabs && !param_is_list(param) && !all_lines_count(lines, true, n_words)) {
        return '\t';
    }
    return is_puzzle(lines, param) ? '\0' : ' ';
}

static bool all_end_with(const GArray *lines, char separator)
{
    for (guint i = 0; i < lines->len; i++) {
        const char *last = strrchr(g_array_index(lines, Line, i).text, separator);

        if (last == NULL || last[1 + strspn(last + 1, " \t")] != '\0') {
            return false;
        }
    }
    return true;
}

/* A spreadsheet with decimal commas saves a single column without quotes. */
static bool check_column(const Lines *lines, const Param *param, GError **error)
{
    return lines->separator != ',' || lines->lines->len == 1 || !param_is_list(param) ||
           !scalar_is_real(param->element.fields[0].type) ||
           !lines_match(lines->lines, "^-?\\d+(\\.\\d{3})*(,\\d+([eE][-+]?\\d+)?)?\\s*$", true) ||
           harness_fail(error, "a line such as 1,5 may hold two numbers, or one with a decimal "
                               "comma; write 1, 5 or 1.5");
}

Lines *lines_load(const char *path, const Param *param, GError **error)
{
    g_autofree char *loaded = text_load(path, error);
    g_autoptr(Lines) lines = g_new0(Lines, 1);

    lines->lines = g_array_new(FALSE, FALSE, sizeof(Line));
    lines->text = g_string_new(loaded);
    if (loaded == NULL || !replace_signs(lines->text, error)) {
        return NULL;
    }
    find_lines(lines);
    if (lines->lines->len == 0) {
        harness_fail(error, "the file holds no numbers");
        return NULL;
    }
    draw_outlines(lines, has_quoted_rows(lines->lines, param));
    lines->separator = find_separator(lines->lines, param);
    lines->has_trailing = lines->separator != '\0' && all_end_with(lines->lines, lines->separator);
    return check_column(lines, param, error) ? g_steal_pointer(&lines) : NULL;
}

void lines_free(Lines *lines)
{
    g_array_unref(lines->lines);
    g_string_free(lines->text, TRUE);
    g_free(lines->outlines);
    g_free(lines);
}

static void add_cell(void *text, size_t length, void *cells)
{
    g_ptr_array_add(cells, g_strstrip(g_strndup(length > 0 ? text : "", length)));
}

static void add_word(void *text, size_t length, void *cells)
{
    if (text != NULL) {
        add_cell(text, length, cells);
    }
}

static bool cut_at(char separator, char *text, GPtrArray *cells, GError **error)
{
#if __has_include(<csv.h>)
    void (*add)(void *, size_t, void *) = separator == ' ' ? add_word : add_cell;
    size_t length = strlen(g_strdelimit(text, separator == ' ' ? "\t" : "", ' '));
    struct csv_parser parser;

    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser, (unsigned char)separator);
    bool ok = csv_parse(&parser, text, length, add, NULL, cells) == length &&
              csv_fini(&parser, add, NULL, cells) == 0;
    csv_free(&parser);
    return ok || harness_fail(error, "a quote is not closed, or stands within a cell");
#else
    (void)separator, (void)text, (void)cells;
    return harness_fail(error, "this Breakeven was built without libcsv, which reads text data; "
                               "give a .npy file");
#endif
}

bool lines_cut(const Lines *lines, guint index, GPtrArray *cells, GError **error)
{
    const Line *line = &g_array_index(lines->lines, Line, index);

    g_ptr_array_set_size(cells, 0);
    if (lines->separator == '\0') {
        for (char *at = line->outline; *at != '\0'; at++) {
            add_word(g_ascii_isspace(*at) ? NULL : at, 1, cells);
        }
        return true;
    }
    bool ok = cut_at(lines->separator, line->text, cells, error);

    if (ok && lines->has_trailing && lines->separator != ' ') {
        g_ptr_array_set_size(cells, (gint)cells->len - 1);
    }
    return ok;
}
