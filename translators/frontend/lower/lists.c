/*
 * Initialises objects from lists in braces, and clears what those leave out. libclang shows a list
 * as it is written: without conversions, and with braces left out.
 */
#include "translators/frontend/lower/lower.h"

/* Any more bytes of an array are cleared by a loop. */
#define MAX_UNROLLED_BYTES 32

#define ITEM(items, index) g_array_index(items, CXCursor, index)

static bool is_aggregate(Value object)
{
    return object.form == FORM_CLASS || object.form == FORM_ARRAY;
}

static Value element_at(Lowerer *lowerer, Value array, int64_t index)
{
    return value_element(lowerer, value_read(lowerer, array), expr_i64(lowerer->module, index));
}

void store_each(Lowerer *lowerer, Value to, const Value *from, const Expr *count)
{
    Module *module = lowerer->module;
    const Stmt *loop = block_count(module, lowerer->block, "e", expr_i64(module, 0), count);
    const Expr *index = expr_var(module, loop->var);
    Block *outer = lowerer_enter(lowerer, loop->body);
    Value element = value_element(lowerer, to, index);

    if (from == NULL) {
        object_clear(lowerer, element);
    } else {
        value_store(lowerer, element,
                    from->form == FORM_POINTER ? value_element(lowerer, *from, index) : *from);
    }
    lowerer_enter(lowerer, outer);
}

/* Clears the elements from `first` on. */
static void clear_elements(Lowerer *lowerer, Value array, int64_t first)
{
    int64_t count = clang_getArraySize(array.type);
    int64_t size_bytes = (count - first) * clang_Type_getSizeOf(pointee_of(array.type));

    if (count < 0) {
        unsupported_type(lowerer, array.type, "is cleared, though its size is not fixed");
    } else if (size_bytes > MAX_UNROLLED_BYTES) {
        Value rest = value_flattened(
            lowerer, pointer_of(element_at(lowerer, array, first).pointer, array.type));

        store_each(
            lowerer, rest, NULL,
            expr_i64(lowerer->module, size_bytes / clang_Type_getSizeOf(pointee_of(rest.type))));
    }
    for (int64_t i = first; size_bytes <= MAX_UNROLLED_BYTES && i < count; i++) {
        object_clear(lowerer, element_at(lowerer, array, i));
    }
}

void object_clear(Lowerer *lowerer, Value object)
{
    if (object.form == FORM_ARRAY) {
        clear_elements(lowerer, object, 0);
    } else if (object.form == FORM_CLASS) {
        lowerer->representation->clear(lowerer, object);
    } else if (object.form == FORM_POINTER) {
        lowerer->representation->store_pointer(lowerer, object.pointer, pointer_null(lowerer));
    } else {
        value_store(lowerer, object,
                    number_of(expr_integer(lowerer->module, TYPE_I32, 0), object.type));
    }
}

static bool has_designator(CXCursor item)
{
    return item.kind == CXCursor_UnexposedExpr && !clang_Cursor_isNull(cursor_child(item, 1)) &&
           (type_of(item).kind == CXType_Void || cursor_child(item, 0).kind == CXCursor_MemberRef);
}

/* Returns the index of the one member or element that it names, or -1. */
static int64_t designated_index(CXCursor item, const GArray *parts)
{
    CXCursor designator = cursor_child(item, 0);
    Number index;

    if (!clang_Cursor_isNull(cursor_child(item, 2))) {
        return -1;
    }
    for (guint i = 0; parts != NULL && i < parts->len; i++) {
        if (clang_equalCursors(clang_getCursorReferenced(designator),
                               g_array_index(parts, Part, i).field)) {
            return i;
        }
    }
    return parts == NULL && cursor_evaluate(designator, &index) ? index.integer : -1;
}

static bool lacks_braces(CXCursor item, Value place)
{
    return is_aggregate(place) && !is_complex(place.type) && item.kind != CXCursor_InitListExpr &&
           item.kind != CXCursor_StringLiteral && !is_same_type(type_of(item), place.type);
}

