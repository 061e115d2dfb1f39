/*
 * decompiled.h: a method's CIL as a host function of the IR.
 *
 * That function still means what .NET means. Its signed arithmetic wraps, and what may throw is a
 * call of a helper; see checks.h. A version (../version.h) makes ordinary IR of it.
 */
#pragma once

#include "translators/cil/decompiler/metadata.h"

typedef enum {
    INPUT_HOLDER, /* an object or a struct, on the way to others */
    INPUT_SCALAR,
    INPUT_ARRAY,
    INPUT_LENGTHS, /* of the rows at one level of a jagged array, which is its parent */
    INPUT_BOUND,   /* of the loop */
    INPUT_RESULT,  /* what a nest returns */
} InputKind;

typedef struct InputVars InputVars;

/* Something that the method reaches from outside. Its parent stands before it. */
typedef struct Input Input;
struct Input {
    int index;
    InputKind kind;
    const Input *parent;
    const CilField *field; /* of the parent, or else a static one; or NULL */
    int number;            /* without a field: which argument, level or bound it is */
    const CilType *type;
    const char *label;
    bool is_written;
    bool is_followed;    /* it is a reference, and the code uses what that leads to */
    bool is_null_tested; /* so it may be null; otherwise one that is followed may not */

    /* An array, with all its levels, is one dense array of the IR. */
    int rank;
    const CilType *element;

    /* Only of an array that the method makes itself, and which is in no list of inputs. */
    InputVars *own_vars;
    const Expr *lengths[IR_MAX_RANK]; /* each an i32, in the parameters alone */
};

typedef enum {
    PARAM_VALUE,
    PARAM_IS_NULL,
    PARAM_EXTENT,
    PARAM_MEMORY, /* an array, or the members of one type in it; or a scalar that is written */

} ParamKind;

/* What a parameter of the function stands for. */
typedef struct {
    ParamKind kind;
    const Input *input;
    int dim; /* PARAM_EXTENT */
} Param;

typedef struct {
    Module *memory;
    Form form;
    GPtrArray *inputs;
    Module *module;     /* its last function is the one */
    GPtrArray *params;  /* of Param */
    GPtrArray *methods; /* those that went into it */
} Decompiled;

/* The result borrows `metadata`. The error of a refusal names the method, the offset and the
 * reason. */
Decompiled *decompile(const Metadata *metadata, GError **error);

void decompiled_free(Decompiled *decompiled);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Decompiled, decompiled_free)
