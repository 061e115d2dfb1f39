/*
 * frame.h: the representation of omp and poly, in which C's arrays keep their types and shapes, and
 * its functions stay functions.
 *
 * The first refusal sticks. What is built after it is thrown away.
 */
#pragma once

#include "translators/c/arrays/path.h"
#include "translators/frontend/lower/lower.h"

/* The work on one region. */
typedef struct {
    const Source *source;
    Module *module;
    GHashTable *helpers;  /* each Helper, by its definition */
    bool is_for_host;     /* the code stays there, and only its footprints are wanted */
    bool helpers_capture; /* one of them uses what it is not given */
    size_t private_bytes;
    char *refusal;
    CXSourceLocation refused_at;
} Lowering;

/* Memory that holds structs, as one array for each type of scalar in them. */
typedef struct {
    Var *arrays[N_TYPES];
} Record;

/*
 * A place in an array, or a pointer to it. The IR has no pointers, so each C pointer is followed
 * back to its array, and what remains of it is an offset.
 *
 * Storage of the shape `extents` begins `base` elements into `array`. The first `depth` subscripts
 * are given; pointer arithmetic moves the last of them.
 *
 * If the elements are structs, `array` is any one of `record`, and `base` counts bytes.
 */
typedef struct {
    Var *array;
    const Expr *base; /* NULL where the shape is the array's own */
    int rank;
    const Expr *extents[IR_MAX_RANK];
    int depth;
    const Expr *subscripts[IR_MAX_RANK];
    const Expr *declared; /* a parameter's first extent, which C does not hold anyone to */
    Record *record;
    int64_t item_bytes; /* of a struct; else 0 */
} View;

/* What a C variable has become. */
typedef struct {
    enum {
        BINDING_SCALAR,  /* `var` */
        BINDING_BOXED,   /* a scalar that lives in var[0], as it is addressed or shared */
        BINDING_ARRAY,   /* `view`, which cannot be assigned; a struct is one too */
        BINDING_POINTER, /* `view`, based at the offset `var`; its array is NULL until assigned */
    } kind;
    Var *var;
    View view;
} Binding;

/* Something from outside the code, and the parameters that stand for it. */
typedef struct {
    Path path;
    const char *text; /* C for it */
    Binding binding;
    guint first_param;
    guint n_params;
    enum {
        CAPTURE_PLAIN,   /* what the code means by the path */
        CAPTURE_EXTENT,  /* one of its extents */
        CAPTURE_ADDRESS, /* something about where a pointer points */
        CAPTURE_RESULT,  /* where its value after the loop goes */
    } kind;

    /* What has been made of it, in a region. */
    int alias_class;
    const Reduction *reduction;
    bool is_privatised;
    bool is_guarded; /* it is written under `atomic` or `critical` */
    bool is_made_atomic;
    bool is_conditional; /* a final value that the last iteration may not assign */
} Capture;

/* One function under construction: the region's, or a helper. */
typedef struct {
    Lowering *lowering;
    Lowerer *lowerer;
    Module *module;
    Function *function;
    CXCursor definition; /* the C function that the code is in */
    CXCursor body;
    GHashTable *uses;    /* within `body` */
    GHashTable *locals;  /* each Binding, by declaration */
    GPtrArray *captures; /* of Capture, in the order of their parameters; the module owns it */
    unsigned bare_start; /* of the statement whose directives were last seen to */
    Block *guarded;      /* the statements in critical sections */
    Block *atomics;      /* those under `atomic` that are not yet atomic */
    Block *privates;     /* a region's: where private variables are declared, once they can be */
    const Directive *directive; /* a region's */
    bool in_extent; /* an extent means the outer variable, even if there is a private one */
} Frame;

/* frame.c */
Frame *frame_new(Lowering *lowering, Function *function, CXCursor definition, CXCursor body);
void frame_free(Frame *frame);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Frame, frame_free)
static inline Frame *frame_of(const Lowerer *lowerer)
{
    return lowerer->context;
}

/* Each returns a stand-in. */
const Expr *refuse(Frame *frame, CXCursor where, const char *format, ...) G_GNUC_PRINTF(3, 4);
View refuse_view(Frame *frame, CXCursor where, const char *reason);
Type lower_type(Frame *frame, CXCursor where, CXType type);

