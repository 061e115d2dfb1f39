/*
 * Grids of numbers in text, a row a line. Cells are parted by blanks, commas or semicolons, or, in
 * a puzzle, by nothing. docs/data.md has the rules.
 */
#include "signature/text.h"
#include "harness/data/format.h"

#include <errno.h>
#include <math.h>
#include <string.h>

typedef struct {
    unsigned number;
    char *text; /* within the file's text */
} Line;

/* How a line is cut into cells. */
typedef struct {
    char separator;    /* ',', ';' or a tab; ' ' for any run of blanks; 0 for a cell a character */
    bool has_trailing; /* every line ends with the separator */
} Dialect;

/* A spreadsheet's #DIV/0! is no comment: dropping its row would change the data unseen. */
static void cut_comment(char *line)
{
    char *mark = g_str_has_prefix(line, "sep=") ? line : strchr(line, '#');

    if (mark != NULL &&
        !g_regex_match_simple("^#([A-Z/0]+[!?]|N/A|N/V|NV\\b|##+[,;])", mark, G_REGEX_RAW, 0)) {
        *mark = '\0';
    }
}

/* Returns the lines that hold cells, without comments, quotes and the rules that people draw. */
static GArray *find_lines(GString *text)
{
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(Line));
    Line line = { 0, NULL };

    g_string_replace(text, "\xc2\xa0", " ", 0);     /* a space that does not break */
    g_string_replace(text, "\xe2\x88\x92", "-", 0); /* a typographer's minus */
    g_strdelimit(text->str, "|\"", ' ');
    for (char *rest = text->str; (line.text = strsep(&rest, "\n")) != NULL;) {
        line.number++;
        cut_comment(line.text);
        if (line.text[strspn(line.text, " \t-+=,;")] != '\0') {
            g_array_append_val(lines, line);
        }
    }
    return lines;
}

/* Whether `pattern` matches a line or, with `every`, all lines. */
static bool lines_match(const GArray *lines, const char *pattern, bool every)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);

    for (guint i = 0; i < lines->len; i++) {
        if ((bool)g_regex_match(regex, g_array_index(lines, Line, i).text, 0, NULL) != every) {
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
        if (count_marks(g_array_index(lines, Line, i).text, words) != wanted) {
            return false;
        }
    }
    return true;
}

static bool is_list(const Param *param)
{
    return param->rank == 1 && param->element.n_fields == 1;
}

static bool is_square(const Param *param)
{
    return param->rank == 2 && formula_equal(param->extents[0], param->extents[1]);
}

/* Digits and dots alone: without blanks or, for a square, in groups as in "53. .7. ...". */
static bool is_puzzle(const GArray *lines, const Param *param)
{
    return param->rank == 2 && !scalar_is_real(param->element.fields[0].type) &&
           lines_match(lines, "^[\\d._\\s]+$", true) &&
           (all_lines_count(lines, true, 1) ||
            (is_square(param) && all_lines_count(lines, false, lines->len)));
}

/* Tabs may only align, so they leave cells empty only where the rows would else be unequal. */
static Dialect find_dialect(const GArray *lines, const Param *param)
{
    bool has_tabs = lines_match(lines, "[^\\s,] *\\t\\s*[^\\s,]", false);
    size_t n_words = count_marks(g_array_index(lines, Line, 0).text, true);

    if (lines_match(lines, ";", false)) {
        return (Dialect){ ';', lines_match(lines, ";\\s*$", true) };
    }
    if (!has_tabs && lines_match(lines, ",", false)) {
        return (Dialect){ ',', lines_match(lines, ",\\s*$", true) };
    }
    if (has_tabs && !is_list(param) && !all_lines_count(lines, true, n_words)) {
        return (Dialect){ '\t', lines_match(lines, "\\t *$", true) };
    }
    return (Dialect){ is_puzzle(lines, param) ? '\0' : ' ', false };
}

/* Fails if every comma inside a number could as well mark thousands. */
static bool check_commas(const GArray *lines, Dialect dialect, GError **error)
{
    return dialect.separator == ',' || !lines_match(lines, ",", false) ||
           lines_match(lines, "(^|[^\\d])0?,|\\d{4},|,(?!\\d{3}(?![\\deE]))", false) ||
           harness_fail(error, "a number such as 1,234 may have a decimal comma or mark thousands; "
                               "write 1.234 or 1234");
}

/* Cuts the next cell off `*rest`. Returns NULL after the last. */
static char *next_cell(char **rest, Dialect dialect, char single[2])
{
    bool skips_blanks = dialect.separator == ' ' || dialect.separator == '\0';

    if (*rest == NULL) {
        return NULL;
    }
    *rest += strspn(*rest, dialect.separator == '\t' ? " " : " \t");
    if (**rest == '\0' && (skips_blanks || dialect.has_trailing)) {
        return NULL;
    }
    if (dialect.separator == '\0') {
        single[0] = *(*rest)++;
        return single;
    }
    return g_strstrip(strsep(rest, skips_blanks ? " \t" : (char[]){ dialect.separator, '\0' }));
}

