/* Reads, converts and stores values. */
#include "translators/image/lower/lower.h"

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

Value value_unknown(Lowerer *lowerer, CXType type)
{
    return place_of(pointer_to(lowerer, NULL), type);
}

static void refuse_type(Lowerer *lowerer, CXType type, const char *flaw)
{
    g_autofree char *name = string_take(clang_getTypeSpelling(clang_getUnqualifiedType(type)));

    unsupported(lowerer, "'%s' %s", name, flaw);
}

static Storage *local_new(Lowerer *lowerer, const char *label, CXType type)
{
    Storage *storage = storage_new(lowerer, label, type, false);

    storage->birth = var_new(lowerer->module, "birth", TYPE_BOOL);
    block_assign(lowerer->module, lowerer->at->code, expr_var(lowerer->module, storage->birth),
                 expr_integer(lowerer->module, TYPE_BOOL, true));
    return storage;
}

Value pointer_object_new(Lowerer *lowerer, const char *label, CXType type)
{
    Storage *storage = local_new(lowerer, label, (CXType){ .kind = CXType_Invalid });

    storage->types = 1U << TYPE_VOID;
    return (Value){ FORM_POINTER, type, true, NULL, pointer_to(lowerer, storage) };
}

Value object_new(Lowerer *lowerer, const char *label, CXType type)
{
    Storage *storage = local_new(lowerer, label, type);

    if (form_of(type) == FORM_NONE || clang_Type_getSizeOf(type) <= 0) {
        refuse_type(lowerer, type, "is a type that is not translated");
    } else if (classes_may_define(lowerer->classes, type, SPECIAL_DESTRUCTOR)) {
        refuse_type(lowerer, type, "has a destructor");
    } else if (storage->types == 0 && clang_Type_getSizeOf(type) > 1 &&
               form_of(type) == FORM_CLASS) {
        g_autoptr(GArray) leaves = classes_leaves(lowerer->classes, type, MAX_LEAVES);

        if (leaves == NULL) {
            refuse_type(lowerer, type,
                        "is too large, or has bit-fields or a union of several types");
        }
    }
    return place_of(pointer_to(lowerer, storage), type);
}

Value value_read(Lowerer *lowerer, Value value)
{
    if (!value.is_place) {
        return value;
    }
    switch (value.form) {
    case FORM_NUMBER:
        return number_of(load_number(lowerer, value.pointer, number_type(value.type)), value.type);
    case FORM_POINTER:
        return pointer_of(load_pointer(lowerer, value.pointer), value.type);
    case FORM_ARRAY:
    case FORM_FUNCTION:
        return pointer_of(value.pointer, value.type);
    default:
        return value;
    }
}

const Pointer *pointer_to_base(Lowerer *lowerer, const Pointer *pointer, CXType from, CXType to)
{
    if (from.kind != CXType_Record || to.kind != CXType_Record || is_same_type(from, to)) {
        return pointer;
    }
    bool goes_down = clang_Type_getSizeOf(to) > clang_Type_getSizeOf(from);
    int64_t offset =
        classes_base_offset(lowerer->classes, goes_down ? to : from, goes_down ? from : to);

    if (offset < 0) {
        refuse_type(lowerer, goes_down ? to : from, "has a base whose place in it is not known");
    }
    return pointer_at(lowerer, pointer, goes_down ? -offset : offset);
}

static const Expr *as_number(Lowerer *lowerer, Value value, Type type)
{
    if (value.form == FORM_NUMBER) {
        return expr_cast(lowerer->module, type, value.number);
    }
    if (value.form == FORM_POINTER && type == TYPE_BOOL) {
        return pointer_is_set(lowerer, value.pointer);
    }
    refuse_type(lowerer, value.type, "is turned into a number");
    return expr_integer(lowerer->module, type, 0);
}

Value value_convert(Lowerer *lowerer, Value value, CXType type)
{
    Form form = form_of(type);

    if (form == FORM_CLASS && value.form == FORM_CLASS) {
        return place_of(pointer_to_base(lowerer, value.pointer, value.type, type), type);
    }
    if (type.kind == CXType_Void) {
        return (Value){ .type = type };
    }
    value = value_read(lowerer, value);
    if (form == FORM_NUMBER) {
        return number_of(as_number(lowerer, value, number_type(type)), type);
    }
    if (form != FORM_CLASS && form != FORM_NONE && value.form == FORM_POINTER) {
        return pointer_of(
            pointer_to_base(lowerer, value.pointer, pointee_of(value.type), pointee_of(type)),
            type);
    }
    if (form != FORM_POINTER || value.form != FORM_NUMBER || !expr_is_integer(value.number, 0)) {
        refuse_type(lowerer, type, "is made in a way that is not translated");
    }
    return form == FORM_POINTER ? pointer_of(pointer_to(lowerer, NULL), type)
                                : value_unknown(lowerer, type);
}

Value value_in_memory(Lowerer *lowerer, Value value)
{
    if (value.is_place) {
        return value;
    }
    Value temporary =
        (value.form == FORM_POINTER ? pointer_object_new : object_new)(lowerer, "t", value.type);
    value_store(lowerer, temporary, value);
    return temporary;
}

/* All is read before any is written, which also keeps a pixel's loads and stores together. */
static void copy_object(Lowerer *lowerer, Value to, Value from)
{
    g_autoptr(GArray) leaves = classes_leaves(lowerer->classes, to.type, MAX_LEAVES);
    g_autoptr(GPtrArray) read = g_ptr_array_new();
    const Aim *source = from.is_place ? pointer_only_aim(from.pointer) : NULL;

    if (leaves == NULL || !from.is_place || !is_same_type(to.type, from.type) ||
        (is_closure(to.type) && leaves->len > 0 && (source == NULL || source->storage->is_host))) {
        refuse_type(lowerer, to.type, "cannot be copied member by member");
        return;
    }
    for (guint i = 0; i < leaves->len; i++) {
        Leaf leaf = g_array_index(leaves, Leaf, i);
        const Pointer *at = pointer_at(lowerer, from.pointer, leaf.offset);

        g_ptr_array_add(read, leaf.type == TYPE_VOID ? (void *)load_pointer(lowerer, at)
                                                     : (void *)load_number(lowerer, at, leaf.type));
    }
    for (guint i = 0; i < leaves->len; i++) {
        Leaf leaf = g_array_index(leaves, Leaf, i);
        const Pointer *at = pointer_at(lowerer, to.pointer, leaf.offset);

        if (leaf.type == TYPE_VOID) {
            store_pointer(lowerer, at, read->pdata[i]);
        } else {
            store_number(lowerer, at, read->pdata[i]);
        }
    }
}

void value_store(Lowerer *lowerer, Value place, Value value)
{
    if (!place.is_place || place.form == FORM_NONE || place.form == FORM_FUNCTION) {
        refuse_type(lowerer, place.type, "is assigned in a way that is not translated");
    } else if (place.form == FORM_NUMBER) {
        store_number(lowerer, place.pointer, value_convert(lowerer, value, place.type).number);
    } else if (place.form == FORM_POINTER) {
        store_pointer(lowerer, place.pointer, value_convert(lowerer, value, place.type).pointer);
    } else {
        copy_object(lowerer, place, value);
    }
}
