/* type.h: the IR's scalar types. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    TYPE_VOID,
    TYPE_BOOL,
    TYPE_I8,
    TYPE_U8,
    TYPE_I16,
    TYPE_U16,
    TYPE_I32,
    TYPE_U32,
    TYPE_I64,
    TYPE_U64,
    TYPE_F32,
    TYPE_F64,
    N_TYPES,
} Type;

/* As in the IR's text: "i32". */
const char *type_name(Type type);

size_t type_size(Type type);
bool type_is_real(Type type);
bool type_is_integer(Type type); /* bool is not */
bool type_is_signed(Type type);

/* Returns the signed or the unsigned integer type as wide as the integer `type`. */
Type type_with_sign(Type type, bool is_signed);

/* Arithmetic is done in 32 bits or more. This returns the type that `type` is computed in. */
Type type_promote(Type type);

/* Returns the type that C computes a mixture of the two in. */
Type type_common(Type a, Type b);
