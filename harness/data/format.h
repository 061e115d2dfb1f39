/* format.h: what each kind of data file provides. Messages leave it to the caller to name the file.
 */
#pragma once

#include "harness/base/error.h"
#include "signature/size.h"

#include <stdio.h>

typedef struct DataFormat DataFormat;

typedef struct {
    char *name; /* of the parameter */
    char *path;
    const DataFormat *format;
    /* The parameter's extents. For an array of structs, one more follows: the number of fields. */
    int rank;
    size_t shape[MAX_RANK + 1];

    size_t offset_bytes; /* .npy: of the values */
    bool is_swapped;     /* .npy: in the other byte order */
    bool is_fortran;     /* .npy: with the first subscript running fastest */
    bool is_complex;     /* .npy: its last extent, of 2, is not in the header */
    GArray *numbers;     /* text: the values, as Number */
} DataFile;

struct DataFormat {
    const char *magic;           /* its first bytes */
    const char *const *suffixes; /* ends with NULL */
    bool (*open)(DataFile *file, FILE *stream, size_t file_bytes, const Param *param,
                 GError **error);
    bool (*read)(const DataFile *file, FILE *stream, const Argument *argument, char *memory,
                 GError **error);
    /* With `stream` NULL, it only says whether it could. */
    bool (*write)(FILE *stream, const char *path, const Argument *argument, const char *memory,
                  GError **error);
};

extern const DataFormat format_npy;
extern const DataFormat format_png;
extern const DataFormat format_text;

/* Formats see an argument as a flat list of values, in which a struct's fields follow one another.
 */
size_t value_count(const Argument *argument);
Scalar value_type(const Argument *argument, size_t index);
size_t value_offset(const Argument *argument, size_t index);

/* Fills in the extents, with the number of fields last for a struct, and returns how many there
 * are. */
int value_shape(const Argument *argument, size_t shape[MAX_RANK + 1]);

/* Returns, say, "3 x 4". The caller frees the result with g_free(). */
char *shape_to_text(int rank, const size_t *shape);

/* Fails unless all of the element's fields have one type. */
bool element_check_uniform(const Element *element, GError **error);
