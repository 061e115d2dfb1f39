/* element.h: the layout of one array element, which is a scalar or a plain struct of scalars. */
#pragma once

#include "signature/base/scalar.h"

#define ELEMENT_MAX_FIELDS 64

typedef struct {
    char path[48]; /* "" in a scalar; ".x" or ".position[2]" in a struct */
    size_t offset_bytes;
    Scalar type;
} Field;

/* It holds no pointers, so it can be copied between processes. */
typedef struct {
    size_t size_bytes;
    int n_fields;
    Field fields[ELEMENT_MAX_FIELDS];
    bool is_complex; /* its two fields are the parts of a C99 complex number */
} Element;