/* variable.c */
Binding *frame_binding(Frame *frame, CXCursor declaration, CXCursor where);
/* Declares a variable in the current block, without a value. */
Binding *lower_new_local(Frame *frame, CXCursor declaration);
/* Returns a view of a pointer's shape, without an array. */
View lower_pointer_shape(Frame *frame, CXCursor declaration);
const Expr *binding_scalar(Frame *frame, const Binding *binding);
/* Whether each iteration has a copy of the variable, by a clause. */
bool frame_is_private(const Frame *frame, CXCursor variable);
/* Copies an array or a struct, which has the type of `declaration`. */
void lower_copy(Frame *frame, const Binding *to, const Binding *from, CXCursor declaration);

/* capture.c */
bool frame_is_outermost(const Frame *frame); /* it is no helper's */
/* Whether the path starts outside the code, and means the same throughout it. */
bool frame_captures_path(Frame *frame, const Path *path);
Binding *lower_capture(Frame *frame, const Path *path, CXCursor where);

/* Takes over `text`. The two after it make a binding for it. */
Capture *frame_add_capture(Frame *frame, const Path *path, char *text, Binding binding);
Binding lower_box(Frame *frame, CXCursor declaration, CXCursor where);
Binding lower_outer_array(Frame *frame, const Path *path, CXCursor where);

/* Each appends C, for where the code stands: what is passed for the capture, or where it lies. */
void capture_append_argument(GString *out, const Capture *capture);
void capture_append_address(GString *out, const Capture *capture);

/* Whether it is passed by value, from memory that a pointer may reach. */
bool capture_is_read_from_memory(const Source *source, const Capture *capture);

/* extent.c */
/* Returns a view of the shape, without an array. */
View lower_extents(Frame *frame, const Path *path, CXCursor where);
/* Each returns a plain i64, or NULL. An expression has to have the value that it had where it
 * stands. */
const Expr *lower_if_invariant(Frame *frame, CXCursor expression);
const Expr *lower_formula(Frame *frame, const Formula *formula, bool is_shape);

/* record.c */
bool type_holds_pointers(CXType type);
/* Each makes the arrays for structs of that `shape`, which has rank 0 for a single one. */
View record_view(Frame *frame, const char *name, CXType type, View shape);
View record_declare(Frame *frame, const char *name, CXType type, View shape);
void record_list_arrays(const Record *record, GPtrArray *list);
View record_member(Frame *frame, View owner, CXCursor field, CXCursor where);
/* Appends an argument for each of a helper's `params`. */
void record_add_slices(Frame *frame, const View *view, const Record *params, GPtrArray *arguments);
/* `type` is a struct, or an array of them. Without `from`, this clears. */
void record_copy(Frame *frame, const View *to, const View *from, CXType type);

/* view.c */
View view_of_array(Var *array);
/* Returns the shape with a new array. */
View view_with_array(Frame *frame, View shape, const char *name, Type type);
View view_of_binding(Frame *frame, CXCursor where, const Binding *binding);
View view_decayed(Frame *frame, CXCursor where, View view);
View view_advanced(Frame *frame, View view, Op op, const Expr *distance);
View view_moved_to(Frame *frame, View view, const Expr *offset);
const Expr *view_offset(Frame *frame, const View *view);
const Expr *view_element(Frame *frame, CXCursor where, const View *view, CXType type);
void view_assign(Frame *frame, CXCursor where, Binding *pointer, View value);
/* Compares or subtracts two pointers. */
const Expr *views_compared(Frame *frame, CXCursor where, Op op, const View *a, const View *b);

/* representation.c */
extern const Representation as_arrays;
const Pointer *pointer_from_view(Frame *frame, View view);
View view_of_pointer(Frame *frame, const Pointer *pointer);
/* Lowers a pointer, an array or a struct. */
View lower_view(Frame *frame, CXCursor expression);

/* helper.c: a Representation's `call`. */
bool lower_helper_call(Lowerer *lowerer, CXCursor call, const Value *into, Value *result);

/* loop.c */
/* Returns the counter of a loop in OpenMP's canonical form, or else a null cursor. */
CXCursor loop_counter(const ForParts *parts);
/* Fills in the bounds of a counted loop. Returns false if they have side effects. */
bool lower_loop_bounds(Frame *frame, const ForParts *parts, Binding *binding, Stmt *loop);
/* Lowers a `for`, as a counted loop if it is one. */
void lower_counted_for(Frame *frame, CXCursor loop);

/* atomic.c */
void lower_atomic(Frame *frame, CXCursor statement, const Directive *directive);
void lower_critical(Frame *frame, CXCursor statement);
