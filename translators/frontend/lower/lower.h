/*
 * lower.h: the front end, which lowers statements of C and C++ to the IR.
 *
 * The IR's expressions have no side effects, so those of the source become statements before the
 * one that is being lowered, under a condition where the source evaluates them under one.
 *
 * Nothing here fails. After an unsupported construct it goes on with a stand-in, and the
 * representation decides what becomes of the code. All results belong to the module.
 */
#pragma once

#include "translators/clang/ast/syntax.h"
#include "translators/clang/source.h"
#include "translators/core/ir/build.h"
#include "translators/frontend/lower/representation.h"

#define TOO_LARGE "it is too large, once its calls are inlined"

/* A function that is being inlined or, without a caller, the one that holds the code. */
struct Activation {
    Activation *caller;
    CXCursor definition;
    const Function *function; /* that a `return` leaves; NULL if it is inlined, or none may */
    GHashTable *bindings;     /* by declaration: a Pointer to the object */
    const Pointer *self;
    CXType self_type;
    Value result;        /* where an object, or an inlined function's number, is returned */
    Var *selector;       /* which of `returned` holds */
    GPtrArray *returned; /* of Pointer */
    Value functor;       /* that a counterpart calls */
    CXCursor functor_operator;
};

struct Lowerer {
    const Representation *representation;
    void *context; /* the representation's */
    const Source *source;
    Module *module;
    Activation *activation;
    Block *block;         /* where statements go */
    CXCursor statement;   /* all that is being lowered */
    CXCursor place;       /* the innermost cursor outside system headers */
    GHashTable *closures; /* by class: the CXCursor of the variable that each field captures */
    bool keeps_reads;     /* the code stays on the host, and only its accesses are wanted */
    bool takes_all_types; /* complex numbers, _Float16 and bit-fields too, and the functions of
                             library.inc */
    GPtrArray *labels;    /* of Label: those that a `goto` may yet lead to */
    bool has_given_up;    /* what is built from now on is thrown away */
    int depth;
    int n_inlined; /* cursors */
};

/* lower.c */
/* Statements go to the body of `function`. The caller frees the result with lowerer_free(). */
Lowerer *lowerer_new(const Representation *representation, const Source *source, Module *module,
                     const Function *function, CXCursor definition, CXCursor statement);
