/*
 * pointer.h: the front end's pointers. One stays a name for as long as it can, since only its use
 * tells what has to be captured: of `grid->size.width`, just that member.
 */
#pragma once

#include "translators/c/arrays/frame.h"

/* The offset of a pointer that is NULL, as in BeRows. */
#define NULL_OFFSET INT64_MIN

struct Pointer {
    enum {
        POINTER_NULL,
        POINTER_TO_PATH,  /* the address of what `path` names */
        POINTER_IN_PATH,  /* the pointer that it names, or the start of the array */
        POINTER_TO_LOCAL, /* the address of a scalar or a pointer */
        POINTER_VIEW,
        POINTER_CHOICE,
        POINTER_OPAQUE, /* it may be handed on, but not followed */
    } kind;
    CXCursor where;      /* it was made */
    int64_t shift_bytes; /* of a name: to a base, or to a part of a complex number */
    bool is_reference;   /* it is the address of a member that is one, which is yet to be read */
    union {
        Path path;
        View view;
        Binding *local;
        CXCursor target; /* a function or a string, if it is known */
        struct {
            const Expr *test;
            const Pointer *sides[2];
        };
    };
};

/* pointer.c */

const Pointer *pointer_new(Frame *frame, Pointer pointer);
/* Returns the scalar or the pointer that it is the address of, by name; or NULL. */
Binding *pointer_binding(Frame *frame, const Pointer *pointer);

/* These are the Representation's. */
const Pointer *pointer_to(Lowerer *lowerer, CXCursor target);
const Pointer *pointer_decay(Lowerer *lowerer, Value array);
const Pointer *pointer_advance(Lowerer *lowerer, Value pointer, Op op, const Expr *count);
const Pointer *pointer_member(Lowerer *lowerer, const Pointer *owner, CXCursor field,
                              int64_t offset_bytes);
const Pointer *pointer_choose(Lowerer *lowerer, const Expr *test, const Pointer *yes,
                              const Pointer *no);
const Pointer *pointer_cast(Lowerer *lowerer, Value pointer, CXType element);
const Pointer *pointer_hold(Lowerer *lowerer, const Pointer *pointer);
const Expr *pointer_is_set(Lowerer *lowerer, const Pointer *pointer);
const Expr *pointer_compare(Lowerer *lowerer, Op op, Value a, Value b);

/* access.c: likewise. */
const Expr *access_load_number(Lowerer *lowerer, Value place);
void access_store_number(Lowerer *lowerer, Value place, const Expr *number);
const Pointer *access_load_pointer(Lowerer *lowerer, const Pointer *from, CXType type);
void access_store_pointer(Lowerer *lowerer, const Pointer *to, const Pointer *value);
void access_copy(Lowerer *lowerer, Value to, Value from);
void access_clear(Lowerer *lowerer, Value object);
