/* Decodes CIL. An opcode's name says what it does: its stem is the action, and its suffixes the
 * rest. */
#include "translators/cil/decompiler/decode.h"

#include "translators/core/ir/text.h"

#include <inttypes.h>
#include <string.h>

#define TWO_BYTES 0xfe

// clang-format off
static const char *const names[2][256] = { {
    "nop", "break", "ldarg.0", "ldarg.1", "ldarg.2", "ldarg.3", "ldloc.0", "ldloc.1", "ldloc.2",
    "ldloc.3", "stloc.0", "stloc.1", "stloc.2", "stloc.3", "ldarg.s", "ldarga.s", "starg.s",
    "ldloc.s", "ldloca.s", "stloc.s", "ldnull", "ldc.i4.m1", "ldc.i4.0", "ldc.i4.1", "ldc.i4.2",
    "ldc.i4.3", "ldc.i4.4", "ldc.i4.5", "ldc.i4.6", "ldc.i4.7", "ldc.i4.8", "ldc.i4.s", "ldc.i4",
    "ldc.i8", "ldc.r4", "ldc.r8",
    [0x25] = "dup", "pop", "jmp", "call", "calli", "ret", "br.s", "brfalse.s", "brtrue.s", "beq.s",
    "bge.s", "bgt.s", "ble.s", "blt.s", "bne.un.s", "bge.un.s", "bgt.un.s", "ble.un.s", "blt.un.s",
    "br", "brfalse", "brtrue", "beq", "bge", "bgt", "ble", "blt", "bne.un", "bge.un", "bgt.un",
    "ble.un", "blt.un", "switch",
    [0x46] = "ldind.i1", "ldind.u1", "ldind.i2", "ldind.u2", "ldind.i4", "ldind.u4", "ldind.i8",
    "ldind.i", "ldind.r4", "ldind.r8", "ldind.ref", "stind.ref", "stind.i1", "stind.i2", "stind.i4",
    "stind.i8", "stind.r4", "stind.r8",
    [0x58] = "add", "sub", "mul", "div", "div.un", "rem", "rem.un", "and", "or", "xor", "shl", "shr",
    "shr.un", "neg", "not", "conv.i1", "conv.i2", "conv.i4", "conv.i8", "conv.r4", "conv.r8",
    "conv.u4", "conv.u8", "callvirt", "cpobj", "ldobj", "ldstr", "newobj", "castclass", "isinst",
    "conv.r.un",
    [0x79] = "unbox", "throw", "ldfld", "ldflda", "stfld", "ldsfld", "ldsflda", "stsfld", "stobj",
    "conv.ovf.i1.un", "conv.ovf.i2.un", "conv.ovf.i4.un", "conv.ovf.i8.un", "conv.ovf.u1.un",
    "conv.ovf.u2.un", "conv.ovf.u4.un", "conv.ovf.u8.un", "conv.ovf.i.un", "conv.ovf.u.un",
    [0x8c] = "box", "newarr", "ldlen", "ldelema", "ldelem.i1", "ldelem.u1", "ldelem.i2", "ldelem.u2",
    "ldelem.i4", "ldelem.u4", "ldelem.i8", "ldelem.i", "ldelem.r4", "ldelem.r8", "ldelem.ref",
    "stelem.i", "stelem.i1", "stelem.i2", "stelem.i4", "stelem.i8", "stelem.r4", "stelem.r8",
    "stelem.ref", "ldelem", "stelem", "unbox.any",
    [0xb3] = "conv.ovf.i1", "conv.ovf.u1", "conv.ovf.i2", "conv.ovf.u2", "conv.ovf.i4",
    "conv.ovf.u4", "conv.ovf.i8", "conv.ovf.u8",
    [0xc2] = "refanyval", "ckfinite", [0xc6] = "mkrefany",
    [0xd0] = "ldtoken", "conv.u2", "conv.u1", "conv.i", "conv.ovf.i", "conv.ovf.u", "add.ovf",
    "add.ovf.un", "mul.ovf", "mul.ovf.un", "sub.ovf", "sub.ovf.un", "endfinally", "leave", "leave.s",
    "stind.i", "conv.u",
}, {
    "arglist", "ceq", "cgt", "cgt.un", "clt", "clt.un", "ldftn", "ldvirtftn",
    [0x09] = "ldarg", "ldarga", "starg", "ldloc", "ldloca", "stloc", "localloc",
    [0x11] = "endfilter", "unaligned.", "volatile.", "tail.", "initobj", "constrained.", "cpblk",
    "initblk", "no.", "rethrow", [0x1c] = "sizeof", "refanytype", "readonly.",
} };

