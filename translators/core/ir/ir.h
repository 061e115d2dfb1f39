/*
 * ir.h: the typed loop IR that all translators share. docs/ir.md describes it, and its text.
 *
 * Control flow is structured, expressions have no side effects, and there are no pointers: memory
 * is reached only through named arrays. A module owns all its nodes and frees them together.
 * Expressions never change once made, so they may be shared; statements are edited in place.
 */
#pragma once

#include "translators/core/ir/op.h"
#include "translators/core/ir/type.h"

#include <glib.h>
#include <stdint.h>

#define IR_MAX_RANK 8

#define IR_ERROR (ir_error_quark())
GQuark ir_error_quark(void);

typedef struct Expr Expr;
typedef struct Function Function;

/* In the source. Line 0 is nowhere. */
typedef struct {
    unsigned line;
    unsigned column;
} Position;

/* Where a kernel finds an array; as a BeSpace. */
typedef enum {
    SPACE_GLOBAL,
    SPACE_HOST,
    SPACE_CONSTANT,
    SPACE_LOCAL,
    SPACE_IMAGE,
    SPACE_COMPACT
} Space;

/* A scalar, or a dense row-major array. Arrays that are parameters do not overlap where written. */
typedef struct {
    const char *name; /* unique in its function; letters, digits and '_' */
    Type type;
    int rank;
    const Expr *extents[IR_MAX_RANK]; /* i64; the first is NULL where it is not known */
    bool is_local;                    /* an array that the work-items of a group share */
    bool is_vector;     /* an array for a register, used only by a simd loop over all of it */
    bool is_scratch;    /* an array parameter whose values nothing reads afterwards */
    const void *origin; /* the front end's; it is not in the text */
    Space space;        /* of a parameter; nor is this */
} Var;

typedef enum {
    EXPR_CONSTANT,
    EXPR_VAR,     /* a scalar */
    EXPR_ELEMENT, /* var[operands]...; a single subscript counts through the whole array */
    EXPR_SLICE,   /* the array from that element on; only as an argument of a call */
    EXPR_CAST,
    EXPR_OP,
    EXPR_CALL,
} ExprKind;

struct Expr {
    ExprKind kind;
    Type type;
    Position position;
    int64_t integer; /* EXPR_CONSTANT; the bits, for u64 */
    double real;     /* EXPR_CONSTANT */
    Var *var;
    Op op;
    Function *callee;
    int n_operands;
    const Expr *operands[];
};

/* A list of Stmt. */
typedef GPtrArray Block;

/* `count` elements of `array`, from `first` on, that iterations only update with `op`. */
typedef struct {
    Op op; /* add, mul, bitand, bitxor, bitor, and, or, min or max; on any type that it suits */
    Var *array;
    const Expr *first;
    const Expr *count;
} Reduction;

typedef enum {
    STMT_DECLARE, /* var, with value or NULL; it lives to the end of the block */
    STMT_ASSIGN,  /* target = value */
    STMT_ATOMIC,  /* target = value, indivisibly; var is what target held, in value and after */
    STMT_CALL,    /* value; the only place, beside a declaration, for a call that writes */
    STMT_IF,      /* value, body, otherwise */
    STMT_FOR,     /* var = value; var, cast to limit's type, `relation` limit; var += step */
    STMT_WHILE,   /* value, body */
    STMT_SWITCH,  /* value; the body holds only cases, which fall through */
    STMT_CASE,    /* value, or NULL for the default; body */
    STMT_BREAK,   /* out of the innermost loop or switch */
    STMT_CONTINUE,
    STMT_RETURN,  /* value or NULL */
    STMT_LAUNCH,  /* value, a call of a kernel, on `limit` work-items */
    STMT_BARRIER, /* for the work-items of a group, and their local arrays */
} StmtKind;

typedef struct {
    StmtKind kind;
    Position position;
    Var *var;
    const Expr *target;
    const Expr *value;
    const Expr *limit;
    const Expr *step;
    Block *body;
    Block *otherwise;

    /* STMT_FOR. Its body never assigns the counter. The step has the counter's promoted type. */
    Op relation;
    bool declares;         /* the counter lives only in the loop */
    bool is_parallel;      /* iterations are independent, and the bounds do not change */
    bool may_reorder;      /* what it carries from one iteration to the next may be reassociated */
    bool is_simd;          /* it carries nothing else, so iterations may run in lockstep */
    GPtrArray *reductions; /* of Reduction; only in a parallel loop */
} Stmt;

typedef enum {
    FUNCTION_HOST,   /* an entry, whose parallel loops become launches */
    FUNCTION_KERNEL, /* runs once for each work-item */
    FUNCTION_HELPER, /* called from either; stands before its callers */
} FunctionKind;

struct Function {
    const char *name;
    FunctionKind kind;
    Type result;
    GPtrArray *params; /* of Var */
    Block *body;
};

typedef struct {
    GPtrArray *functions;
    Position position;      /* given to the nodes that are made next */
    bool has_implicit_vars; /* a front end has yet to declare its locals; a copy cannot have any */

    GPtrArray *allocations;
    GPtrArray *lists;
    GHashTable *names;
} Module;

/* The caller frees the result with module_free(). */
Module *module_new(void);

/* Frees `module` and every node in it. Accepts NULL. */
void module_free(Module *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Module, module_free)

/* Each returns zeroed memory, or an empty list, that the module owns. */
void *module_allocate(Module *module, size_t size_bytes);
GPtrArray *module_list(Module *module);

/* Returns formatted text that the module owns. */
const char *module_printf(Module *module, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Returns the module's copy of `name`, which module_fresh_name() will then avoid. */
const char *module_keep_name(Module *module, const char *name);

/* Returns a valid name like `hint` that nothing in the module has yet. */
const char *module_fresh_name(Module *module, const char *hint);

/* Returns the last function, which calls the others. */
Function *module_entry(const Module *module);

/* The function is not yet in `module->functions`. */
Function *function_new(Module *module, FunctionKind kind, const char *hint, Type result);

/* Each takes a fresh name. The array has one dimension. */
Var *var_new(Module *module, const char *hint, Type type);
Var *var_new_array(Module *module, const char *hint, Type type, const Expr *extent);

/* Appends a statement with empty blocks and lists, for the caller to fill in. */
Stmt *block_add(Module *module, Block *block, StmtKind kind);

/* Sets `error` and returns false, so that a failure is one statement. */
bool ir_fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);
