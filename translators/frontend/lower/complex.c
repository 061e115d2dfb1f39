/* Lowers C's complex numbers, each of which is an object of two reals. */
#include "translators/frontend/lower/lower.h"

/* A real operand has no imaginary part, rather than one of 0, which would matter to an infinity. */
typedef struct {
    const Expr *real;
    const Expr *imaginary;
} Halves;

Value complex_part(Lowerer *lowerer, Value complex, bool is_imaginary)
{
    CXType part = clang_getCanonicalType(clang_getElementType(complex.type));

    if (!type_is_real(number_type(part)) || is_half(part)) {
        unsupported_type(lowerer, complex.type, "is not translated");
    }
    return place_of(lowerer->representation->member(lowerer, complex.pointer, clang_getNullCursor(),
                                                    is_imaginary ? clang_Type_getSizeOf(part) : 0),
                    part);
}

static const Expr *read_part(Lowerer *lowerer, Value complex, bool is_imaginary)
{
    Value part = value_read(lowerer, complex_part(lowerer, complex, is_imaginary));

    return block_let(lowerer->module, lowerer->block, is_imaginary ? "im" : "re",
                     value_as_number(lowerer, part, MAX(number_type(part.type), TYPE_F32)));
}

static Halves halves_of(Lowerer *lowerer, Value value)
{
    if (is_complex(value.type)) {
        const Expr *real = read_part(lowerer, value, false);

        return (Halves){ real, read_part(lowerer, value, true) };
    }
    value = value_read(lowerer, value);
    return (Halves){ value.form == FORM_NUMBER ? value.number
                                               : value_as_number(lowerer, value, TYPE_F64),
                     NULL };
}

Value complex_of(Lowerer *lowerer, CXType type, const Expr *real, const Expr *imaginary)
{
    Value made = object_new(lowerer, "z", type);

    for (int i = 0; i < 2; i++) {
        Value part = complex_part(lowerer, made, i);
        const Expr *number = i == 0 ? real : imaginary;

        value_store(lowerer, part,
                    number_of(number != NULL ? number : expr_i64(lowerer->module, 0), part.type));
    }
    return made;
}

Value complex_convert(Lowerer *lowerer, Value value, CXType type)
{
    Module *module = lowerer->module;

    if (is_same_type(value.type, type)) {
        return value;
    }
    Halves z = halves_of(lowerer, value);

    if (is_complex(type)) {
        return complex_of(lowerer, type, z.real, z.imaginary);
    }
    const Expr *number = number_type(type) != TYPE_BOOL
                             ? z.real
                             : expr_binary(module, OP_OR, expr_cast(module, TYPE_BOOL, z.real),
                                           expr_cast(module, TYPE_BOOL, z.imaginary));

    return value_convert(lowerer, number_of(number, clang_getElementType(value.type)), type);
}

static const Expr *negated(Module *module, const Expr *number)
{
    return expr_op(module, OP_NEG, number, NULL, NULL);
}

static Halves through_library(Lowerer *lowerer, Op op, Halves a, Halves b)
{
    const Expr *numbers[] = {
        a.real, a.imaginary != NULL ? a.imaginary : expr_i64(lowerer->module, 0),
        b.real, b.imaginary,
        NULL,   NULL
    };

    library_apply(lowerer, op == OP_MUL ? "multiply" : "divide",
                  type_common(a.real->type, b.real->type), numbers);
    return (Halves){ numbers[4], numbers[5] };
}

static Halves combine(Lowerer *lowerer, Op op, Halves a, Halves b)
{
    Module *module = lowerer->module;
    const Expr *real = expr_binary(module, op, a.real, b.real);

    if (op == OP_ADD || op == OP_SUB) {
        return (Halves){ real, b.imaginary == NULL ? a.imaginary
                               : a.imaginary != NULL
                                   ? expr_binary(module, op, a.imaginary, b.imaginary)
                               : op == OP_SUB ? negated(module, b.imaginary)
                                              : b.imaginary };
    }
    if (b.imaginary == NULL) {
        return (Halves){ real, expr_binary(module, op, a.imaginary, b.real) };
    }
    return op == OP_MUL && a.imaginary == NULL
               ? (Halves){ real, expr_binary(module, op, a.real, b.imaginary) }
               : through_library(lowerer, op, a, b);
}

Value complex_apply(Lowerer *lowerer, CXType type, Op op, Value a, Value b)
{
    Module *module = lowerer->module;
    Halves left = halves_of(lowerer, a);
    Halves right = halves_of(lowerer, b);

    if (op == OP_EQ || op == OP_NE) {
        const Expr *zero = expr_i64(module, 0);

        return number_of(
            expr_binary(module, op == OP_EQ ? OP_AND : OP_OR,
                        expr_binary(module, op, left.real, right.real),
                        expr_binary(module, op, left.imaginary != NULL ? left.imaginary : zero,
                                    right.imaginary != NULL ? right.imaginary : zero)),
            type);
    }
    Halves result = combine(lowerer, op, left, right);

    return is_complex(type) ? complex_of(lowerer, type, result.real, result.imaginary)
                            : number_of(result.real, type);
}

Value complex_unary(Lowerer *lowerer, CXCursor expression)
{
    enum CXUnaryOperatorKind kind = cursor_unary(expression);
    Value operand = lower_expr(lowerer, cursor_last_operand(expression));

    if (kind == CXUnaryOperator_Real || kind == CXUnaryOperator_Imag) {
        return complex_part(lowerer, operand, kind == CXUnaryOperator_Imag);
    }
    Halves z = halves_of(lowerer, operand);

    return complex_of(lowerer, type_of(expression),
                      kind == CXUnaryOperator_Minus ? negated(lowerer->module, z.real) : z.real,
                      negated(lowerer->module, z.imaginary));
}
