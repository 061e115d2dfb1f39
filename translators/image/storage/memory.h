/* memory.h: pointers into storage, and the loads and stores through them. */
#pragma once

#include "translators/frontend/lower/lower.h"
#include "translators/image/storage/storage.h"

/* No object with more numbers than this is copied or cleared. */
#define MAX_LEAVES 256

#define NO_HINT (-1)

/* Where a pointer may point. A wrong guess leads to an unsupported construct, never to a wrong
 * access. */
typedef struct {
    Storage *storage;
    int64_t hint; /* the likely offset, or NO_HINT */
} Aim;

/*
 * One of several alternatives: this one `when` that holds, and else `otherwise`. Every load is into
 * a variable that is assigned once, so no later store changes what its expressions mean.
 */
struct Pointer {
    const Expr *which;
    const Expr *offset;
    const GPtrArray *aims;
    int64_t n_planes; /* the length of a short array that has just decayed to it */
    const Expr *when;
    const Pointer *otherwise;
};

static inline Lowered *lowered_of(const Lowerer *lowerer)
{
    return lowerer->context;
}

Storage *storage_new(Lowerer *lowerer, const char *label, CXType type, bool is_host);
const Pointer *pointer_into(Lowerer *lowerer, Storage *storage); /* NULL gives the null pointer */
const Pointer *pointer_at(Lowerer *lowerer, const Pointer *pointer, int64_t bytes);
const Aim *pointer_only_aim(const Pointer *pointer); /* or NULL */
const Expr *load_number(Lowerer *lowerer, const Pointer *from, Type type);
void store_number(Lowerer *lowerer, const Pointer *to, const Expr *value);

/* These are as a Representation has them. */
const Pointer *pointer_decayed(Lowerer *lowerer, Value array);
const Pointer *pointer_advanced(Lowerer *lowerer, Value pointer, Op op, const Expr *count);
const Pointer *pointer_to_member(Lowerer *lowerer, const Pointer *owner, CXCursor field,
                                 int64_t offset);
const Pointer *pointer_choice(Lowerer *lowerer, const Expr *test, const Pointer *yes,
                              const Pointer *no);
const Expr *pointers_compared(Lowerer *lowerer, Op op, Value a, Value b);
const Expr *pointer_is_set(Lowerer *lowerer, const Pointer *pointer);
const Pointer *load_pointer(Lowerer *lowerer, const Pointer *from);
void store_pointer(Lowerer *lowerer, const Pointer *to, const Pointer *value);

/* So are these, of objects.c. */
Value storage_declare(Lowerer *lowerer, Activation *activation, CXCursor variable);
Value storage_find(Lowerer *lowerer, CXCursor reference, CXCursor variable);
const Pointer *storage_temporary(Lowerer *lowerer, const char *label, CXType type, Form form);
const Pointer *storage_pointer_to(Lowerer *lowerer, CXCursor target);
const Pointer *storage_self(Lowerer *lowerer);
void storage_copy(Lowerer *lowerer, Value to, Value from);
void storage_clear(Lowerer *lowerer, Value object);

/* scopes.c: declares each variable in the innermost loop that holds its whole life. */
void declare_variables(Lowered *lowered);
