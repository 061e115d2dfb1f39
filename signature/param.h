/* param.h: reads one parameter of an entry from its declaration. */
#pragma once

#include "signature/base/element.h"
#include "signature/notes.h"

typedef enum {
    ROLE_SCALAR,  /* passed by value */
    ROLE_INPUT,   /* a const array */
    ROLE_OUTPUT,  /* any other array, which is checked */
    ROLE_SCRATCH, /* an array whose final contents are free */
    ROLE_RESULT,  /* the return value */
} Role;

static inline bool role_is_checked(Role role)
{
    return role == ROLE_OUTPUT || role == ROLE_RESULT;
}

typedef struct {
    char *name; /* "return" for the result */
    Role role;
    Element element;
    int rank;
    Formula *extents[MAX_RANK];
    bool is_status;    /* a result that is always a constant of the source, as in `return 0` */
    bool is_size;      /* a scalar that counts as an extent, though no array has it */
    const Note *shape; /* if not NULL, it owns the extents */
} Param;

/* Each returns a Param that the caller frees with param_free(). */
Param *param_read(const Unit *unit, CXCursor declaration, const GPtrArray *notes, GError **error);
Param *param_read_result(const Unit *unit, CXCursor function, GError **error);
Param *param_new_scalar(const char *name, Scalar type);

/* Lays out a number or a struct; a pointer in it counts as an integer if `takes_pointers`. Returns
 * false if it cannot. */
bool element_read(Element *element, CXType type, bool takes_pointers);

void param_free(Param *param);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Param, param_free)
