/* Initialises objects: from values, from lists, and by constructors. */
#include "translators/image/lower/lower.h"

static void initialise_by_default(Lowerer *lowerer, Value object);

static void refuse(Lowerer *lowerer, CXType type, const char *how)
{
    g_autofree char *name = string_take(clang_getTypeSpelling(clang_getUnqualifiedType(type)));

    unsupported(lowerer, "it initialises a '%s' %s", name, how);
}

void object_clear(Lowerer *lowerer, Value object)
{
    g_autoptr(GArray) leaves = classes_leaves(lowerer->classes, object.type, MAX_LEAVES);

    if (leaves == NULL) {
        refuse(lowerer, object.type, "that is too large, or has bit-fields or a union");
    }
    for (guint i = 0; leaves != NULL && i < leaves->len; i++) {
        Leaf leaf = g_array_index(leaves, Leaf, i);
        const Pointer *at = pointer_at(lowerer, object.pointer, leaf.offset);

        if (leaf.type == TYPE_VOID) {
            store_pointer(lowerer, at, pointer_to(lowerer, NULL));
        } else {
            store_number(lowerer, at, expr_integer(lowerer->module, leaf.type, 0));
        }
    }
}

/* An element, a base or a field. */
typedef struct {
    Value place;
    CXCursor field; /* a null cursor for the first two */
} Part;

static void add_part(Lowerer *lowerer, GArray *parts, Value object, int64_t offset, CXType type,
                     CXCursor field)
{
    Part part = { place_of(pointer_at(lowerer, object.pointer, offset), type), field };

    g_array_append_val(parts, part);
}

static GArray *parts_of(Lowerer *lowerer, Value object)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_autoptr(GArray) bases =
        object.form == FORM_CLASS ? classes_bases(lowerer->classes, object.type) : NULL;
    g_autoptr(GArray) fields = class_fields(object.type);
    long long count = object.form == FORM_ARRAY ? clang_getArraySize(object.type) : 0;

    if (count > MAX_LEAVES || (object.form == FORM_CLASS && bases == NULL)) {
        refuse(lowerer, object.type, "that is too large, or whose bases are not known");
        return parts;
    }
    for (long long i = 0; i < count; i++) {
        add_part(lowerer, parts, object, i * clang_Type_getSizeOf(pointee_of(object.type)),
                 pointee_of(object.type), clang_getNullCursor());
    }
    for (guint i = 0; bases != NULL && i < bases->len; i++) {
        CXType base = g_array_index(bases, CXType, i);
        Part part = { value_convert(lowerer, object, base), clang_getNullCursor() };

        g_array_append_val(parts, part);
    }
    for (guint i = 0; i < fields->len; i++) {
        CXCursor field = g_array_index(fields, CXCursor, i);

        add_part(lowerer, parts, object, clang_Cursor_getOffsetOfField(field) / 8, type_of(field),
                 field);
    }
    return parts;
}

/* The extents of an array, and the arguments of a template, are expressions of its field too. */
static CXCursor initialiser_of_field(CXCursor field)
{
    CXCursor last = last_operand(field);
    Form form = form_of(type_of(field));
    unsigned name_at = 0;

    clang_getExpansionLocation(clang_getCursorLocation(field), NULL, NULL, NULL, &name_at);
    bool is_of_type =
        (form == FORM_ARRAY || form == FORM_CLASS) && form_of(type_of(last)) == FORM_NUMBER;

    return is_of_type || cursor_span(last).start < name_at ? clang_getNullCursor() : last;
}

/* A field's own initialiser sees the object as `this`. */
static void initialise_unlisted(Lowerer *lowerer, Value object, const Part *part)
{
    CXCursor initialiser = initialiser_of_field(part->field);

    if (clang_Cursor_isNull(initialiser)) {
        initialise_by_default(lowerer, part->place);
        return;
    }
    Frame frame = { .caller = lowerer->frame,
                    .definition = part->field,
                    .bindings = lowerer->frame->bindings,
                    .self = object.pointer,
                    .self_type = object.type };

    lowerer->frame = &frame;
    initialise(lowerer, part->place, initialiser);
    lowerer->frame = frame.caller;
}

