/*
 * representation.h: how objects and pointers become IR, which has only scalars and named arrays.
 *
 * The front end knows the language, and leaves this to a table of functions. There are two: typed
 * arrays that keep their shapes, in c/arrays/, and storage that is addressed in bytes, in
 * image/storage/. All results belong to the module.
 */
#pragma once

#include "translators/clang/ast/classes.h"
#include "translators/core/ir/ir.h"

typedef struct Lowerer Lowerer;
typedef struct Activation Activation;

/* Each representation completes this type in its own way. */
typedef struct Pointer Pointer;

typedef struct {
    Form form;
    CXType type;
    bool is_place; /* it lies at `pointer`, and has not been read; as any class or array does */
    const Expr *number; /* a place has one only if what it holds is known */
    const Pointer *pointer;
} Value;

/* What a pointer surely points into. */
typedef struct {
    CXType type;       /* of the whole object, if that is known and it points at the start */
    CXCursor function; /* or else a null cursor */
    bool is_local;     /* the lowered code has made it */
} Referent;

typedef struct {
    /* Records that the code at the lowerer's place is not translated. A caller may know more. */
    void (*refuse)(Lowerer *lowerer, const char *reason, bool needs_caller);

    /* Makes the object of a variable. It returns no place if there is nothing to initialise. */
    Value (*declare)(Lowerer *lowerer, Activation *activation, CXCursor variable);
    /* Returns a variable that is not among the activation's bindings. */
    Value (*find)(Lowerer *lowerer, CXCursor reference, CXCursor variable);
    const Pointer *(*temporary)(Lowerer *lowerer, const char *label, CXType type, Form form);
    /* `target` is a function or a string; or a null cursor, for the null pointer. */
    const Pointer *(*pointer_to)(Lowerer *lowerer, CXCursor target);

    const Pointer *(*decay)(Lowerer *lowerer, Value array);
    /* `op` is OP_ADD or OP_SUB, and `count` is in elements. */
    const Pointer *(*advance)(Lowerer *lowerer, Value pointer, Op op, const Expr *count);
    /* `field` is a null cursor for a base. */
    const Pointer *(*member)(Lowerer *lowerer, const Pointer *owner, CXCursor field,
                             int64_t offset_bytes);
    const Pointer *(*choose)(Lowerer *lowerer, const Expr *test, const Pointer *yes,
                             const Pointer *no);
    /* `op` is a comparison, or OP_SUB. */
    const Expr *(*compare)(Lowerer *lowerer, Op op, Value a, Value b);
    const Expr *(*is_set)(Lowerer *lowerer, const Pointer *pointer);

    const Expr *(*load_number)(Lowerer *lowerer, Value place);
    void (*store_number)(Lowerer *lowerer, Value place, const Expr *number);
    /* `type` is that of the pointer or the reference. */
    const Pointer *(*load_pointer)(Lowerer *lowerer, const Pointer *from, CXType type);
    void (*store_pointer)(Lowerer *lowerer, const Pointer *to, const Pointer *value);
    void (*copy)(Lowerer *lowerer, Value to, Value from); /* a class or an array */
    void (*clear)(Lowerer *lowerer, Value object);        /* a class */

    /* The rest may be NULL. */
    const Pointer *(*self)(Lowerer *lowerer); /* of the function that holds the code */
    const Pointer *(*cast)(Lowerer *lowerer, Value pointer, CXType element);
    /* Returns the same pointer, such that later assignments do not change it. */
    const Pointer *(*hold)(Lowerer *lowerer, const Pointer *pointer);
    const Expr *(*may_overlap)(Lowerer *lowerer, const Pointer *a, const Pointer *b);
    bool (*referent)(const Pointer *pointer, Referent *referent);

    /* Each is offered every one, and returns whether it has lowered that itself. */
    bool (*statement)(Lowerer *lowerer, CXCursor statement);
    bool (*call)(Lowerer *lowerer, CXCursor call, const Value *into, Value *result);
} Representation;