/* `bytes` is the size of the operand, unless a suffix says otherwise. */
static const struct {
    const char *stem;
    Action action;
    unsigned bytes;
    Where where;
    Op op;
    const char *refusal;
} stems[] = {
    { "nop", DO_NOTHING, .bytes = 0 }, { "break", DO_NOTHING, .bytes = 0 },
    { "tail", DO_NOTHING, .bytes = 0 }, { "readonly", DO_NOTHING, .bytes = 0 },
    { "ldarg", DO_LOAD, 2, .where = IN_ARGUMENT }, { "starg", DO_STORE, 2, .where = IN_ARGUMENT },
    { "ldarga", DO_ADDRESS, 2, .where = IN_ARGUMENT }, { "ldloc", DO_LOAD, 2, .where = IN_LOCAL },
    { "stloc", DO_STORE, 2, .where = IN_LOCAL }, { "ldloca", DO_ADDRESS, 2, .where = IN_LOCAL },
    { "ldfld", DO_LOAD, 4, .where = IN_FIELD }, { "stfld", DO_STORE, 4, .where = IN_FIELD },
    { "ldflda", DO_ADDRESS, 4, .where = IN_FIELD }, { "ldsfld", DO_LOAD, 4, .where = IN_STATIC },
    { "stsfld", DO_STORE, 4, .where = IN_STATIC }, { "ldsflda", DO_ADDRESS, 4, .where = IN_STATIC },
    { "ldelem", DO_LOAD, 4, .where = IN_ELEMENT }, { "stelem", DO_STORE, 4, .where = IN_ELEMENT },
    { "ldelema", DO_ADDRESS, 4, .where = IN_ELEMENT }, { "ldobj", DO_LOAD, 4, .where = IN_POINTEE },
    { "stobj", DO_STORE, 4, .where = IN_POINTEE }, { "ldind", DO_LOAD, 0, .where = IN_POINTEE },
    { "stind", DO_STORE, 0, .where = IN_POINTEE }, { "initobj", DO_CLEAR, .bytes = 4 },
    { "cpobj", DO_COPY, .bytes = 4 }, { "ldlen", DO_LENGTH, .bytes = 0 },
    { "ldc", DO_CONSTANT, .bytes = 0 }, { "ldnull", DO_NULL, .bytes = 0 },
    { "dup", DO_DUP, .bytes = 0 }, { "pop", DO_POP, .bytes = 0 },
    { "add", DO_ARITHMETIC, 0, .op = OP_ADD }, { "sub", DO_ARITHMETIC, 0, .op = OP_SUB },
    { "mul", DO_ARITHMETIC, 0, .op = OP_MUL }, { "div", DO_ARITHMETIC, 0, .op = OP_DIV },
    { "rem", DO_ARITHMETIC, 0, .op = OP_REM }, { "neg", DO_ARITHMETIC, 0, .op = OP_NEG },
    { "and", DO_ARITHMETIC, 0, .op = OP_BIT_AND }, { "or", DO_ARITHMETIC, 0, .op = OP_BIT_OR },
    { "xor", DO_ARITHMETIC, 0, .op = OP_BIT_XOR }, { "shl", DO_ARITHMETIC, 0, .op = OP_SHL },
    { "shr", DO_ARITHMETIC, 0, .op = OP_SHR }, { "not", DO_ARITHMETIC, 0, .op = OP_COMPLEMENT },
    { "ceq", DO_COMPARE, 0, .op = OP_EQ }, { "cgt", DO_COMPARE, 0, .op = OP_GT },
    { "clt", DO_COMPARE, 0, .op = OP_LT }, { "conv", DO_CONVERT, .bytes = 0 },
    { "call", DO_CALL, .bytes = 4 }, { "callvirt", DO_CALL_VIRTUAL, .bytes = 4 },
    { "newobj", DO_NEW, .bytes = 4 }, { "ret", DO_RETURN, .bytes = 0 },
    { "br", DO_JUMP, .bytes = 4 }, { "leave", DO_JUMP, .bytes = 4 },
    { "switch", DO_SWITCH, .bytes = 4 }, { "brtrue", DO_JUMP_IF_TRUE, .bytes = 4 },
    { "brfalse", DO_JUMP_IF_FALSE, .bytes = 4 }, { "beq", DO_JUMP_IF, 4, .op = OP_EQ },
    { "bne", DO_JUMP_IF, 4, .op = OP_NE }, { "blt", DO_JUMP_IF, 4, .op = OP_LT },
    { "ble", DO_JUMP_IF, 4, .op = OP_LE }, { "bgt", DO_JUMP_IF, 4, .op = OP_GT },
    { "bge", DO_JUMP_IF, 4, .op = OP_GE },
    { "throw", DO_THROW, .bytes = 0 },
    { "rethrow", DO_THROW, 0, .refusal = "throws an exception" },
    { "endfinally", DO_THROW, 0, .refusal = "ends an exception handler" },
    { "endfilter", DO_THROW, 0, .refusal = "ends an exception handler" },
    { "jmp", DO_THROW, 4, .refusal = "jumps to another method" },
    { "ldstr", DO_STRING, .bytes = 4 }, { "newarr", DO_NEW_ARRAY, .bytes = 4 },
    { "box", DO_REFUSE, 4, .refusal = "allocates a box for a value" },
    { "localloc", DO_STACK_MEMORY, .bytes = 0 },
    { "ldftn", DO_REFUSE, 4, .refusal = "allocates a delegate" },
    { "ldvirtftn", DO_REFUSE, 4, .refusal = "allocates a delegate" },
    { "calli", DO_REFUSE, 4, .refusal = "calls through a pointer" },
    { "constrained", DO_NOTHING, .bytes = 4 },
    { "castclass", DO_REFUSE, 4, .refusal = "tests an object's type" },
    { "isinst", DO_REFUSE, 4, .refusal = "tests an object's type" },
    { "unbox", DO_REFUSE, 4, .refusal = "tests an object's type" },
    { "volatile", DO_REFUSE, 0, .refusal = "makes a volatile access" },
    { "ldtoken", DO_TOKEN, .bytes = 4 }, { "sizeof", DO_SIZE, .bytes = 4 },
    { "refanyval", DO_REFUSE, .bytes = 4 }, { "mkrefany", DO_REFUSE, .bytes = 4 },
    { "unaligned", DO_REFUSE, .bytes = 1 }, { "no", DO_REFUSE, .bytes = 1 },
    { NULL, DO_REFUSE, .bytes = 0 },
};

