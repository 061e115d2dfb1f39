/* lower.h: what the files that lower C++ share. All results belong to the module. */
#pragma once

#include "translators/clang/syntax.h"
#include "translators/core/cfg/graph.h"
#include "translators/core/ir/build.h"
#include "translators/image/lower/lowered.h"

/* No object with more numbers than this is copied or cleared. */
#define MAX_LEAVES 256

#define NO_HINT (-1)

/* Where a pointer may point. A wrong guess leads to an unsupported construct, never to a wrong
 * access. */
typedef struct {
    Storage *storage;
    int64_t hint; /* the likely offset, or NO_HINT */
} Aim;

/* One of several alternatives: this one `when` that holds, and else `otherwise`. */
typedef struct Pointer {
    const Expr *which;
    const Expr *offset;
    const GPtrArray *aims;
    const Expr *when;
    const struct Pointer *otherwise;
} Pointer;

/* Its expressions use only variables that are assigned once, so it keeps. */
typedef struct {
    Form form;
    CXType type;
    bool is_place; /* it lies at `pointer`, and has not been read; as any class or array does */
    const Expr *number;
    const Pointer *pointer;
} Value;

typedef struct {
    const Expr *value; /* NULL for the default */
    const Expr *last;  /* of a range of cases; else NULL */
    Vertex *vertex;
} Label;

/* A function that is being inlined or, without a caller, the one that holds the statement. */
typedef struct Frame {
    struct Frame *caller;
    CXCursor definition;
    GHashTable *bindings; /* by declaration: a Pointer to the object */
    const Pointer *self;
    CXType self_type;
    Vertex *on_return;
    Vertex *on_break;
    Vertex *on_continue;
    GArray *labels;      /* of Label, in the innermost switch */
    Value result;        /* where a number or an object is returned */
    Var *selector;       /* which of `returned` holds */
    GPtrArray *returned; /* of Pointer */
} Frame;

typedef struct {
    Lowered *lowered;
    Module *module;
    Classes *classes;
    Frame *frame;
    Vertex *at;
    CXCursor statement;
    CXCursor place;       /* the last cursor outside system headers */
    GHashTable *roots;    /* by the C++ for an address: a Storage */
    GHashTable *closures; /* by class: the CXCursor of the variable that each field captures */
    int depth;
    int budget; /* of cursors */
} Lowerer;