void lowerer_free(Lowerer *lowerer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Lowerer, lowerer_free)
/* Each returns what was so before. The place is also the position of the nodes that are made. */
Block *lowerer_enter(Lowerer *lowerer, Block *block);
CXCursor lowerer_locate(Lowerer *lowerer, CXCursor cursor);
/* Returns false, after an unsupported construct, if the code is too long or too deep. */
bool lowerer_may_go_on(Lowerer *lowerer);
void unsupported(Lowerer *lowerer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void unsupported_if(Lowerer *lowerer, const Expr *test, const char *reason);
void unsupported_type(Lowerer *lowerer, CXType type, const char *flaw);
Value unsupported_cursor(Lowerer *lowerer, CXCursor cursor);

/* values.c */
Value place_of(const Pointer *pointer, CXType type);
Value number_of(const Expr *number, CXType type);
Value pointer_of(const Pointer *pointer, CXType type);
const Pointer *pointer_null(Lowerer *lowerer);
Value value_unknown(Lowerer *lowerer, CXType type); /* the stand-in */
bool value_of_constant(Module *module, CXCursor cursor, CXType type, Value *value);
Value object_new(Lowerer *lowerer, const char *label, CXType type);
Value value_read(Lowerer *lowerer, Value value); /* an array or a function gives a pointer */
Value value_hold(Lowerer *lowerer, const char *label, Value value);
Value value_convert(Lowerer *lowerer, Value value, CXType type);
const Expr *value_as_number(Lowerer *lowerer, Value value, Type type); /* once it is read */
Value value_in_memory(Lowerer *lowerer, Value value);
/* A _Float16 is stored as a u16, and computed with as a float until it is stored or cast. */
const Expr *half_bits(Lowerer *lowerer, const Expr *number);
const Expr *half_value(Lowerer *lowerer, const Expr *bits);
Value value_rounded_to_half(Lowerer *lowerer, Value value);
Value value_element(Lowerer *lowerer, Value pointer, const Expr *index);
Value value_flattened(Lowerer *lowerer, Value pointer); /* to what is no array */
const Pointer *value_field(Lowerer *lowerer, Value object, CXCursor field);
void value_store(Lowerer *lowerer, Value place, Value value);
const Pointer *pointer_to_base(Lowerer *lowerer, const Pointer *pointer, CXType from, CXType to);
bool pointer_referent(const Lowerer *lowerer, const Pointer *pointer, Referent *referent);

/* variables.c */
Value place_of_variable(const Pointer *pointer, CXCursor variable);
Value lower_variable(Lowerer *lowerer, CXCursor reference, CXCursor variable);
Value lower_this(Lowerer *lowerer);
/* Returns the same pointer, such that later assignments do not change it. */
const Pointer *pointer_held(Lowerer *lowerer, const Pointer *pointer);
void bind_variable(Lowerer *lowerer, Activation *activation, CXCursor variable,
                   CXCursor initialiser);
void lower_declaration(Lowerer *lowerer, CXCursor declaration);

/* lambdas.c */
void lower_lambda(Lowerer *lowerer, Value closure, CXCursor lambda);
void bind_captures(Lowerer *lowerer, Activation *activation);

/* expressions.c */
Value lower_expr(Lowerer *lowerer, CXCursor expression);
Value lower_read(Lowerer *lowerer, CXCursor expression);
const Expr *lower_number(Lowerer *lowerer, CXCursor expression);
const Expr *lower_test(Lowerer *lowerer, CXCursor expression);
/* Returns NULL if evaluating the number would take statements. */
const Expr *lower_if_pure(Lowerer *lowerer, CXCursor expression);
/* Likewise for `number`, after the statements of `block`, which may come from inlined calls. */
const Expr *block_as_expression(Lowerer *lowerer, const Block *block, const Expr *number);
void lower_effects(Lowerer *lowerer, CXCursor expression);
Value lower_object_of(Lowerer *lowerer, CXCursor member, CXType owner);

/* operators.c */
Value lower_unary(Lowerer *lowerer, CXCursor expression);
Value lower_binary(Lowerer *lowerer, CXCursor expression);
Value lower_conditional(Lowerer *lowerer, CXCursor expression);
Value lower_subscript(Lowerer *lowerer, CXCursor expression);
/* Lowers an assignment, `++` or `--`. */
Value lower_update(Lowerer *lowerer, CXCursor expression, bool is_used);

/* objects.c and lists.c */
/* An element, a base or a field. */
typedef struct {
    Value place;
    CXCursor field; /* a null cursor for the first two */
} Part;

GArray *object_parts(Lowerer *lowerer, Value object);
void object_clear(Lowerer *lowerer, Value object);
/* Stores to each element zero if `from` is NULL; else that number, or what that points to. */
void store_each(Lowerer *lowerer, Value to, const Value *from, const Expr *count);
void initialise(Lowerer *lowerer, Value object, CXCursor initialiser);
void initialise_by_default(Lowerer *lowerer, Value object);
void initialise_unlisted(Lowerer *lowerer, Value object, const Part *part);
void initialise_from_list(Lowerer *lowerer, Value object, CXCursor list);
void construct(Lowerer *lowerer, Value object, CXCursor call);
void construct_members(Lowerer *lowerer, CXCursor constructor);

/* calls.c; `into` is NULL, or where an object that is returned or constructed is to lie. */
Value lower_call(Lowerer *lowerer, CXCursor call, const Value *into);
Value inline_call(Lowerer *lowerer, CXCursor call, CXCursor callee, const Value *object,
                  const Value *into);
/* The halves of that, for a caller that binds the parameters between them. */
Activation activation_new(Lowerer *lowerer, CXCursor definition, GHashTable *bindings, CXType type);
Value activation_run(Lowerer *lowerer, Activation *activation, const Value *into);
void lower_return(Lowerer *lowerer, CXCursor statement);
/* Returns what the call gives for a parameter, or else that one's default. */
CXCursor argument_for(CXCursor call, CXCursor callee, int index);

/* counterparts.c; the last returns false if the function has none that fits. */
bool function_has_counterpart(CXCursor function);
bool counterpart_calls_functor(CXCursor function);
bool lower_counterpart(Lowerer *lowerer, CXCursor call, CXCursor callee, const Value *object,
                       const Value *into, Value *result);

/* library.c: inlines the functions of library.inc, whose names end in "32" or "64" for `real`. */
/* Returns false if there is none for the call. */
bool lower_library_call(Lowerer *lowerer, CXCursor call, const char *name, const Value *into,
                        Value *result);
/* `numbers` are the arguments, and each that the function takes a pointer for is set. */
const Expr *library_apply(Lowerer *lowerer, const char *name, Type real, const Expr **numbers);

/* complex.c */
static inline bool is_complex(CXType type)
{
    return type.kind == CXType_Complex;
}
Value complex_part(Lowerer *lowerer, Value complex, bool is_imaginary);
Value complex_of(Lowerer *lowerer, CXType type, const Expr *real, const Expr *imaginary);
/* One of the two types, or of the two operands, is complex. */
Value complex_convert(Lowerer *lowerer, Value value, CXType type);
Value complex_apply(Lowerer *lowerer, CXType type, Op op, Value a, Value b);
Value complex_unary(Lowerer *lowerer, CXCursor expression);

/* labels.c: a `goto` may lead forwards, to a statement of a block around it. */
typedef struct Label Label;
/* They bracket the statements of a block. */
guint labels_open(Lowerer *lowerer, const GArray *statements);
void labels_close(Lowerer *lowerer, guint n_outer);
void lower_goto(Lowerer *lowerer, CXCursor statement);
void lower_label(Lowerer *lowerer, CXCursor statement);

/* builtins.c; it returns false if the function is none that it knows. */
bool lower_builtin(Lowerer *lowerer, CXCursor call, const Value *into, Value *result);
/* Such a flag is read once, as if the loop had ended before another thread set it. */
bool is_atomic_load(CXCursor method);
/* Binds a vector that holds one number, as SSE has to round it, or returns false. */
bool bind_scalar_vector(Lowerer *lowerer, CXCursor variable);

/* statements.c */
void lower_statement(Lowerer *lowerer, CXCursor statement);
void lower_into(Lowerer *lowerer, Block *block, CXCursor statement);

/* loops.c */
ForParts lower_for_parts(Lowerer *lowerer, CXCursor loop);
void lower_for(Lowerer *lowerer, const ForParts *parts); /* as a `while` */
void lower_loop(Lowerer *lowerer, CXCursor loop);
