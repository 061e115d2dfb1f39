/*
 * frame.h: the representation of omp and poly, in which C's arrays keep their types and shapes, and
 * its functions stay functions.
 *
 * The first refusal sticks. What is built after it is thrown away.
 */
#pragma once

#include "translators/c/arrays/path.h"
#include "translators/frontend/lower/lower.h"

typedef struct Frame Frame;
typedef struct Binding Binding;
typedef struct Capture Capture;
typedef struct Rotation Rotation;

/* What a translator lets lowering do, beyond what all of them can use. */
typedef enum {
    LOWER_FOR_HOST = 1, /* the code stays there, and only its footprints are wanted */
    LOWER_INLINING = 2, /* it may be tried again with `inlines` */
    LOWER_FAILURES = 4, /* error paths become stores to `failed` */
    LOWER_THREADS = 8,  /* the thread's number becomes a parameter */
} LowerFlag;

/*
 * The work on one region. It is first tried with helpers, and with each pointer in one array. If it
 * `inlines`, as C++ always does, pointers are followed through calls, objects and memory. What it
 * then finds out too late, such as that a reference is written through, is a lesson for another
 * try.
 */
typedef struct {
    const Source *source;
    unsigned flags;
    bool inlines;
    GHashTable *lessons; /* of texts */
    guint n_lessons;     /* as this try began */

    /* The rest belongs to one try. */
    Module *module;
    Frame *frame;
    GHashTable *helpers;  /* each Helper, by its definition */
    bool helpers_capture; /* one of them uses what it is not given */
    bool compares_rows;   /* so the distances between them matter */
    int n_locals;
    size_t private_bytes;
    char *refusal;
    CXSourceLocation refused_at;
} Lowering;

/* Memory that holds structs or pointers, as one array for each type of scalar in it. */
typedef struct {
    Var *arrays[N_TYPES];
    int64_t item_bytes;
    bool is_of_bytes;    /* scalars overlap or are not aligned, so there is only the array of u8 */
    GPtrArray *pointers; /* of a local object: a Binding for each that has been used; else NULL */
    Block *block;        /* that declares it */
    int loop_depth;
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
    int64_t
        phase; /* 1 more than how far `base` is into one of the record's items; 0 if not known */
    CXCursor field; /* that it is; else all zeros */
} View;

/* What a C variable has become. */
struct Binding {
    enum {
        BINDING_SCALAR,  /* `var` */
        BINDING_BOXED,   /* a scalar that lives in var[0], as it is addressed or shared */
        BINDING_ARRAY,   /* `view`, which cannot be assigned; a struct is one too */
        BINDING_POINTER, /* `view`, based at the offset `var`; its array is NULL until assigned */
    } kind;
    Var *var;
    View view;
    int number;           /* among the locals; lessons go by it */
    int64_t offset_bytes; /* of a pointer within a local object */
    /* A pointer that is assigned in one place only has no use for `var`. It is this one, if not
     * NULL. */
    const Pointer *fixed;
    bool may_be_fixed;
    int loop_depth; /* what a loop assigns is made of variables that last for one trip, so it is not
                       fixed */
};

/* Something from outside the code, and the parameters that stand for it. */
struct Capture {
    Path path;
    const char *text; /* as the user would write it */
    const char
        *label; /* for people; it is `text`, unless that is C++ that only a compiler could read */
    Binding binding;
    guint first_param;
    guint n_params;
    enum {
        CAPTURE_PLAIN,   /* what the code means by the path */
        CAPTURE_EXTENT,  /* one of its extents */
        CAPTURE_ADDRESS, /* something about where a pointer points */
        CAPTURE_RESULT,  /* where its value after the loop goes */
        CAPTURE_THREAD,  /* the number of the thread, or of all its team's */
        CAPTURE_ROWS,    /* what the pointers in `table` point to */
        CAPTURE_DERIVED, /* the region's own function works it out, before any launch */
        CAPTURE_CHUNK,   /* the BeChunk of its thread */
    } kind;

    /* Of rows. Those of item i of the table begin `starts[i]` into the binding's view. */
    const Capture *table;
    int64_t pointer_bytes; /* into an item */
    Capture *starts;
    Var *size_bytes;

    /* What has been made of it, in a region. */
    int alias_class;
    const Reduction *reduction;
    bool is_privatised;
    bool is_guarded; /* it is written under `atomic` or `critical` */
    bool is_made_atomic;
    bool is_conditional; /* a final value that the last iteration may not assign */
};

/* One function under construction: the region's, or a helper. */
struct Frame {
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
    bool in_extent;     /* an extent means the outer variable, even if there is a private one */
    int loop_depth;     /* within the iteration */
    Capture *failed;    /* NULL until there is an error path */
    GArray *failures;   /* of Failure */
    Rotation *rotation; /* NULL, or the one that `body` is */
    bool has_rotated;   /* that has been lowered as a counted loop */
};

/* An error path, which is a store to `failed`. */
typedef struct {
    const Stmt *store;
    CXCursor cause;
} Failure;

/* lowering.c */

