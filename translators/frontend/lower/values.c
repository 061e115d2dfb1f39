/* Reads, converts and stores values. */
#include "translators/frontend/lower/lower.h"

Value place_of(const Pointer *pointer, CXType type)
{
    return (Value){ form_of(type), type, true, NULL, pointer };
}

Value number_of(const Expr *number, CXType type)
{
    return (Value){ FORM_NUMBER, type, false, number, NULL };
}

Value pointer_of(const Pointer *pointer, CXType type)
{
    return (Value){ FORM_POINTER, type, false, NULL, pointer };
}

const Pointer *pointer_null(Lowerer *lowerer)
{
    return lowerer->representation->pointer_to(lowerer, clang_getNullCursor());
}

Value value_unknown(Lowerer *lowerer, CXType type)
{
    return place_of(pointer_null(lowerer), type);
}

bool value_of_constant(Module *module, CXCursor cursor, CXType type, Value *value)
{
    Number constant;

    if (form_of(type) != FORM_NUMBER || !cursor_evaluate(cursor, &constant)) {
        return false;
    }
    *value = number_of(constant.is_real ? expr_real(module, number_type(type), constant.real)
                                        : expr_integer(module, number_type(type), constant.integer),
                       type);
    return true;
}

Value object_new(Lowerer *lowerer, const char *label, CXType type)
{
    if (classes_may_define(lowerer->source->classes, type, SPECIAL_DESTRUCTOR)) {
        unsupported_type(lowerer, type, "has a destructor");
    }
    return place_of(lowerer->representation->temporary(lowerer, label, type, form_of(type)), type);
}

Value value_read(Lowerer *lowerer, Value value)
{
    const Representation *representation = lowerer->representation;

    switch (value.is_place ? value.form : FORM_NONE) {
    case FORM_NUMBER:
        return number_of(value.number != NULL ? value.number
                                              : representation->load_number(lowerer, value),
                         value.type);
    case FORM_POINTER:
        return pointer_of(representation->load_pointer(lowerer, value.pointer, value.type),
                          value.type);
    case FORM_ARRAY:
        return pointer_of(representation->decay(lowerer, value), value.type);
    case FORM_FUNCTION:
        return pointer_of(value.pointer, value.type);
    default:
        return value;
    }
}

Value value_hold(Lowerer *lowerer, const char *label, Value value)
{
    if (value.form == FORM_NUMBER) {
        value.number = block_let(lowerer->module, lowerer->block, label, value.number);
    } else if (value.form == FORM_POINTER && lowerer->representation->hold != NULL) {
        value.pointer = lowerer->representation->hold(lowerer, value.pointer);
    }
    return value;
}

const Pointer *pointer_to_base(Lowerer *lowerer, const Pointer *pointer, CXType from, CXType to)
{
    if (!lowerer->source->is_cpp || from.kind != CXType_Record || to.kind != CXType_Record ||
        is_same_type(from, to)) {
        return pointer;
    }
    bool goes_down = clang_Type_getSizeOf(to) > clang_Type_getSizeOf(from);
    int64_t offset =
        classes_base_offset(lowerer->source->classes, goes_down ? to : from, goes_down ? from : to);

    if (offset < 0) {
        unsupported_type(lowerer, goes_down ? to : from,
                         "has a base whose place in it is not known");
    }
    return lowerer->representation->member(lowerer, pointer, clang_getNullCursor(),
                                           goes_down ? -offset : offset);
}

bool pointer_referent(const Lowerer *lowerer, const Pointer *pointer, Referent *referent)
{
    return pointer != NULL && lowerer->representation->referent != NULL &&
           lowerer->representation->referent(pointer, referent);
}

const Expr *half_bits(Lowerer *lowerer, const Expr *number)
{
    return library_apply(lowerer, "to_half", number->type == TYPE_F32 ? TYPE_F32 : TYPE_F64,
                         &number);
}

const Expr *half_value(Lowerer *lowerer, const Expr *bits)
{
    return library_apply(lowerer, "from_half", TYPE_F32, &bits);
}

Value value_rounded_to_half(Lowerer *lowerer, Value value)
{
    return number_of(lowerer->takes_all_types
                         ? half_value(lowerer, half_bits(lowerer, value.number))
                         : value.number,
                     value.type);
}

