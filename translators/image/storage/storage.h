/*
 * storage.h: a statement of C++ as IR, with all calls inlined and no pointer left.
 *
 * Each object, local or the host's, is a Storage: an array for each type of number in it,
 * subscripted in bytes until the very end. A pointer is two numbers, which storage and how far into
 * it. So lowering needs no analysis: passes later find which subscripts are constant, and make
 * scalars.
 *
 * Nor does lowering ever fail. What cannot be translated becomes an Unsupported, a store that
 * stands for "the host has to do this". Where one can be reached decides whether the loop is
 * refused, or only left to the host for some values of its inputs.
 */
#pragma once

#include "translators/clang/source.h"
#include "translators/core/ir/ir.h"

/* A storage's arrays are one for each Type, and then these two for the pointers in it. */
enum { PART_WHICH = N_TYPES, PART_OFFSET, N_PARTS };

typedef struct Storage Storage;

struct Storage {
    int id;            /* from 1; 0 is the null pointer's */
    const char *label; /* in the user's names */
    CXType type;       /* invalid if it is only what a pointer points into */
    Var *parts[N_PARTS];
    GHashTable *aims;  /* by offset: where a pointer that is stored there may point */
    GHashTable *names; /* by offset: of the fields that were used */
    unsigned types;    /* a bit for each Type that it may be accessed as */
    CXCursor function; /* a null cursor, unless it stands for one */
    bool is_string;
    bool is_frozen; /* it is a copy of something of the host's, which a store would miss */

    /* The host's storage is a variable, or what a pointer in other storage points to. */
    bool is_host;
    CXCursor variable;   /* a null cursor for `*this` */
    const char *address; /* C++ for a variable's */
    bool is_global;
    const Storage *parent;
    int64_t parent_offset;
    Var *start; /* the parameter for its address, if any is compared */

    const Expr *count; /* NULL, or of the elements that the stub borrows for it */

    Var *birth;          /* assigned where a local object's life begins */
    int64_t local_start; /* 0, or the address that it is given to be compared by */
};

/* The `origin` of an array that is a part of some storage, and of a scalar that came out of one. */
typedef struct {
    const Storage *storage;
    int part;
    const char *label;
} Origin;

typedef struct {
    Var *array;
    const char *place; /* "file:line" */
    const char *reason;
    bool needs_caller; /* who knows what a pointer or a reference stands for */
} Unsupported;

/* The module owns all of it. */
typedef struct {
    Module *module;
    Function *function;
    GPtrArray *storages;     /* by id, less one */
    GHashTable *roots;       /* by the C++ for an address: a Storage */
    GHashTable *unsupported; /* by Var */
    const char *place;       /* of the statement */
    int64_t least_start;

} Lowered;

/* `function` holds the statements, which follow one another. The caller frees the result with
 * lowered_free(). */
Lowered *lowered_new(const Source *source, CXCursor function, const GArray *statements);
void lowered_free(Lowered *lowered);

/* Returns a new array, which lasts as long as one call of the stub. */
Var *lowered_add_scratch(Lowered *lowered, const char *label, Type type, const Expr *count);

/* Appends an unsupported construct. */
Unsupported *lowered_add_unsupported(Lowered *lowered, Block *block, const char *place,
                                     const char *reason);

/* Returns NULL unless `stmt` is one. */
const Unsupported *lowered_unsupported(const Lowered *lowered, const Stmt *stmt);

/* Returns what an array is a part of, or NULL. */
const Storage *storage_of(const Var *array);

/* Returns the user's name for what lies at `offset`. The module owns it. */
const char *storage_label(Module *module, const Storage *storage, int64_t offset);

/* Returns the storage that the host's pointer at `offset` points into, or NULL if none is read. */
const Storage *storage_child(const Lowered *lowered, const Storage *storage, int64_t offset);

/* Returns "file:line", which the caller frees. */
char *cursor_place(CXCursor cursor);
