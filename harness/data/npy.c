/* NumPy's .npy files, versions 1 to 3: a header that is a Python dictionary, then the raw values.
 */
#include "harness/data/format.h"

#include <string.h>

#define MAGIC "\x93NUMPY"
#define MAX_HEADER_BYTES 65536
#define CHUNK_BYTES 65536
#define NATIVE_ORDER (G_BYTE_ORDER == G_LITTLE_ENDIAN ? '<' : '>')

static const struct {
    const char *code;
    const char *name;
} dtypes[] = {
    [SCALAR_BOOL] = { "b1", "bool" },   [SCALAR_I8] = { "i1", "int8" },
    [SCALAR_U8] = { "u1", "uint8" },    [SCALAR_I16] = { "i2", "int16" },
    [SCALAR_U16] = { "u2", "uint16" },  [SCALAR_I32] = { "i4", "int32" },
    [SCALAR_U32] = { "u4", "uint32" },  [SCALAR_I64] = { "i8", "int64" },
    [SCALAR_U64] = { "u8", "uint64" },  [SCALAR_F32] = { "f4", "float32" },
    [SCALAR_F64] = { "f8", "float64" }, [SCALAR_F16] = { "f2", "float16" },
};

static const char *complex_code(const Element *element)
{
    return !element->is_complex || element->fields[0].type == SCALAR_F16 ? NULL
           : element->fields[0].type == SCALAR_F32                       ? "c8"
                                                                         : "c16";
}

static char *read_header(DataFile *file, FILE *stream, GError **error)
{
    unsigned char start[12] = { 0 };
    bool ok = fread(start, 1, 10, stream) == 10 &&
              (start[6] == 1 || fread(start + 10, 1, 2, stream) == 2);
    size_t length =
        start[8] | (size_t)start[9] << 8 | (size_t)start[10] << 16 | (size_t)start[11] << 24;

    if (ok && (start[6] < 1 || start[6] > 3 || length > MAX_HEADER_BYTES)) {
        harness_fail(error,
                     "its header is of an unknown version, or over %d bytes; save it again "
                     "with numpy.save()",
                     MAX_HEADER_BYTES);
        return NULL;
    }
    g_autofree char *header = g_malloc0(ok ? length + 1 : 1);
    if (!ok || fread(header, 1, length, stream) != length) {
        harness_fail(error, "the file is truncated in its header; save or copy it again");
        return NULL;
    }
    file->offset_bytes = (size_t)ftell(stream);
    return g_steal_pointer(&header);
}

