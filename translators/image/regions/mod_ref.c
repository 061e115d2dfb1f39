/*
 * Tells code that cannot touch a pixel from code that may. A pixel is a number of some array's
 * type, or an object made only of numbers, that is reached through a pointer, a reference or a
 * global name.
 */
#include "translators/image/regions/retrieval.h"

#include "translators/clang/syntax.h"

#define MAX_LEAVES 64

struct Touches {
    Classes *classes;
    unsigned types;       /* a bit for each Type that some region has an array of */
    GHashTable *verdicts; /* by definition: whether it may */
};

static bool may_touch(Touches *touches, CXCursor function, CXCursor parent, CXCursor cursor);

static void add_types(Touches *touches, const Region *region)
{
    for (guint i = 0; i < region->lowered->storages->len; i++) {
        const Storage *storage = region->lowered->storages->pdata[i];

        for (guint k = 0; storage->parent != NULL && k < region->modes->len; k++) {
            const Mode *mode = region->modes->pdata[k];

            for (Type type = TYPE_BOOL; mode_has_nest(mode) && type < N_TYPES; type++) {
                touches->types |=
                    g_ptr_array_find(mode->function->params, storage->parts[type], NULL)
                        ? 1U << type
                        : 0;
            }
        }
    }
}

Touches *touches_new(const Candidates *candidates)
{
    Touches *touches = g_new(Touches, 1);

    *touches = (Touches){ candidates->classes, 0, cursor_table_new(NULL) };
    for (guint i = 0; i < candidates->routines->len; i++) {
        const GPtrArray *sites = ((const Routine *)candidates->routines->pdata[i])->sites;

        for (guint k = 0; k < sites->len; k++) {
            if (((const Site *)sites->pdata[k])->region != NULL) {
                add_types(touches, ((const Site *)sites->pdata[k])->region);
            }
        }
    }
    return touches;
}

void touches_free(Touches *touches)
{
    g_hash_table_unref(touches->verdicts);
    g_free(touches);
}

/* Bytes may be any type's, and a type's unsigned twin may be that type's. */
static bool may_be_in_array(const Touches *touches, Type type)
{
    unsigned bytes = 1U << TYPE_I8 | 1U << TYPE_U8;
    unsigned own = type_is_integer(type)
                       ? 1U << type_with_sign(type, true) | 1U << type_with_sign(type, false)
                       : 1U << type;

    return ((touches->types | own) & bytes) != 0 || (touches->types & own) != 0;
}

static bool has_pointer(const GArray *leaves)
{
    bool has = false;

    for (guint i = 0; leaves != NULL && i < leaves->len; i++) {
        has |= g_array_index(leaves, Leaf, i).type == TYPE_VOID;
    }
    return has;
}

static bool is_like_pixel(const Touches *touches, CXType type)
{
    g_autoptr(GArray) leaves = classes_leaves(touches->classes, type, MAX_LEAVES);
    bool is = leaves == NULL &&
              (form_of(type) == FORM_CLASS || form_of(type) == FORM_ARRAY ||
               type.kind == CXType_Vector) &&
              !classes_may_define(touches->classes, type, SPECIAL_DESTRUCTOR);

    for (guint i = 0; leaves != NULL && !has_pointer(leaves) && i < leaves->len; i++) {
        is |= may_be_in_array(touches, g_array_index(leaves, Leaf, i).type);
    }
    return is;
}

static bool is_indirect(const Touches *touches, CXCursor function, CXCursor cursor)
{
    CXCursor named = clang_getCursorReferenced(cursor);
    CXCursor object = cursor_child(cursor, 0);
    Number unused;

    switch (cursor.kind) {
    case CXCursor_ArraySubscriptExpr:
        return true;
    case CXCursor_UnaryOperator:
        return cursor_unary(cursor) == CXUnaryOperator_Deref;
    case CXCursor_DeclRefExpr:
        return (is_reference(type_of(named)) || named.kind == CXCursor_UnexposedDecl ||
                clang_Cursor_hasVarDeclGlobalStorage(named) == 1) &&
               !cursor_evaluate(cursor, &unused);
    case CXCursor_MemberRefExpr:
        if (named.kind != CXCursor_FieldDecl || is_reference(type_of(named))) {
            return named.kind == CXCursor_FieldDecl || named.kind == CXCursor_VarDecl;
        }
        return (clang_Cursor_isNull(object) ? function.kind != CXCursor_Constructor
                                            : type_of(object).kind != CXType_Record) &&
               is_like_pixel(touches, type_of(clang_getCursorSemanticParent(named)));
    default:
        return false;
    }
}