/* Returns how many of its `parts`, or of an array's elements, a list may have items for. */
static int64_t count_listed(Value object, const GArray *parts)
{
    return parts == NULL ? clang_getArraySize(object.type)
           : clang_getTypeDeclaration(object.type).kind == CXCursor_UnionDecl ? MIN(parts->len, 1)
                                                                              : parts->len;
}

static Value part_at(Lowerer *lowerer, Value object, const GArray *parts, int64_t index)
{
    return parts != NULL ? g_array_index(parts, Part, index).place
                         : element_at(lowerer, object, index);
}

static void fill_rest(Lowerer *lowerer, Value object, const GArray *parts, int64_t first)
{
    if (parts == NULL) {
        clear_elements(lowerer, object, first);
    }
    for (int64_t i = first;
         (parts != NULL || !clang_isPODType(object.type)) && i < count_listed(object, parts); i++) {
        if (parts != NULL) {
            object_clear(lowerer, part_at(lowerer, object, parts, i));
            initialise_unlisted(lowerer, object, &g_array_index(parts, Part, i));
        } else {
            initialise_by_default(lowerer, element_at(lowerer, object, i));
        }
    }
}

/* Takes as many items from `*next` on as the object has room for. */
static void fill(Lowerer *lowerer, Value object, const GArray *items, guint *next)
{
    g_autoptr(GArray) parts = object.form == FORM_CLASS ? object_parts(lowerer, object) : NULL;
    int64_t at = 0;

    if (object.form == FORM_CLASS && class_defines(object.type, SPECIAL_CONSTRUCTOR)) {
        unsupported_type(lowerer, object.type,
                         "is made from a list within a list; name its type there");
        *next = items->len;
        return;
    }
    for (; *next < items->len && at < count_listed(object, parts); at++) {
        Value place = part_at(lowerer, object, parts, at);

        if (lacks_braces(ITEM(items, *next), place)) {
            fill(lowerer, place, items, next);
        } else {
            initialise(lowerer, place, ITEM(items, (*next)++));
        }
    }
    fill_rest(lowerer, object, parts, at);
}

/* Returns false unless each item is for one whole member or element. */
static bool fill_by_designators(Lowerer *lowerer, Value object, const GArray *items)
{
    g_autoptr(GArray) parts = object.form == FORM_CLASS ? object_parts(lowerer, object) : NULL;
    int64_t at = 0;

    object_clear(lowerer, object);
    initialise_by_default(lowerer, object);
    for (guint i = 0; i < items->len; i++, at++) {
        CXCursor item = ITEM(items, i);

        if (has_designator(item)) {
            at = designated_index(item, parts);
            item = cursor_last_child(item);
        }
        if (at < 0 || at >= count_listed(object, parts)) {
            return false;
        }
        Value place = part_at(lowerer, object, parts, at);

        if (lacks_braces(item, place)) {
            return false;
        }
        initialise(lowerer, place, item);
    }
    return true;
}

static bool is_zero(CXCursor item)
{
    Number number;

    return (item.kind == CXCursor_IntegerLiteral || item.kind == CXCursor_FloatingLiteral) &&
           cursor_evaluate(item, &number) &&
           (number.is_real ? number.real == 0 : number.integer == 0);
}

void initialise_from_list(Lowerer *lowerer, Value object, CXCursor list)
{
    g_autoptr(GArray) items = cursor_operands(list);
    bool is_designated = false;
    guint next = 0;

    for (guint i = 0; i < items->len; i++) {
        is_designated |= has_designator(ITEM(items, i));
    }
    if (items->len == 1 && !is_designated &&
        (!is_aggregate(object) || is_same_type(type_of(ITEM(items, 0)), object.type))) {
        initialise(lowerer, object, ITEM(items, 0));
        return;
    }
    if (items->len == 0 ||
        (items->len == 1 && is_zero(ITEM(items, 0)) && clang_isPODType(object.type))) {
        object_clear(lowerer, object);
        initialise_by_default(lowerer, object);
        return;
    }
    if (is_aggregate(object) && !is_designated) {
        fill(lowerer, object, items, &next);
    }
    if (is_designated ? !fill_by_designators(lowerer, object, items) : next < items->len) {
        unsupported(lowerer, "this form of initialiser is not translated");
    }
}