/* lower.c */
Unsupported *unsupported(Lowerer *lowerer, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* Notes the place. Returns false, after an unsupported construct, if the code is too long or too
 * deep. */
bool enter_cursor(Lowerer *lowerer, CXCursor cursor);
const Expr *hold(Lowerer *lowerer, const Expr *value);
/* Ends the vertex with a test, and sets the vertices for each outcome. */
void flow_branch(Lowerer *lowerer, const Expr *test, Vertex **yes, Vertex **no);
/* Ends it with an edge to `to`, and goes on at `next`; or nowhere, if that is NULL. */
void flow_jump(Lowerer *lowerer, Vertex *to, Vertex *next);
/* Returns the children that are expressions. */
GArray *operands_of(CXCursor cursor);
CXCursor last_operand(CXCursor cursor);

/* memory.c */
Storage *storage_new(Lowerer *lowerer, const char *label, CXType type, bool is_host);
const Pointer *pointer_to(Lowerer *lowerer, Storage *storage); /* NULL gives the null pointer */
const Pointer *pointer_moved(Lowerer *lowerer, const Pointer *pointer, const Expr *bytes);
const Pointer *pointer_at(Lowerer *lowerer, const Pointer *pointer, int64_t bytes);
const Pointer *pointer_choice(Lowerer *lowerer, const Expr *test, const Pointer *yes,
                              const Pointer *no);
/* Guesses that it points at any of `count` elements from where `array` does. */
const Pointer *pointer_anywhere_in(Lowerer *lowerer, const Pointer *pointer, const Pointer *array,
                                   int64_t count, int64_t size_bytes);
const Expr *pointer_address(Lowerer *lowerer, const Pointer *pointer);
const Expr *pointer_is_set(Lowerer *lowerer, const Pointer *pointer);
const Aim *pointer_only_aim(const Pointer *pointer); /* or NULL */
void pointer_name_field(const Pointer *pointer, const char *name);
const Expr *load_number(Lowerer *lowerer, const Pointer *from, Type type);
void store_number(Lowerer *lowerer, const Pointer *to, const Expr *value);
const Pointer *load_pointer(Lowerer *lowerer, const Pointer *from);
void store_pointer(Lowerer *lowerer, const Pointer *to, const Pointer *value);

/* values.c */
Value place_of(const Pointer *pointer, CXType type);
Value number_of(const Expr *number, CXType type);
Value pointer_of(const Pointer *pointer, CXType type);
Value value_unknown(Lowerer *lowerer,
                    CXType type); /* what stands in after an unsupported construct */
Value object_new(Lowerer *lowerer, const char *label, CXType type);
Value pointer_object_new(Lowerer *lowerer, const char *label,
                         CXType type);           /* whatever `type` says */
Value value_read(Lowerer *lowerer, Value value); /* an array or a function gives a pointer */
Value value_convert(Lowerer *lowerer, Value value, CXType type);
Value value_in_memory(Lowerer *lowerer, Value value);
void value_store(Lowerer *lowerer, Value place, Value value);
const Pointer *pointer_to_base(Lowerer *lowerer, const Pointer *pointer, CXType from, CXType to);

/* variables.c */
Value lower_variable(Lowerer *lowerer, CXCursor reference, CXCursor variable);
Value lower_this(Lowerer *lowerer);
void bind_variable(Lowerer *lowerer, Frame *frame, CXCursor variable, CXCursor initialiser);
void lower_declaration(Lowerer *lowerer, CXCursor declaration);
CXType parameter_type(CXCursor variable, Form *form);

/* lambdas.c */
void lower_lambda(Lowerer *lowerer, Value closure, CXCursor lambda);
void bind_captures(Lowerer *lowerer, Frame *frame);

/* expressions.c */
Value lower_expr(Lowerer *lowerer, CXCursor expression);
const Expr *lower_number(Lowerer *lowerer, CXCursor expression);
Value lower_object_of(Lowerer *lowerer, CXCursor member, CXType owner);

/* operators.c */
Value lower_unary(Lowerer *lowerer, CXCursor expression);
Value lower_binary(Lowerer *lowerer, CXCursor expression);
Value lower_conditional(Lowerer *lowerer, CXCursor expression);
Value lower_subscript(Lowerer *lowerer, CXCursor expression);

/* objects.c */
void initialise(Lowerer *lowerer, Value object, CXCursor initialiser);
void construct(Lowerer *lowerer, Value object, CXCursor call);
void construct_members(Lowerer *lowerer, CXCursor constructor);
void object_clear(Lowerer *lowerer, Value object);

/* calls.c; `into` is NULL, or where an object that is returned or constructed is to lie. */
Value lower_call(Lowerer *lowerer, CXCursor call, const Value *into);
Value inline_call(Lowerer *lowerer, CXCursor call, CXCursor callee, const Value *object,
                  const Value *into);
void lower_return(Lowerer *lowerer, CXCursor statement);

/* library.c; it returns false if the function is none that it knows. */
bool lower_library_call(Lowerer *lowerer, CXCursor call, CXCursor callee, Value *result);
/* Such a flag is read once, as if the loop had ended before another thread set it. */
bool is_atomic_load(CXCursor method);

/* statements.c */
void lower_stmt(Lowerer *lowerer, CXCursor statement);

/* scopes.c: declares each variable in the innermost loop that holds its whole life. */
void declare_variables(Lowered *lowered);
