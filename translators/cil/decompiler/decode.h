/* decode.h: a method's bytes as instructions, after ECMA-335, partition III. */
#pragma once

#include "translators/cil/decompiler/metadata.h"

/* Of a method, and of all that is inlined into it. */
#define MAX_INSTRUCTIONS 20000

/* An opcode, less its suffixes. */
typedef enum {
    DO_NOTHING,
    DO_REFUSE,
    DO_CONSTANT,
    DO_NULL,
    DO_DUP,
    DO_POP,
    DO_ARITHMETIC,
    DO_COMPARE,
    DO_CONVERT,
    DO_CALL,
    DO_CALL_VIRTUAL,
    DO_NEW,
    DO_NEW_ARRAY,
    DO_STACK_MEMORY,
    DO_STRING,
    DO_TOKEN,
    DO_SIZE,
    DO_LENGTH,
    DO_CLEAR,
    DO_COPY,
    DO_LOAD, /* these three have a Where */
    DO_STORE,
    DO_ADDRESS,
    DO_RETURN, /* the rest end a block */
    DO_JUMP,
    DO_JUMP_IF_TRUE,
    DO_JUMP_IF_FALSE,
    DO_JUMP_IF,
    DO_SWITCH,
    DO_THROW,
} Action;

typedef enum { IN_ARGUMENT, IN_LOCAL, IN_FIELD, IN_STATIC, IN_ELEMENT, IN_POINTEE } Where;

typedef struct {
    unsigned offset;
    const char *name;
    Action action;
    Where where;
    Op op;
    const char *refusal; /* what it is that a device cannot do; NULL for a plain `throw` */
    Type type;           /* that a suffix names, or void */
    bool is_unsigned;
    bool is_checked;
    bool follows_unsigned; /* the one before is conv.r.un, which a run time may merge with it */
    bool has_operand;
    int64_t operand; /* an index, an integer or a token */
    double real;
    guint n_targets;
    guint *targets; /* the indices of the instructions that it may jump to */
} Instruction;

/*
 * Returns the Instructions, which the module owns. If the bytes are not CIL, or are too many, it
 * returns NULL, and sets where and why.
 */
GPtrArray *decode_method(Module *module, const CilMethod *method, unsigned *offset,
                         const char **reason);

/* Appends a line for each instruction. */
void decode_list(const CilMethod *method, GString *out);