static bool has_destructor(const Touches *touches, CXType type)
{
    return classes_may_define(touches->classes, type, SPECIAL_DESTRUCTOR);
}

/* Fresh memory is not on the device, since whatever had it before was seen to be freed. */
static bool only_allocates(CXCursor call, CXCursor callee)
{
    CXCursor owner = clang_getCursorSemanticParent(callee);
    CXType first = type_of(clang_Cursor_getArgument(call, 0));
    g_autofree char *name = cursor_name(callee);

    if (callee.kind == CXCursor_Constructor) {
        return (is_standard(owner, "vector") &&
                (first.kind == CXType_Invalid || form_of(first) == FORM_NUMBER)) ||
               (is_standard(owner, "unique_ptr") && form_of(first) != FORM_CLASS) ||
               is_standard(owner, "allocator");
    }
    return !cursor_is_users(callee) &&
           (g_strv_contains(
                (const char *[]){ "malloc", "calloc", "aligned_alloc", "__assert_fail", NULL },
                name) ||
            (is_standard(callee, "make_unique") && form_of(first) == FORM_NUMBER) ||
            call_is_math(call));
}

static bool callee_may_touch(Touches *touches, CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);
    CXCursor definition = clang_getCursorDefinition(callee);
    void *verdict = NULL;

    if (only_allocates(call, callee) || is_standard(callee, "move") ||
        is_standard(callee, "forward")) {
        return false;
    }
    if (clang_CXXMethod_isDefaulted(callee) && callee.kind == CXCursor_Constructor) {
        return clang_Cursor_getNumArguments(call) > 0 &&
               classes_may_define(touches->classes, type_of(call), SPECIAL_COPY);
    }
    if (clang_CXXMethod_isVirtual(callee) ||
        cursor_last_child(definition).kind != CXCursor_CompoundStmt) {
        return true;
    }
    if (!g_hash_table_lookup_extended(touches->verdicts, &definition, NULL, &verdict)) {
        cursor_table_insert(touches->verdicts, definition,
                            GINT_TO_POINTER(true)); /* while it may recur */
        verdict =
            GINT_TO_POINTER(may_touch(touches, definition, clang_getNullCursor(), definition));
        cursor_table_insert(touches->verdicts, definition, verdict);
    }
    return verdict != NULL;
}

/* An object that a call makes lives on only if it initialises something that does. */
static bool dies_soon(const Touches *touches, CXCursor parent, CXCursor call)
{
    return parent.kind != CXCursor_VarDecl && parent.kind != CXCursor_Constructor &&
           has_destructor(touches, type_of(call)) &&
           !is_reference(
               clang_getCanonicalType(clang_getCursorResultType(clang_getCursorReferenced(call))));
}

/* `function` is a null cursor in the code that was asked about. `parent` looks through conversions.
 */
static bool may_touch(Touches *touches, CXCursor function, CXCursor parent, CXCursor cursor)
{
    g_autoptr(GArray) children = cursor_children(cursor);
    bool is_wrapper = cursor.kind == CXCursor_UnexposedExpr || cursor.kind == CXCursor_ParenExpr ||
                      cursor.kind == CXCursor_CXXFunctionalCastExpr;
    bool may = cursor.kind == CXCursor_CXXDeleteExpr || cursor.kind == CXCursor_GCCAsmStmt ||
               (cursor.kind == CXCursor_VarDecl && !clang_Cursor_isNull(function) &&
                has_destructor(touches, type_of(cursor))) ||
               (cursor.kind == CXCursor_LambdaExpr && has_destructor(touches, type_of(cursor))) ||
               (cursor.kind == CXCursor_CXXForRangeStmt) ||
               (cursor.kind == CXCursor_CallExpr &&
                (dies_soon(touches, parent, cursor) || callee_may_touch(touches, cursor))) ||
               (cursor_unary(parent) != CXUnaryOperator_AddrOf &&
                is_indirect(touches, function, cursor) && is_like_pixel(touches, type_of(cursor)));

    for (guint i = 0; !may && i < children->len; i++) {
        may = may_touch(touches, function, is_wrapper ? parent : cursor,
                        g_array_index(children, CXCursor, i));
    }
    return may;
}

bool may_access_pixels(Touches *touches, CXCursor code)
{
    return may_touch(touches, clang_getNullCursor(), clang_getNullCursor(), code);
}
