/* Grids of numbers in text, a row a line. docs/data.md has the rules. */
#include "harness/data/format.h"
#include "harness/data/lines.h"
#include "harness/data/numeral.h"

#include <errno.h>
#include <math.h>
#include <string.h>

static bool parse_cell(const char *cell, Scalar type, Number *value)
{
    char *end = NULL;

    if (strspn(cell, "._") == strlen(cell) && strlen(cell) <= 1) { /* a blank */
        *value = number_integer(0);
        return !scalar_is_real(type);
    }
    errno = 0;
    *value = number_integer(g_ascii_strtoll(cell, &end, 10));
    if (*end != '\0' || errno != 0 || scalar_is_real(type)) {
        *value = number_real(g_ascii_strtod(cell, &end));
    }
    return *end == '\0' && ((scalar_is_real(type) && !isfinite(value->real) && errno == 0) ||
                            scalar_convert(type, value));
}

static Scalar type_at(const Element *element, size_t index)
{
    return element->fields[index % (size_t)element->n_fields].type;
}

static bool note_marks(const Lines *lines, const Element *element, Marks *marks, GError **error)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < lines->lines->len; i++) {
        if (!lines_cut(lines, i, cells, error)) {
            g_prefix_error(error, "line %u: ", g_array_index(lines->lines, Line, i).number);
            return false;
        }
        for (guint k = 0; k < cells->len; k++) {
            numeral_note_marks(marks, cells->pdata[k], type_at(element, k));
        }
    }
    return true;
}

static bool read_cells(DataFile *file, const GPtrArray *cells, const Marks *marks,
                       const Element *element, GError **error)
{
    for (guint i = 0; i < cells->len; i++) {
        Scalar type = type_at(element, file->numbers->len);
        g_autofree char *plain = g_strdup(cells->pdata[i]);
        Number value;

        if (!numeral_normalise(plain, marks, type, error)) {
            return false;
        }
        if (!parse_cell(plain, type, &value)) {
            return harness_fail(error,
                                "'%.40s' is no value of type '%s'; correct it, or put '#' before a "
                                "heading",
                                (const char *)cells->pdata[i], scalar_c_name(type));
        }
        g_array_append_val(file->numbers, value);
    }
    return true;
}

/* A list may be laid out in any way, and a square puzzle may stand on one line. */
static void infer_shape(DataFile *file, const Param *param, const Lines *lines)
{
    size_t count = file->numbers->len;
    size_t side = (size_t)sqrt((double)count);

    file->rank = 2;
    if (param_is_list(param)) {
        file->rank = 1;
        file->shape[0] = count;
    } else if (param_is_square(param) && lines->separator == '\0' && file->shape[0] == 1 &&
               side * side == count) {
        file->shape[0] = file->shape[1] = side;
    }
}

static bool read_lines(DataFile *file, const Lines *lines, const Marks *marks, const Param *param,
                       GError **error)
{
    g_autoptr(GPtrArray) cells = g_ptr_array_new_with_free_func(g_free);

    file->shape[0] = lines->lines->len;
    for (guint i = 0; i < lines->lines->len; i++) {
        unsigned number = g_array_index(lines->lines, Line, i).number;

        if (!lines_cut(lines, i, cells, error) ||
            !read_cells(file, cells, marks, &param->element, error)) {
            g_prefix_error(error, "line %u: ", number);
            return false;
        }
        if (i > 0 && cells->len != file->shape[1] && !param_is_list(param)) {
            return harness_fail(
                error, "line %u has %u cells, but line %u has %zu; make the rows equal", number,
                cells->len, g_array_index(lines->lines, Line, 0).number, file->shape[1]);
        }
        file->shape[1] = cells->len;
    }
    infer_shape(file, param, lines);
    return true;
}

static bool text_open(DataFile *file, FILE *stream G_GNUC_UNUSED, size_t file_bytes G_GNUC_UNUSED,
                      const Param *param, GError **error)
{
    g_autoptr(Lines) lines = lines_load(file->path, param, error);
    Marks marks = { 0 };

    file->numbers = g_array_new(FALSE, FALSE, sizeof(Number));
    return lines != NULL && note_marks(lines, &param->element, &marks, error) &&
           read_lines(file, lines, &marks, param, error);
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
