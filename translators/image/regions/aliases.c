/*
 * Answers the questions of mod/ref from types. All pixels are one alias class. A pixel is a number
 * of some array's type, or an object made only of numbers, that is reached through a pointer, a
 * reference or a global name.
 */
#include "translators/image/regions/retrieval.h"

#include "translators/clang/ast/syntax.h"

#define MAX_LEAVES 64

#define PIXELS 0

static void add_types(Pixels *pixels, const Region *region)
{
    for (guint i = 0; i < region->lowered->storages->len; i++) {
        const Storage *storage = region->lowered->storages->pdata[i];

        for (guint k = 0; storage->parent != NULL && k < region->modes->len; k++) {
            const Mode *mode = region->modes->pdata[k];

            for (Type type = TYPE_BOOL; mode_has_nest(mode) && type < N_TYPES; type++) {
                pixels->types |=
                    g_ptr_array_find(mode->function->params, storage->parts[type], NULL)
                        ? 1U << type
                        : 0;
            }
        }
    }
}

static void find_types(Pixels *pixels, const Candidates *candidates)
{
    for (guint i = 0; i < candidates->routines->len; i++) {
        const GPtrArray *sites = ((const Routine *)candidates->routines->pdata[i])->sites;

        for (guint k = 0; k < sites->len; k++) {
            if (((const Site *)sites->pdata[k])->region != NULL) {
                add_types(pixels, ((const Site *)sites->pdata[k])->region);
            }
        }
    }
}

/* Bytes may be any type's, and a type's unsigned twin may be that type's. */
static bool may_be_in_array(const Pixels *pixels, Type type)
{
    unsigned bytes = 1U << TYPE_I8 | 1U << TYPE_U8;
    unsigned own = type_is_integer(type)
                       ? 1U << type_with_sign(type, true) | 1U << type_with_sign(type, false)
                       : 1U << type;

    return ((pixels->types | own) & bytes) != 0 || (pixels->types & own) != 0;
}

static bool has_pointer(const GArray *leaves)
{
    bool has = false;

    for (guint i = 0; leaves != NULL && i < leaves->len; i++) {
        has |= g_array_index(leaves, Leaf, i).type == TYPE_VOID;
    }
    return has;
}

static bool is_like_pixel(const Pixels *pixels, CXType type)
{
    g_autoptr(GArray) leaves = classes_leaves(pixels->classes, type, MAX_LEAVES);
    bool is = leaves == NULL &&
              (form_of(type) == FORM_CLASS || form_of(type) == FORM_ARRAY ||
               type.kind == CXType_Vector) &&
              !classes_may_define(pixels->classes, type, SPECIAL_DESTRUCTOR);

    for (guint i = 0; leaves != NULL && !has_pointer(leaves) && i < leaves->len; i++) {
        is |= may_be_in_array(pixels, g_array_index(leaves, Leaf, i).type);
    }
    return is;
}

static bool is_indirect(const Pixels *pixels, CXCursor function, CXCursor cursor)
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
               is_like_pixel(pixels, type_of(clang_getCursorSemanticParent(named)));
    default:
        return false;
    }
}

static int class_of_place(const void *context, CXCursor function, CXCursor place, bool is_written)
{
    CXCursor object = cursor_strip(cursor_child(place, 0));

    if (is_indirect(context, function, place) && is_like_pixel(context, type_of(place))) {
        return PIXELS;
    }
    return place.kind == CXCursor_MemberRefExpr && cursor_is_record(object)
               ? class_of_place(context, function, object, is_written)
               : NO_ALIAS_CLASS;
}

static int class_of_target(const void *context G_GNUC_UNUSED, CXCursor pointer G_GNUC_UNUSED)
{
    return PIXELS;
}

static Callee callee_of(const void *context G_GNUC_UNUSED, CXCursor call G_GNUC_UNUSED)
{
    return (Callee){ .is_followed = true };
}

ModRefAnalysis *pixels_mod_ref(const Candidates *candidates, Pixels *pixels)
{
    *pixels = (Pixels){ .classes = candidates->source->classes };
    find_types(pixels, candidates);
    return mod_ref_analysis_new(
        candidates->source,
        (Aliases){ pixels, class_of_place, class_of_target, callee_of, true, true });
}

bool may_access_pixels(ModRefAnalysis *analysis, CXCursor code)
{
    g_auto(ModRef) mod_ref = mod_ref_new();

    mod_ref_add(analysis, &mod_ref, code, false);
    return !mod_ref_are_none(&mod_ref);
}