/* The caller ends with lowering_clear(). */
Lowering lowering_new(const Source *source, unsigned flags);
void lowering_clear(Lowering *lowering);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Lowering, lowering_clear)
/* Begins a try. The frame, of a host function called `name`, lasts until the next. */
Frame *lowering_begin(Lowering *lowering, const char *name, CXCursor definition, CXCursor body);
/* Whether the try has neither been refused, nor learnt anything. */
bool lowering_is_sound(const Lowering *lowering);
/* Whether another try may do better. */
bool lowering_goes_on(Lowering *lowering);
/* Each is about the one `subject` of that kind. */
typedef enum { LESSON_WRITTEN, LESSON_ADDRESSED, LESSON_MOVED } Lesson;
bool lowering_knows(const Lowering *lowering, Lesson lesson, const char *subject, int number);
void lowering_learn(Lowering *lowering, Lesson lesson, const char *subject, int number);
/* Makes the frame's function the module's entry, and clears away what inlining has left in it. */
void lowering_finish(Lowering *lowering);

/* declarations.c: declares each variable where all its uses see it. */
void declarations_mend(Module *module, const Function *function);

/* elements.c: returns the parameter that stands for an element of a short array, or else `element`.
 */
const Expr *element_by_value(Frame *frame, const Expr *element);
bool capture_is_element(const Capture *capture);
/* Has the next try take from memory those that the code may change. */
void elements_check(Frame *frame);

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
Type lower_type(Frame *frame, CXCursor where, CXType type); /* as it is stored */
/* Refuses the directives in the body of a function that mean something to a loop that calls it. */
void frame_check_directives(Frame *frame, CXCursor definition, CXCursor body);
static inline bool frame_is_for_host(const Frame *frame)
{
    return frame->lowering->flags & LOWER_FOR_HOST;
}

/* variable.c */
Binding *frame_binding(Frame *frame, CXCursor declaration, CXCursor where);
Binding binding_of_view(View view);
/* Declares a variable in the current block, without a value. */
Binding *lower_new_local(Frame *frame, CXCursor declaration);
/* Likewise for a number without a name, or for a pointer if `type` is void. */
Binding *lower_new_scalar(Frame *frame, const char *name, Type type);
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
/* Returns the scalar that is passed as `text`, which it takes over, and adds it if it is new. */
const Expr *frame_add_value(Frame *frame, const Path *path, char *text, int kind, const char *name,
                            Type type);
Capture *frame_add_derived(Frame *frame, const char *label, Var *var);
/* Returns the capture that a view is of, or NULL if it is of something local. */
Capture *frame_capture_of(const Frame *frame, const View *view);
Binding lower_outer_array(Frame *frame, const Path *path, CXCursor where);

/* Each appends C, for where the code stands: what is passed for the capture, or where it lies. */
void capture_append_argument(GString *out, const Source *source, const Capture *capture);
void capture_append_address(GString *out, const Source *source, const Capture *capture);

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

/* Longer arrays within a struct are copied by a loop. */
#define MAX_UNROLLED 4
bool type_holds_pointers(CXType type);
/* Whether memory of such elements is a Record. */
bool frame_takes_as_record(const Frame *frame, CXType element);
/* Each makes the arrays for structs of that `shape`, which has rank 0 for a single one. */
View record_view(Frame *frame, const char *name, CXType type, View shape);
View record_declare(Frame *frame, const char *name, CXType type, View shape);
void record_list_arrays(const Record *record, GPtrArray *list);
/* `field` is a null cursor for a base. */
View record_member(Frame *frame, View owner, CXCursor field, int64_t offset_bytes, CXCursor where);
/* Returns the scalar of that type at the view. The record is not of bytes. */
const Expr *record_scalar(Frame *frame, const View *view, Type type);
/* Returns how far the view is into one of its record's items, or -1 if that is not known. */
int64_t record_phase(Frame *frame, const View *view);

/* bytes.c: the scalars in a record of bytes, which may be bit-fields. */
const Expr *bytes_load(Frame *frame, const View *view, Type type);
void bytes_store(Frame *frame, const View *view, const Expr *number);

/* rows.c: returns what the pointer at `place`, in memory from outside, points to; or NULL. */
const Pointer *rows_load(Frame *frame, const View *place, CXType pointee);

/* failures.c: returns whether the statement is an error path, and has been lowered as one. */
bool lower_failure(Frame *frame, CXCursor statement);
/* Refuses one that no test guards. */
void failures_check(Frame *frame);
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

/* pointer.c */
const Pointer *pointer_from_view(Frame *frame, View view);
const Pointer *pointer_to_local(Frame *frame, Binding *binding);
View view_of_pointer(Frame *frame, const Pointer *pointer);
/* Returns what a variable has become, or NULL if it is a reference to something that is no
 * variable. */
Binding *lower_binding(Frame *frame, CXCursor variable, CXCursor where);
/* Lowers a pointer, an array or a struct. */
View lower_view(Frame *frame, CXCursor expression);

/* helper.c: a Representation's `call`. If calls are inlined, it only checks that this one can be.
 */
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