static void initialise_parts(Lowerer *lowerer, Value object)
{
    g_autoptr(GArray) parts = parts_of(lowerer, object);

    for (guint i = 0; i < parts->len; i++) {
        initialise_unlisted(lowerer, object, &g_array_index(parts, Part, i));
    }
}

/* No cursor calls a member's default constructor, so a probe has to. */
static void initialise_by_default(Lowerer *lowerer, Value object)
{
    if (clang_isPODType(object.type) || (object.form != FORM_CLASS && object.form != FORM_ARRAY)) {
        return;
    }
    if (object.form == FORM_ARRAY || !class_defines(object.type, SPECIAL_CONSTRUCTOR)) {
        initialise_parts(lowerer, object);
        return;
    }
    CXCursor probe =
        classes_probe(lowerer->classes, clang_getUnqualifiedType(object.type), "Type made;");

    if (clang_Cursor_isNull(probe)) {
        refuse(lowerer, object.type, "by a constructor that cannot be found");
        return;
    }
    construct(
        lowerer, object,
        cursor_strip(last_operand(cursor_last_child(cursor_last_child(cursor_last_child(probe))))));
}

/* libclang shows a list as it is written, without conversions and with braces left out. */
static void fill(Lowerer *lowerer, Value object, const GArray *items, guint *next)
{
    g_autoptr(GArray) parts = parts_of(lowerer, object);
    bool is_union = clang_getTypeDeclaration(object.type).kind == CXCursor_UnionDecl;

    if (object.form == FORM_CLASS && class_defines(object.type, SPECIAL_CONSTRUCTOR)) {
        refuse(lowerer, object.type, "from a list within a list; name its type there");
        *next = items->len;
        return;
    }
    for (guint i = 0; i < (is_union ? MIN(parts->len, 1) : parts->len); i++) {
        const Part *part = &g_array_index(parts, Part, i);
        CXCursor item =
            *next < items->len ? g_array_index(items, CXCursor, *next) : clang_getNullCursor();
        bool is_whole = part->place.form == FORM_CLASS || part->place.form == FORM_ARRAY;

        if (clang_Cursor_isNull(item)) {
            object_clear(lowerer, part->place);
            initialise_unlisted(lowerer, object, part);
        } else if (is_whole && item.kind != CXCursor_InitListExpr &&
                   !is_same_type(type_of(item), part->place.type)) {
            fill(lowerer, part->place, items, next);
        } else {
            initialise(lowerer, part->place, item);
            ++*next;
        }
    }
}

static void initialise_from_list(Lowerer *lowerer, Value object, CXCursor list)
{
    g_autoptr(GArray) items = operands_of(list);
    bool is_whole = object.form == FORM_CLASS || object.form == FORM_ARRAY;
    guint next = 0;

    if (items->len == 1 &&
        (!is_whole || is_same_type(type_of(g_array_index(items, CXCursor, 0)), object.type))) {
        initialise(lowerer, object, g_array_index(items, CXCursor, 0));
    } else if (items->len == 0) {
        object_clear(lowerer, object);
        initialise_by_default(lowerer, object);
    } else {
        fill(lowerer, object, items, &next);
        if (next < items->len) {
            refuse(lowerer, object.type, "from a list that cannot be matched to its members");
        }
    }
}

static bool is_wrapper(CXCursor expression, CXType type)
{
    g_autoptr(GArray) operands = operands_of(expression);

    return (expression.kind == CXCursor_UnexposedExpr || expression.kind == CXCursor_ParenExpr ||
            expression.kind == CXCursor_CXXFunctionalCastExpr ||
            expression.kind == CXCursor_CXXStaticCastExpr) &&
           operands->len == 1 && is_same_type(type_of(last_operand(expression)), type);
}

static bool returns_reference(CXCursor call)
{
    return is_reference(
        clang_getCanonicalType(clang_getCursorResultType(clang_getCursorReferenced(call))));
}

