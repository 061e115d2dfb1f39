/*
 * lower.h: what the files that lower C to the IR share.
 *
 * The first refusal sticks, and every function then goes on with a stand-in, so none has to test
 * for failure. What they build after a refusal is thrown away.
 */
#pragma once

#include "translators/core/build.h"
#include "translators/omp/source.h"

/* The work on one region. */
typedef struct {
    const Source *source;
    Module *module;
    GHashTable *helpers; /* each Helper, by its definition */
    size_t private_bytes;
    int depth;
    char *refusal;
    CXSourceLocation refused_at;
} Lowering;

/*
 * A place in an array, or a pointer to it. The IR has no pointers, so each C pointer is followed
 * back to its array, and what remains of it is an offset.
 *
 * Storage of the shape `extents` begins `base` elements into `array`. The first `depth` subscripts
 * are given; pointer arithmetic moves the last of them.
 */
typedef struct {
    Var *array;
    const Expr *base; /* NULL where the shape is the array's own */
    int rank;
    const Expr *extents[IR_MAX_RANK];
    int depth;
    const Expr *subscripts[IR_MAX_RANK];
} View;

/* What a C variable has become. */
typedef struct {
    enum {
        BINDING_SCALAR,  /* `var` */
        BINDING_BOXED,   /* a scalar that lives in var[0], as it is addressed or shared */
        BINDING_ARRAY,   /* `view`, which cannot be assigned */
        BINDING_POINTER, /* `view`, based at the offset `var`; its array is NULL until assigned */
    } kind;
    Var *var;
    View view;
} Binding;

/* One function under construction: the region's, or a helper. */
typedef struct {
    Lowering *lowering;
    Module *module;
    Function *function;
    CXCursor definition; /* the C function that the code is in */
    CXCursor body;
    Block *block;         /* where statements go */
    GHashTable *uses;     /* within `body` */
    GHashTable *locals;   /* each Binding, by declaration */
    GHashTable *captures; /* likewise, for variables declared outside `body` */
    GArray *captured;     /* their declarations, in the order of the parameters made for them */
    Block *privates;      /* a region's: where private variables are declared, once they can be */
    const Directive *directive; /* a region's */
    bool in_extent; /* an extent means the outer variable, even if there is a private one */
} Frame;

/* The parts of a `for`. Those left out are null cursors. */
typedef struct {
    CXCursor init;
    CXCursor condition;
    CXCursor step;
    CXCursor body;
} ForParts;

/* lower.c */
Frame *frame_new(Lowering *lowering, Function *function, CXCursor definition, CXCursor body);
void frame_free(Frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)
/* Makes statements go to `block`, and returns where they went before. */
Block *frame_enter(Frame *frame, Block *block);
/* Gives the position of `cursor` to the nodes that are made next. */
void frame_locate(Frame *frame, CXCursor cursor);
/* Each returns a stand-in. */
const Expr *refuse(Frame *frame, CXCursor where, const char *format, ...) G_GNUC_PRINTF(3, 4);
const Expr *refuse_construct(Frame *frame, CXCursor where);
View refuse_view(Frame *frame, CXCursor where, const char *reason);
Type lower_type(Frame *frame, CXCursor where, CXType type);
bool cursor_is_pointer(CXCursor expression); /* or an array */

/* lower_variable.c */
Binding *lower_variable(Frame *frame, CXCursor declaration, CXCursor where);
/* Declares a variable in the current block, without a value. */
Binding *lower_new_local(Frame *frame, CXCursor declaration);
/* Does that for a declaration in the code, which lower_initialiser() then gives its value. */
Binding *lower_local(Frame *frame, CXCursor declaration);
void lower_initialiser(Frame *frame, CXCursor declaration, Binding *binding);
/* Returns a view of a pointer's shape, without an array. */
View lower_pointer_shape(Frame *frame, CXCursor declaration);
const Expr *binding_scalar(Frame *frame, const Binding *binding);

/* lower_capture.c */
Binding *lower_capture(Frame *frame, CXCursor declaration, CXCursor where);
const Expr *lower_formula(Frame *frame, const Formula *formula, bool is_shape);

/* lower_view.c */
View view_of_array(Var *array);
View lower_pointer(Frame *frame, CXCursor expression);
/* Returns the scalar that an lvalue names, which may be assigned. */
const Expr *lower_place(Frame *frame, CXCursor expression);
const Expr *view_offset(Frame *frame, const View *view);
void view_assign(Frame *frame, CXCursor where, Binding *pointer, View value);
/* Compares or subtracts two pointers. */
const Expr *lower_pointer_pair(Frame *frame, CXCursor expression, Op op);

/* lower_expr.c */
const Expr *lower_value(Frame *frame, CXCursor expression);
const Expr *lower_condition(Frame *frame, CXCursor expression);
void lower_effects(Frame *frame, CXCursor expression);
/* Returns NULL if evaluating `expression` would take statements. */
const Expr *lower_if_pure(Frame *frame, CXCursor expression);
/* Finds the operator of a binary expression, or of a compound assignment. */
bool cursor_op(CXCursor expression, Op *op);

/* lower_call.c */
/* Returns NULL for a call without a value. */
const Expr *lower_call(Frame *frame, CXCursor call);

/* lower_math.c */
/* Whether it calls a library function that the IR has. None of those touches memory. */
bool call_is_math(CXCursor call);
const Expr *lower_math(Frame *frame, CXCursor call);

/* lower_stmt.c */
void lower_statement(Frame *frame, CXCursor statement);
void lower_into(Frame *frame, Block *block, CXCursor statement);

/* lower_loop.c */
ForParts lower_for_parts(Frame *frame, CXCursor loop);
/* Returns the counter of a loop in OpenMP's canonical form, or else a null cursor. */
CXCursor loop_counter(const ForParts *parts);
/* Fills in the bounds of a counted loop. Returns false if they have side effects. */
bool lower_loop_bounds(Frame *frame, const ForParts *parts, Stmt *loop);
void lower_loop(Frame *frame, CXCursor loop);
