/*
 * lift.h: what the files that turn CIL into IR share. They run each method on a stack of symbolic
 * values, and inline what it calls. A reference is followed to an Input as they go, so no object
 * and no pointer is left.
 *
 * The first refusal sticks. After it, all functions return harmless values.
 */
#pragma once

#include "translators/cil/decompiler/checks.h"
#include "translators/cil/decompiler/decode.h"
#include "translators/cil/decompiler/decompiled.h"
#include "translators/core/ir/build.h"

typedef enum {
    VALUE_UNKNOWN, /* it may be passed on, but not used */
    VALUE_NUMBER,  /* parts[0], in a type that may be narrower than the stack's, or unsigned */
    VALUE_STRUCT,
    VALUE_NULL,
    VALUE_TOKEN,        /* of `type`, or of `field` */
    VALUE_STACK_MEMORY, /* which is yet to get a type */
    VALUE_REFERENCE,    /* to `input`; for a row of a jagged array, the parts are its subscripts */
    VALUE_TO_CELL,      /* a pointer to an argument or a local, whose first cell is `place` */
    VALUE_TO_INPUT,     /* to a field outside */
    VALUE_TO_ELEMENT,   /* to `place` bytes into the element of `input` that the parts subscript */
} ValueKind;

/* It never changes once made. */
typedef struct Value Value;
struct Value {
    ValueKind kind;
    const CilType *type; /* of a struct or a reference; of what a pointer points to */
    Input *input;
    int place;
    int n_parts;
    const Expr *parts[IR_MAX_RANK];
    const Value **members; /* VALUE_STRUCT: one for each field */
    const CilField *field; /* for a pointer: NULL, or what it means within the place of a carrier */
};

/* An argument or a local, or one member of it. */
typedef struct {
    const char *hint;
    const Expr *constant;            /* NULL, or all that it ever holds */
    Var *vars[IR_MAX_RANK][N_TYPES]; /* for each part of what it holds */
} Cell;

/* The variables that stand for an Input, each made when it is first needed. */
struct InputVars {
    Var *value;
    Var *is_null;
    Var *extents[IR_MAX_RANK];
    Var *memory[N_TYPES];
};

typedef struct Frame Frame;
struct Frame {
    const Frame *caller;
    const CilMethod *method;
    guint base;        /* the stack below this is its callers' */
    GPtrArray *places; /* a pointer to each argument, and then to each local */
};

typedef struct {
    const Metadata *metadata;
    Decompiled *result;
    Module *module;
    Function *function;
    GPtrArray *input_vars;
    GPtrArray *cells;
    GHashTable *steady; /* the Vars that keep their value while one on the stack may use them */
    const Expr *counters[2];

    Block *block; /* where statements go */
    const Frame *frame;
    GPtrArray *stack;
    const GPtrArray
        *bindings; /* by cell, the reference or pointer that it holds; it is copied to change */
    guint n_instructions;
    guint n_blocks;

    /* Some things are found only after they were needed. They are kept, and all is lifted again. */
    GHashTable *varying; /* cells, with a block's number, whose binding a loop changes */
    bool has_learnt;
    char *refusal;
} Lifter;

/* lift_stack.c */
void refuse(Lifter *lifter, const char *format, ...) G_GNUC_PRINTF(2, 3);
void refuse_as_invalid(Lifter *lifter, const char *flaw);
const Value *value_keep(Lifter *lifter, Value value);
const Value *value_of(Lifter *lifter, const Expr *number);
const Value *value_zero(Lifter *lifter, const CilType *type);
bool value_is_instance(const Value *value);
bool value_equal(const Value *a, const Value *b);
void stack_push(Lifter *lifter, const Value *value);
const Value *stack_pop(Lifter *lifter);
const Expr *value_number(Lifter *lifter, const Value *value);

/* Evaluates all on the stack, and returns the block to which a statement may then be added. */
Block *lift_flush(Lifter *lifter);

/* Each evaluates it now, so that it can be used later, or twice. */
const Expr *lift_hold(Lifter *lifter, const Expr *expr);
const Value *lift_hold_value(Lifter *lifter, const Value *value);

/* lift_inputs.c. `parent` and `field` may be NULL. */
Input *input_find(Lifter *lifter, InputKind kind, const Input *parent, const CilField *field,
                  int number);
const Value *input_place(Lifter *lifter, Input *input, const CilType *type, const char *label);
void input_follow(Lifter *lifter, const Value *reference);
void input_mark(Lifter *lifter, bool *flag);
const Expr *input_scalar(Lifter *lifter, Input *input, Type type);
const Expr *input_is_null(Lifter *lifter, const Value *reference);
const Expr *input_length(Lifter *lifter, const Value *array, int dim);
const Expr *input_element(Lifter *lifter, const Value *pointer);

/* lift_memory.c. A place is a pointer. */
const Value *place_new(Lifter *lifter, const CilType *type, const char *hint);
const Value *place_of_element(Lifter *lifter, const Value *array, int rank,
                              const Expr *const *subscripts);
const Value *place_of_field(Lifter *lifter, const Value *holder, const CilField *field);
const Value *place_load(Lifter *lifter, const Value *place);
void place_store(Lifter *lifter, const Value *place, const Value *value);
const Expr *place_target(Lifter *lifter,
                         const Value *place); /* of a number that is to be written */
void lift_access(Lifter *lifter, const Instruction *instruction);

/* lift_arrays.c. Each makes an array of the iteration's own, or fills one from a field's data. */
const Value *array_new(Lifter *lifter, const CilType *element, int rank,
                       const Expr *const *lengths);
const Value *array_of_constants(Lifter *lifter, const CilType *element,
                                const Value *token); /* or NULL */
bool array_initialise(Lifter *lifter, const Value *array, const Value *token);

/* lift_arithmetic.c: a value of the stack as it is stored in `type`; and the instructions. */
const Expr *lift_fit(Lifter *lifter, const Expr *number, Type type);
const Expr *lift_truth(Lifter *lifter, const Value *value);
const Expr *lift_comparison(Lifter *lifter, const Instruction *instruction);
const Expr *lift_arithmetic(Lifter *lifter, const Instruction *instruction);

/* lift_conversion.c. A narrowing throws unless the value fits. */
const Expr *lift_narrowing(Lifter *lifter, const Expr *integer, Type type);
const Expr *lift_conversion(Lifter *lifter, const Instruction *instruction);

/* Returns the same bits as a number of another type, which is as large. */
const Expr *lift_reinterpretation(Lifter *lifter, const Expr *number, Type type);

/* lift_calls.c. The first returns NULL if the instruction calls nothing. */
const CilMethod *instruction_callee(const CilMethod *method, const Instruction *instruction);
void lift_call(Lifter *lifter, const Instruction *instruction);

/* lift_library.c: returns false if it does not know the method. `*result` may stay NULL. */
bool lift_library_call(Lifter *lifter, const CilMethod *method, const GPtrArray *arguments,
                       const Value **result);

/* lift_math.c: returns NULL if it does not know the method. */
const Expr *lift_math_call(Lifter *lifter, const CilMethod *method, const GPtrArray *arguments);

/* lift_instruction.c: does one that does not end a block. */
void lift_instruction(Lifter *lifter, const Instruction *instruction);

/* lift_method.c: inlines a call, and returns its result, or NULL for none. */
const Value *lift_method(Lifter *lifter, const CilMethod *method, const GPtrArray *arguments);