static const struct {
    const char *suffix;
    Type type;
} suffix_types[] = {
    { "i1", TYPE_I8 }, { "u1", TYPE_U8 }, { "i2", TYPE_I16 }, { "u2", TYPE_U16 }, { "i4", TYPE_I32 },
    { "u4", TYPE_U32 }, { "i8", TYPE_I64 }, { "u8", TYPE_U64 }, { "i", TYPE_I64 }, { "u", TYPE_U64 },
    { "r4", TYPE_F32 }, { "r8", TYPE_F64 }, { "r", TYPE_F64 }, { "ref", TYPE_VOID },
};
// clang-format on

typedef struct {
    Module *module;
    const CilMethod *method;
    size_t at;
    bool is_cut_short;
} Decoder;

/* Reads a little-endian integer. */
static int64_t read_integer(Decoder *decoder, unsigned bytes, bool is_signed)
{
    uint64_t value = 0;

    if (bytes == 0 || decoder->method->size_bytes - decoder->at < bytes) {
        decoder->is_cut_short |= bytes > 0;
        return 0;
    }
    for (unsigned i = 0; i < bytes; i++) {
        value |= (uint64_t)decoder->method->code[decoder->at++] << (8 * i);
    }
    return is_signed ? (int64_t)(value << (64 - 8 * bytes)) >> (64 - 8 * bytes) : (int64_t)value;
}

