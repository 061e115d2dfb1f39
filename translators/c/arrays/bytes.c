/* Puts scalars together from bytes, and takes them apart. The lowest byte comes first, as does the
 * lowest bit of a bit-field. */
#include "translators/c/arrays/frame.h"

typedef struct {
    const Expr *first_byte;
    int first_bit;
    int count; /* of bits */
    Type word; /* unsigned, and wide enough for them all, with those before */
} Bits;

static Bits locate(Frame *frame, const View *view, Type type)
{
    bool is_field = view->field.kind == CXCursor_FieldDecl && clang_Cursor_isBitField(view->field);
    Bits bits = { view_offset(frame, view),
                  is_field ? (int)(clang_Cursor_getOffsetOfField(view->field) % 8) : 0,
                  is_field ? clang_getFieldDeclBitWidth(view->field) : 8 * (int)type_size(type),
                  TYPE_U32 };

    bits.word = bits.first_bit + bits.count > 32 ? TYPE_U64 : TYPE_U32;
    if (bits.first_bit + bits.count > 64) {
        refuse(frame, frame->lowerer->place,
               "a bit-field that lies in nine bytes is not translated");
        bits.first_bit = 0;
    }
    return bits;
}

static const Expr *byte_at(Frame *frame, const View *view, const Bits *bits, int index)
{
    return expr_element(
        frame->module, view->record->arrays[TYPE_U8],
        expr_binary(frame->module, OP_ADD, bits->first_byte, expr_i64(frame->module, index)));
}

static const Expr *shifted(Module *module, Op op, const Expr *word, int by)
{
    return by == 0 ? word : expr_op(module, op, word, expr_integer(module, word->type, by), NULL);
}

const Expr *bytes_load(Frame *frame, const View *view, Type type)
{
    Module *module = frame->module;
    Bits bits = locate(frame, view, type);
    int width = 8 * (int)type_size(bits.word);
    const Expr *word = expr_cast(module, bits.word, byte_at(frame, view, &bits, 0));

    for (int i = 1; 8 * i < bits.first_bit + bits.count; i++) {
        const Expr *part = shifted(
            module, OP_SHL, expr_cast(module, bits.word, byte_at(frame, view, &bits, i)), 8 * i);

        word = expr_binary(module, OP_BIT_OR, word, part);
    }
    if (type_is_real(type)) {
        return expr_op(module, OP_REINTERPRET, word, NULL, NULL);
    }
    word = shifted(module, OP_SHL, word, width - bits.first_bit - bits.count);
    word = expr_cast(module, type_with_sign(bits.word, type_is_signed(type)), word);
    return expr_cast(module, type, shifted(module, OP_SHR, word, width - bits.count));
}

/* Two bit-fields that threads may write at once never share a byte. */
void bytes_store(Frame *frame, const View *view, const Expr *number)
{
    Module *module = frame->module;
    Bits bits = locate(frame, view, number->type);
    uint64_t mask = (bits.count < 64 ? (UINT64_C(1) << bits.count) - 1 : UINT64_MAX)
                    << bits.first_bit;
    const Expr *word = type_is_real(number->type)
                           ? expr_op(module, OP_REINTERPRET, number, NULL, NULL)
                           : expr_cast(module, bits.word, number);

    word = block_let(module, frame->lowerer->block, "bits",
                     shifted(module, OP_SHL, word, bits.first_bit));
    bits.first_byte = bits.first_byte->kind == EXPR_CONSTANT
                          ? bits.first_byte
                          : block_let(module, frame->lowerer->block, "at", bits.first_byte);
    for (int i = 0; 8 * i < bits.first_bit + bits.count; i++) {
        const Expr *place = byte_at(frame, view, &bits, i);
        const Expr *part = shifted(module, OP_SHR, word, 8 * i);
        int64_t own = (int64_t)(mask >> 8 * i & UINT8_MAX);

        if (own != UINT8_MAX) {
            part = expr_binary(
                module, OP_BIT_OR,
                expr_binary(module, OP_BIT_AND, part, expr_integer(module, bits.word, own)),
                expr_binary(module, OP_BIT_AND, place,
                            expr_integer(module, bits.word, UINT8_MAX - own)));
        }
        block_assign(module, frame->lowerer->block, place, part);
    }
}