Value value_convert(Lowerer *lowerer, Value value, CXType type)
{
    Form form = form_of(type);

    if (type.kind != CXType_Void && (is_complex(type) || is_complex(value.type))) {
        return complex_convert(lowerer, value, type);
    }
    if (form == FORM_CLASS && value.form == FORM_CLASS) {
        return place_of(pointer_to_base(lowerer, value.pointer, value.type, type), type);
    }
    if (type.kind == CXType_Void) {
        return (Value){ .type = type };
    }
    value = value_read(lowerer, value);
    if (is_half(type) && value.form == FORM_NUMBER &&
        (!is_half(value.type) || value.number->type != TYPE_F32)) {
        return value_rounded_to_half(lowerer, number_of(value.number, type));
    }
    if (form == FORM_NUMBER) {
        return number_of(value_as_number(lowerer, value, number_type(type)), type);
    }
    if (form != FORM_CLASS && form != FORM_NONE && value.form == FORM_POINTER) {
        return pointer_of(
            pointer_to_base(lowerer, value.pointer, pointee_of(value.type), pointee_of(type)),
            type);
    }
    if (form != FORM_POINTER) {
        unsupported_type(lowerer, type, "is not translated");
        return value_unknown(lowerer, type);
    }
    if (value.form != FORM_NUMBER || !expr_is_integer(value.number, 0)) {
        unsupported(lowerer, "a number is used as a pointer");
    }
    return pointer_of(pointer_null(lowerer), type);
}

const Expr *value_as_number(Lowerer *lowerer, Value value, Type type)
{
    if (value.form == FORM_NUMBER) {
        return expr_cast(lowerer->module, type, value.number);
    }
    if (is_complex(value.type) && type == TYPE_BOOL) {
        return complex_apply(
                   lowerer, value.type, OP_NE, value,
                   number_of(expr_i64(lowerer->module, 0), clang_getElementType(value.type)))
            .number;
    }
    if (value.form == FORM_POINTER && type == TYPE_BOOL) {
        return lowerer->representation->is_set(lowerer, value.pointer);
    }
    unsupported_type(lowerer, value.type,
                     value.form == FORM_POINTER ? "is used as a number" : "is not translated");
    return expr_integer(lowerer->module, type, 0);
}

Value value_in_memory(Lowerer *lowerer, Value value)
{
    if (value.is_place) {
        return value;
    }
    Value temporary = { value.form, value.type, true, NULL,
                        lowerer->representation->temporary(lowerer, "t", value.type, value.form) };

    value_store(lowerer, temporary, value);
    return temporary;
}

Value value_element(Lowerer *lowerer, Value pointer, const Expr *index)
{
    return place_of(lowerer->representation->advance(lowerer, pointer, OP_ADD, index),
                    pointee_of(pointer.type));
}

Value value_flattened(Lowerer *lowerer, Value pointer)
{
    while (form_of(pointee_of(pointer.type)) == FORM_ARRAY) {
        pointer = value_read(lowerer, place_of(pointer.pointer, pointee_of(pointer.type)));
    }
    if (lowerer->representation->cast != NULL) {
        pointer.pointer = lowerer->representation->cast(lowerer, pointer, pointee_of(pointer.type));
    }
    return pointer;
}

const Pointer *value_field(Lowerer *lowerer, Value object, CXCursor field)
{
    return lowerer->representation->member(lowerer, object.pointer, field,
                                           clang_Cursor_getOffsetOfField(field) / 8);
}

void value_store(Lowerer *lowerer, Value place, Value value)
{
    const Representation *representation = lowerer->representation;

    if (!place.is_place || place.form == FORM_NONE || place.form == FORM_FUNCTION) {
        unsupported_type(lowerer, place.type, "is not translated");
    } else if (place.form == FORM_NUMBER) {
        representation->store_number(lowerer, place,
                                     value_convert(lowerer, value, place.type).number);
    } else if (place.form == FORM_POINTER) {
        representation->store_pointer(lowerer, place.pointer,
                                      value_convert(lowerer, value, place.type).pointer);
    } else if (is_complex(place.type)) {
        representation->copy(lowerer, place, value_convert(lowerer, value, place.type));
    } else if (value.is_place && is_same_type(place.type, value.type)) {
        representation->copy(lowerer, place, value);
    } else {
        unsupported_type(lowerer, place.type, "cannot be copied member by member");
    }
}