/* Returns the size of the operand, which was `bytes` before this suffix. */
static unsigned read_suffix(Instruction *instruction, const char *suffix, unsigned bytes)
{
    for (size_t i = 0; i < G_N_ELEMENTS(suffix_types); i++) {
        if (g_str_equal(suffix, suffix_types[i].suffix)) {
            instruction->type = suffix_types[i].type;
            return instruction->action == DO_CONSTANT ? (unsigned)type_size(instruction->type) : 0;
        }
    }
    if (g_ascii_isdigit(*suffix) || g_str_equal(suffix, "m1")) {
        instruction->operand = *suffix == 'm' ? -1 : *suffix - '0';
        return 0;
    }
    instruction->is_unsigned |= g_str_equal(suffix, "un");
    instruction->is_checked |= g_str_equal(suffix, "ovf");
    return g_str_equal(suffix, "s") ? 1 : bytes;
}

/* Fills in all that the name says, and returns the size of the operand. */
static unsigned read_name(Instruction *instruction)
{
    g_auto(GStrv) words = g_strsplit(instruction->name, ".", -1);
    size_t row = 0;

    while (stems[row].stem != NULL && !g_str_equal(stems[row].stem, words[0])) {
        row++;
    }
    unsigned bytes = stems[row].bytes;

    instruction->action = stems[row].action;
    instruction->where = stems[row].where;
    instruction->op = stems[row].op;
    instruction->refusal = stems[row].refusal;
    for (char **suffix = words + 1; *suffix != NULL; suffix++) {
        bytes = read_suffix(instruction, *suffix, bytes);
    }
    return bytes;
}

/* The targets are offsets for now. One that is no instruction's is caught later. */
static void read_targets(Decoder *decoder, Instruction *instruction)
{
    bool is_switch = instruction->action == DO_SWITCH;
    uint64_t count = is_switch ? (uint32_t)instruction->operand : 1;
    size_t next = decoder->at + (is_switch ? 4 * count : 0);

    if (next > decoder->method->size_bytes) {
        decoder->is_cut_short = true;
        return;
    }
    instruction->n_targets = (guint)count;
    instruction->targets = module_allocate(decoder->module, (count + 1) * sizeof(guint));
    for (guint i = 0; i < count; i++) {
        int64_t target =
            (int64_t)next + (is_switch ? read_integer(decoder, 4, true) : instruction->operand);

        instruction->targets[i] = target >= 0 && target < G_MAXINT ? (guint)target : G_MAXINT;
    }
}

static void read_operand(Decoder *decoder, Instruction *instruction)
{
    unsigned bytes = read_name(instruction);
    bool jumps = instruction->action >= DO_JUMP && instruction->action <= DO_SWITCH;

    instruction->has_operand = bytes > 0;
    if (bytes > 0) {
        instruction->operand =
            read_integer(decoder, bytes, jumps || instruction->action == DO_CONSTANT);
    }
    if (instruction->action == DO_CONSTANT && instruction->type == TYPE_F32) {
        float real = 0;

        memcpy(&real, &(uint32_t){ (uint32_t)instruction->operand }, sizeof real);
        instruction->real = real;
    } else {
        memcpy(&instruction->real, &instruction->operand, sizeof instruction->real);
    }
    if (jumps) {
        read_targets(decoder, instruction);
    }
}

/* Returns NULL, or why there is no instruction. */
static const char *read_instruction(Decoder *decoder, Instruction *instruction)
{
    instruction->offset = (unsigned)decoder->at;
    int64_t first = read_integer(decoder, 1, false);

    instruction->name =
        first == TWO_BYTES ? names[1][read_integer(decoder, 1, false)] : names[0][first];
    if (instruction->name == NULL) {
        return "it is not valid CIL: there is no such opcode";
    }
    read_operand(decoder, instruction);
    return decoder->is_cut_short ? "it is not valid CIL: the code ends within an instruction"
                                 : NULL;
}

static const char *link_targets(Instruction *instruction, GHashTable *indices)
{
    for (guint i = 0; i < instruction->n_targets; i++) {
        guint found = GPOINTER_TO_UINT(
            g_hash_table_lookup(indices, GUINT_TO_POINTER(instruction->targets[i])));

        if (found == 0) {
            return "it is not valid CIL: no instruction starts where this one jumps to";
        }
        instruction->targets[i] = found - 1;
    }
    return NULL;
}