/* Returns what `pattern` captures in the value of `key`, or NULL. */
static char *header_value(const char *header, const char *key, const char *pattern)
{
    g_autofree char *whole = g_strdup_printf("['\"]%s['\"]\\s*:\\s*%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(whole, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    return g_regex_match(regex, header, 0, &match) ? g_match_info_fetch(match, 1) : NULL;
}

/* A silent conversion would measure other data than the user thinks, so the type must match. */
static bool check_dtype(const char *code, Scalar wanted, GError **error)
{
    const char *found = code != NULL ? code + 1 : "records";

    if (g_str_equal(found, dtypes[wanted].code)) {
        return true;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(dtypes); i++) {
        found = g_str_equal(found, dtypes[i].code) ? dtypes[i].name : found;
    }
    return harness_fail(error,
                        "the file holds %s, but the parameter is '%s'; save it with .astype('%s')",
                        found, scalar_c_name(wanted), dtypes[wanted].name);
}

/* Sets `size_bytes` to SIZE_MAX if it overflows. */
static bool read_shape(DataFile *file, const char *list, size_t *size_bytes, GError **error)
{
    while (*(list += strspn(list, " ,L")) != '\0') {
        if (file->rank == MAX_RANK + 1) {
            return harness_fail(error, "an array is limited to %d dimensions", MAX_RANK);
        }
        char *end = NULL;
        file->shape[file->rank] = g_ascii_strtoull(list, &end, 10);
        if (__builtin_mul_overflow(*size_bytes, file->shape[file->rank++], size_bytes)) {
            *size_bytes = SIZE_MAX;
        }
        list = end;
    }
    return true;
}

static bool npy_open(DataFile *file, FILE *stream, size_t file_bytes, const Param *param,
                     GError **error)
{
    Scalar type = param->element.fields[0].type;
    size_t size_bytes = scalar_size(type);
    g_autofree char *header = read_header(file, stream, error);

    if (header == NULL || !element_check_uniform(&param->element, error)) {
        return false;
    }
    g_autofree char *code = header_value(header, "descr", "['\"]([<>|=]\\w+)");
    g_autofree char *order = header_value(header, "fortran_order", "(True|False)");
    g_autofree char *shape = header_value(header, "shape", "\\(([\\d ,L]*)\\)");
    if (order == NULL || shape == NULL) {
        return harness_fail(error, "its header is damaged; save it again with numpy.save()");
    }
    bool is_complex = code != NULL && g_strcmp0(code + 1, complex_code(&param->element)) == 0;

    if (!is_complex && code != NULL && code[1] == 'c' && complex_code(&param->element) != NULL) {
        return harness_fail(
            error, "the file's complex numbers have another precision; save it with .astype('%s')",
            type == SCALAR_F32 ? "complex64" : "complex128");
    }
    if ((!is_complex && !check_dtype(code, type, error)) ||
        !read_shape(file, shape, &size_bytes, error) ||
        (is_complex && !read_shape(file, "2", &size_bytes, error))) {
        return false;
    }
    file->is_complex = is_complex;
    file->is_swapped = strchr("<>", *code) != NULL && *code != NATIVE_ORDER;
    file->is_fortran = g_str_equal(order, "True");
    return size_bytes <= file_bytes - file->offset_bytes ||
           harness_fail(error,
                        "the file is truncated: its header claims (%s) values of %zu bytes, but "
                        "%zu bytes follow; save or copy it again",
                        shape, scalar_size(type), file_bytes - file->offset_bytes);
}

/* Returns the row-major index of the value that stands `position`th in the file. */
static size_t index_of(const DataFile *file, size_t position)
{
    size_t n_parts = file->is_complex ? 2 : 1; /* which lie side by side in either order */
    size_t part = position % n_parts;
    size_t index = 0;

    position /= n_parts;
    for (int dim = 0; file->is_fortran && dim < file->rank - file->is_complex; dim++) {
        index = index * file->shape[dim] + position % file->shape[dim];
        position /= file->shape[dim];
    }
    return (file->is_fortran ? index : position) * n_parts + part;
}

static bool read_rearranged(const DataFile *file, FILE *stream, const Argument *argument,
                            char *memory)
{
    size_t size = scalar_size(value_type(argument, 0));
    char chunk[CHUNK_BYTES];

    for (size_t done = 0, count = 0; done < value_count(argument); done += count) {
        count = MIN(sizeof chunk / size, value_count(argument) - done);
        if (fread(chunk, size, count, stream) != count) {
            return false;
        }
        for (size_t i = 0; i < count; i++) {
            char *value = memory + value_offset(argument, index_of(file, done + i));

            for (size_t byte = 0; byte < size; byte++) {
                value[byte] = chunk[i * size + (file->is_swapped ? size - 1 - byte : byte)];
            }
        }
    }
    return true;
}

static bool is_dense(const Argument *argument)
{
    return value_count(argument) * scalar_size(value_type(argument, 0)) == argument->size_bytes;
}

static bool npy_read(const DataFile *file, FILE *stream, const Argument *argument, char *memory,
                     GError **error)
{
    bool is_plain = !file->is_swapped && !file->is_fortran && is_dense(argument);

    return memory == NULL ||
           (fseek(stream, (long)file->offset_bytes, SEEK_SET) == 0 &&
            (is_plain ? fread(memory, 1, argument->size_bytes, stream) == argument->size_bytes
                      : read_rearranged(file, stream, argument, memory))) ||
           harness_fail(error, "the file has shrunk since it was opened");
}

static void write_header(FILE *stream, const Argument *argument)
{
    Scalar type = value_type(argument, 0);
    g_autoptr(GString) header = g_string_new(NULL);
    size_t shape[MAX_RANK + 1];
    const char *as_complex = complex_code(&argument->element);
    int rank = value_shape(argument, shape) - (as_complex != NULL);

    g_string_printf(header, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                    scalar_size(type) > 1 ? NATIVE_ORDER : '|',
                    as_complex != NULL ? as_complex : dtypes[type].code);
    for (int dim = 0; dim < rank; dim++) {
        g_string_append_printf(header, "%s%zu%s", dim > 0 ? ", " : "", shape[dim],
                               rank == 1 ? "," : "");
    }
    g_string_append(header, "), }");
    g_string_append_printf(header, "%*s\n", (int)(63 - (header->len + 10) % 64),
                           ""); /* aligns the values */
    fprintf(stream, MAGIC "%c%c%c%c%s", 1, 0, (int)(header->len & 0xff), (int)(header->len >> 8),
            header->str);
}

static bool npy_write(FILE *stream, const char *path G_GNUC_UNUSED, const Argument *argument,
                      const char *memory, GError **error)
{
    if (stream == NULL) {
        return element_check_uniform(&argument->element, error);
    }
    write_header(stream, argument);
    if (is_dense(argument)) {
        return fwrite(memory, 1, argument->size_bytes, stream) == argument->size_bytes;
    }
    for (size_t i = 0; i < value_count(argument); i++) {
        fwrite(memory + value_offset(argument, i), scalar_size(value_type(argument, 0)), 1, stream);
    }
    return true;
}

const DataFormat format_npy = { MAGIC, (const char *const[]){ ".npy", NULL }, npy_open, npy_read,
                                npy_write };
