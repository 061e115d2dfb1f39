/*
 * metadata.h: what reflection knows of a method, and of all that it may call. The C# library writes
 * it as JSON, which docs/cil.md describes, so nothing here needs a .NET run time.
 */
#pragma once

#include "translators/core/ir/ir.h"

typedef enum {
    KIND_VOID,
    KIND_NUMBER, /* bool, char and enums too */
    KIND_STRUCT,
    KIND_ARRAY,
    KIND_OBJECT,
    KIND_POINTER, /* a managed one, as for `ref` */
    KIND_OTHER,   /* nothing can be done with it */
} TypeKind;

typedef struct CilType CilType;
struct CilType {
    const char *name;
    TypeKind kind;
    Type scalar;            /* KIND_NUMBER */
    const CilType *element; /* KIND_ARRAY and KIND_POINTER */
    int rank;
    int size_bytes;    /* KIND_STRUCT, like the rest */
    GPtrArray *fields; /* of CilField */
    bool is_instance; /* it stands for an object in an array, to which a pointer is the reference */
    int n_leaves;     /* the members that are no structs themselves; 1 for any other kind */
};

typedef struct CilField CilField;
struct CilField {
    int index;
    const char *name;
    const CilType *type;
    const CilType *owner;
    int offset_bytes; /* in a struct */
    bool is_static;
    bool is_per_thread;
    const CilField *carrier; /* NULL, or the integer of the same struct within which it lies */
    const guint8 *data;      /* of a static field that initialises arrays */
    size_t data_bytes;
};

typedef struct {
    int index;
    const CilType *owner;
    const char *name;
    bool has_this;
    bool is_virtual; /* and may be overridden */
    bool is_library; /* of .NET's own, and so perhaps known by name */
    bool only_throws;
    bool has_constant; /* which it returns, all through the process */
    int constant;
    bool has_handlers;
    unsigned handled_offset; /* where the first of their blocks starts; else 0 */
    GPtrArray *params;       /* of CilType, with `this` */
    GPtrArray *names;        /* of those */
    const CilType *result;
    GPtrArray *locals;  /* of CilType */
    const guint8 *code; /* NULL if it has no CIL, or none that means the same on a device */
    size_t size_bytes;
    GHashTable *types; /* what each token in the code stands for */
    GHashTable *fields;
    GHashTable *methods;
} CilMethod;

/* Which method a virtual call runs, as long as a field holds the kind of object that it does now.
 */
typedef struct {
    const CilField *field; /* NULL for the `this` of the first method */
    const CilMethod *called;
    const CilMethod *target;
    const CilField *closure; /* of a delegate: what holds the target's `this` */
} CilDispatch;

/* An attribute, in the words of a pragma. */
typedef struct {
    const char *text;
    const char *file;
    unsigned line;
    bool is_shared; /* among the loops of a method */
} CilAnnotation;

/* How the first method is called. */
typedef enum {
    FORM_FOR,   /* with a counter */
    FORM_FOR2D, /* with two */
    FORM_LOCAL, /* with a counter and a thread's own value, which it returns anew */
    FORM_NEST,  /* once */
} Form;

typedef struct {
    Module *memory; /* owns the rest */
    Form form;
    const CilType *locals; /* FORM_LOCAL: an array of those values */
    bool saturates;        /* the run time clamps a real that does not fit an integer */
    bool orders_zeros;     /* its Math.Min and Math.Max take -0 to be less than 0 */
    bool rounds_once;      /* it takes a ulong to a float without going through a double */
    GPtrArray *types;
    GPtrArray *fields;
    GPtrArray *methods;
    GPtrArray *dispatches;
    GPtrArray *annotations;
    bool uses_work_item; /* so that its bounds are more than a range */
} Metadata;

/* The caller frees the result with metadata_free(). */
Metadata *metadata_read(const char *json, GError **error);

void metadata_free(Metadata *metadata);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Metadata, metadata_free)

/* Returns "Type.Method, at IL_0012". A position's line is 1 + a method's index; its column, the
 * offset. */
char *metadata_place(const Metadata *metadata, Position position);