/* Where commas do not part cells, one in a number is a decimal comma. */
static bool parse_cell(char *cell, Scalar type, Number *value)
{
    char *end = NULL;

    if (strspn(cell, "._") == strlen(cell) && strlen(cell) <= 1) { /* a blank */
        *value = number_integer(0);
        return !scalar_is_real(type);
    }
    g_strdelimit(cell, scalar_is_real(type) ? "," : "", '.');
    errno = 0;
    *value = number_integer(g_ascii_strtoll(cell, &end, 10));
    if (*end != '\0' || errno != 0 || scalar_is_real(type)) {
        *value = number_real(g_ascii_strtod(cell, &end));
    }
    return *end == '\0' && ((scalar_is_real(type) && !isfinite(value->real) && errno == 0) ||
                            scalar_convert(type, value));
}

static bool read_line(DataFile *file, const Line *line, Dialect dialect, const Element *element,
                      GError **error)
{
    char single[2] = "";
    char *cell = NULL;

    for (char *rest = line->text; (cell = next_cell(&rest, dialect, single)) != NULL;) {
        Scalar type = element->fields[file->numbers->len % (guint)element->n_fields].type;
        Number value;

        if (!parse_cell(cell, type, &value)) {
            return harness_fail(error,
                                "line %u: '%.40s' is no value of type '%s'; correct it, or put "
                                "'#' before a heading",
                                line->number, cell, scalar_c_name(type));
        }
        g_array_append_val(file->numbers, value);
    }
    return true;
}

/* A list may be laid out in any way, and a square puzzle may stand on one line. */
static void settle_shape(DataFile *file, const Param *param, Dialect dialect)
{
    size_t count = file->numbers->len;
    size_t side = (size_t)sqrt((double)count);

    file->rank = 2;
    if (is_list(param)) {
        file->rank = 1;
        file->shape[0] = count;
    } else if (is_square(param) && dialect.separator == '\0' && file->shape[0] == 1 &&
               side * side == count) {
        file->shape[0] = file->shape[1] = side;
    }
}

static bool read_lines(DataFile *file, const GArray *lines, const Param *param, GError **error)
{
    Dialect dialect = find_dialect(lines, param);

    if (!check_commas(lines, dialect, error)) {
        return false;
    }
    file->shape[0] = lines->len;
    for (guint i = 0; i < lines->len; i++) {
        const Line *line = &g_array_index(lines, Line, i);
        size_t before = file->numbers->len;

        if (!read_line(file, line, dialect, &param->element, error)) {
            return false;
        }
        size_t width = file->numbers->len - before;
        if (i > 0 && width != file->shape[1] && !is_list(param)) {
            return harness_fail(
                error, "line %u has %zu cells, but line %u has %zu; make the rows equal",
                line->number, width, g_array_index(lines, Line, 0).number, file->shape[1]);
        }
        file->shape[1] = width;
    }
    settle_shape(file, param, dialect);
    return true;
}

static bool text_open(DataFile *file, FILE *stream G_GNUC_UNUSED, size_t file_bytes G_GNUC_UNUSED,
                      const Param *param, GError **error)
{
    g_autofree char *loaded = text_load(file->path, error);

    if (loaded == NULL) {
        return false;
    }
    g_autoptr(GString) text = g_string_new(loaded);
    g_autoptr(GArray) lines = find_lines(text);
    file->numbers = g_array_new(FALSE, FALSE, sizeof(Number));
    return lines->len > 0 ? read_lines(file, lines, param, error)
                          : harness_fail(error, "the file holds no numbers");
}

static bool text_read(const DataFile *file, FILE *stream G_GNUC_UNUSED, const Argument *argument,
                      char *memory, GError **error G_GNUC_UNUSED)
{
    for (guint i = 0; memory != NULL && i < file->numbers->len; i++) {
        scalar_store(value_type(argument, i), memory + value_offset(argument, i),
                     g_array_index(file->numbers, Number, i));
    }
    return true;
}

static bool text_write(FILE *stream, const char *path, const Argument *argument, const char *memory,
                       GError **error)
{
    g_autofree char *lower = g_ascii_strdown(path, -1);
    size_t shape[MAX_RANK + 1];
    int rank = value_shape(argument, shape);
    size_t width = rank == 2 ? shape[1] : 1;
    char separator = g_str_has_suffix(lower, ".csv") ? ',' : ' ';

    if (rank > 2) {
        return harness_fail(error, "it has %d dimensions, but a text grid has two; save it as .npy",
                            rank);
    }
    for (size_t i = 0; stream != NULL && i < value_count(argument); i++) {
        fprintf(stream, "%s%c",
                scalar_to_text(value_type(argument, i), memory + value_offset(argument, i)).text,
                (i + 1) % width == 0 ? '\n' : separator);
    }
    return true;
}

const DataFormat format_text = { "", (const char *const[]){ ".txt", ".csv", NULL }, text_open,
                                 text_read, text_write };