void initialise(Lowerer *lowerer, Value object, CXCursor initialiser)
{
    bool is_class = object.form == FORM_CLASS;

    while ((is_class || object.form == FORM_ARRAY) && is_wrapper(initialiser, object.type)) {
        initialiser = last_operand(initialiser);
    }
    if (is_reference(object.type)) {
        store_pointer(lowerer, object.pointer,
                      value_in_memory(lowerer, lower_expr(lowerer, initialiser)).pointer);
    } else if (initialiser.kind == CXCursor_InitListExpr) {
        initialise_from_list(lowerer, object, initialiser);
    } else if (initialiser.kind == CXCursor_LambdaExpr && is_closure(object.type)) {
        lower_lambda(lowerer, object, initialiser);
    } else if (initialiser.kind == CXCursor_CallExpr && (is_class || object.form == FORM_ARRAY) &&
               !returns_reference(initialiser)) {
        lower_call(lowerer, initialiser, &object);
    } else if (initialiser.kind == CXCursor_UnexposedExpr &&
               clang_Cursor_isNull(last_operand(initialiser)) &&
               (is_class || object.form == FORM_ARRAY)) {
        object_clear(lowerer, object); /* `member()` */
    } else if (initialiser.kind != CXCursor_ConditionalOperator &&
               classes_may_define(lowerer->classes, object.type, SPECIAL_COPY)) {
        refuse(lowerer, object.type, "by a copy whose constructor cannot be found");
    } else {
        value_store(lowerer, object, lower_expr(lowerer, initialiser));
    }
}

void construct(Lowerer *lowerer, Value object, CXCursor call)
{
    CXCursor constructor = clang_getCursorReferenced(call);

    if (object.form == FORM_ARRAY) {
        g_autoptr(GArray) parts = parts_of(lowerer, object);

        for (guint i = 0; i < parts->len; i++) {
            construct(lowerer, g_array_index(parts, Part, i).place, call);
        }
    } else if (!clang_CXXMethod_isDefaulted(constructor)) {
        inline_call(lowerer, call, constructor, &object, NULL);
    } else if (clang_Cursor_getNumArguments(call) == 0) {
        object_clear(lowerer, object); /* `T x` and `T()` look alike */
        initialise_parts(lowerer, object);
    } else {
        g_autoptr(GArray) parts = parts_of(lowerer, object);

        for (guint i = 0; i < parts->len; i++) {
            if (classes_may_define(lowerer->classes, g_array_index(parts, Part, i).place.type,
                                   SPECIAL_COPY)) {
                refuse(lowerer, object.type,
                       "by a copy, and one of its members has a constructor for that");
            }
        }
        value_store(lowerer, object, lower_expr(lowerer, clang_Cursor_getArgument(call, 0)));
    }
}

/* Returns the expression that the constructor's list has for a part, or a null cursor. */
static CXCursor listed_for(const GArray *children, CXCursor field, CXType type)
{
    for (guint i = 1; i < children->len; i++) {
        CXCursor before = g_array_index(children, CXCursor, i - 1);
        CXCursor item = g_array_index(children, CXCursor, i);
        bool is_of_field = before.kind == CXCursor_MemberRef;

        if (clang_isExpression(item.kind) &&
            (clang_Cursor_isNull(field)
                 ? !is_of_field && is_same_type(type_of(item), type)
                 : is_of_field && clang_equalCursors(clang_getCursorReferenced(before), field))) {
            return item;
        }
    }
    return clang_getNullCursor();
}

static void construct_parts(Lowerer *lowerer, Value object, const GArray *children)
{
    g_autoptr(GArray) parts = parts_of(lowerer, object);

    for (guint i = 0; i < parts->len; i++) {
        const Part *part = &g_array_index(parts, Part, i);
        CXCursor listed = listed_for(children, part->field, part->place.type);

        if (!clang_Cursor_isNull(listed)) {
            initialise(lowerer, part->place, listed);
        } else if (clang_Cursor_isAnonymousRecordDecl(clang_getTypeDeclaration(part->place.type))) {
            construct_parts(lowerer, part->place, children);
        } else {
            initialise_unlisted(lowerer, object, part);
        }
    }
}

void construct_members(Lowerer *lowerer, CXCursor constructor)
{
    g_autoptr(GArray) children = cursor_children(constructor);
    Value object = lower_this(lowerer);
    CXCursor delegate = listed_for(children, clang_getNullCursor(), object.type);

    if (clang_Cursor_isNull(delegate)) {
        construct_parts(lowerer, object, children);
    } else {
        initialise(lowerer, object, delegate);
    }
}