/* Generic code tells the compiler that two types are one by `(T)(object)value`. */
static void drop_needless_box(const CilMethod *method, Instruction *box, Instruction *unbox)
{
    const CilType *type = g_hash_table_lookup(method->types, GUINT_TO_POINTER((guint)box->operand));

    if (g_str_equal(box->name, "box") && g_str_equal(unbox->name, "unbox.any") && type != NULL &&
        type == g_hash_table_lookup(method->types, GUINT_TO_POINTER((guint)unbox->operand))) {
        box->action = unbox->action = DO_NOTHING;
    }
}

GPtrArray *decode_method(Module *module, const CilMethod *method, unsigned *offset,
                         const char **reason)
{
    g_autoptr(GHashTable) indices = g_hash_table_new(NULL, NULL);
    Decoder decoder = { module, method, 0, false };
    GPtrArray *instructions = module_list(module);
    guint count = 0;

    *offset = 0;
    *reason = method->size_bytes == 0 ? "it is not valid CIL: there is no code" : NULL;
    while (*reason == NULL && decoder.at < method->size_bytes) {
        Instruction *instruction = module_allocate(module, sizeof *instruction);

        *offset = (unsigned)decoder.at;
        *reason = read_instruction(&decoder, instruction);
        count += 1 + instruction->n_targets;
        *reason = count > MAX_INSTRUCTIONS
                      ? "it has over " G_STRINGIFY(MAX_INSTRUCTIONS) " instructions"
                      : *reason;
        instruction->follows_unsigned =
            instructions->len > 0 &&
            g_str_equal(((const Instruction *)instructions->pdata[instructions->len - 1])->name,
                        "conv.r.un");
        g_ptr_array_add(instructions, instruction);
        g_hash_table_insert(indices, GUINT_TO_POINTER(*offset),
                            GUINT_TO_POINTER(instructions->len));
    }
    for (guint i = 0; *reason == NULL && i < instructions->len; i++) {
        *offset = ((const Instruction *)instructions->pdata[i])->offset;
        *reason = link_targets(instructions->pdata[i], indices);
        if (i > 0) {
            drop_needless_box(method, instructions->pdata[i - 1], instructions->pdata[i]);
        }
    }
    return *reason == NULL ? instructions : NULL;
}

static void list_operand(const CilMethod *method, const Instruction *instruction, GString *out)
{
    const void *token = GUINT_TO_POINTER((guint)instruction->operand);
    const CilType *type = g_hash_table_lookup(method->types, token);
    const CilField *field = g_hash_table_lookup(method->fields, token);
    const CilMethod *callee = g_hash_table_lookup(method->methods, token);

    if (instruction->action == DO_CONSTANT && type_is_real(instruction->type)) {
        g_string_append_c(out, ' ');
        text_append_real(out, instruction->type, instruction->real);
    } else if (instruction->action == DO_CONSTANT ||
               (type == NULL && field == NULL && callee == NULL)) {
        g_string_append_printf(out, " %" PRId64, instruction->operand);
    } else if (callee != NULL) {
        g_string_append_printf(out, " %s.%s", callee->owner->name, callee->name);
    } else {
        g_string_append_printf(out, " %s", field != NULL ? field->name : type->name);
    }
}

void decode_list(const CilMethod *method, GString *out)
{
    g_autoptr(Module) module = module_new();
    unsigned offset = 0;
    const char *reason = NULL;
    const GPtrArray *instructions = decode_method(module, method, &offset, &reason);

    for (guint i = 0; instructions != NULL && i < instructions->len; i++) {
        const Instruction *instruction = instructions->pdata[i];

        g_string_append_printf(out, "IL_%04x: %s", instruction->offset, instruction->name);
        for (guint k = 0; k < instruction->n_targets; k++) {
            g_string_append_printf(
                out, " IL_%04x",
                ((const Instruction *)instructions->pdata[instruction->targets[k]])->offset);
        }
        if (instruction->has_operand && instruction->targets == NULL) {
            list_operand(method, instruction, out);
        }
        g_string_append_c(out, '\n');
    }
}
