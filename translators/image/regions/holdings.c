/* Reads off a class which memory it frees as it dies. */
#include "translators/image/regions/holdings.h"

#include "translators/clang/ast/syntax.h"
#include "translators/image/regions/candidates.h"

/* GCC's and LLVM's libraries both keep the pointer first, and a vector's end of storage third. */
#define VECTOR_BYTES (3 * (long long)sizeof(void *))

static bool hold(GArray *holdings, const char *kind, int64_t offset)
{
    Holding holding = { kind, offset };

    g_array_append_val(holdings, holding);
    return true;
}

/* With an alignment or an `operator new` of its own, a block may not be malloc()'s. */
static bool is_plainly_allocated(const Classes *classes, CXType element)
{
    g_autoptr(GArray) members = element.kind == CXType_Record ? class_members(element) : NULL;
    bool is = !classes_may_define(classes, element, SPECIAL_DESTRUCTOR) &&
              clang_Type_getAlignOf(element) <= 2 * (long long)sizeof(void *);

    for (guint i = 0; is && members != NULL && i < members->len; i++) {
        g_autofree char *name = cursor_name(g_array_index(members, CXCursor, i));

        is = !g_str_has_prefix(name, "operator new");
    }
    return is;
}

/* The statement may be a template's, so its field is found by name. */
static bool add_freed(const Classes *classes, CXType type, CXCursor statement, int64_t offset,
                      GArray *holdings)
{
    g_autoptr(GArray) fields = class_fields(type);
    CXCursor operand = cursor_strip(cursor_last_child(statement));
    g_autofree char *name = cursor_name(operand);
    g_autofree char *callee = cursor_name(statement);
    bool is_delete = statement.kind == CXCursor_CXXDeleteExpr;

    for (guint i = 0; operand.kind == CXCursor_MemberRefExpr && i < fields->len; i++) {
        CXCursor field = g_array_index(fields, CXCursor, i);
        g_autofree char *own = cursor_name(field);
        bool is_own = clang_Cursor_isNull(cursor_child(operand, 0)) ||
                      cursor_child(operand, 0).kind == CXCursor_CXXThisExpr;

        if (is_own && g_str_equal(own, name) && type_of(field).kind == CXType_Pointer &&
            (is_delete ? is_plainly_allocated(classes, pointee_of(type_of(field)))
                       : statement.kind == CXCursor_CallExpr && g_str_equal(callee, "free"))) {
            return hold(holdings, is_delete ? "NEW" : "MALLOC",
                        offset + clang_Cursor_getOffsetOfField(field) / 8);
        }
    }
    return false;
}

static bool add_own_holdings(const Classes *classes, CXType type, int64_t offset, GArray *holdings)
{
    g_autoptr(GArray) members = class_members(type);
    bool ok = true;

    for (guint i = 0; ok && class_defines(type, SPECIAL_DESTRUCTOR) && i < members->len; i++) {
        CXCursor member = g_array_index(members, CXCursor, i);
        CXCursor body = cursor_last_child(clang_getCursorDefinition(member));
        g_autoptr(GArray) statements =
            member.kind == CXCursor_Destructor ? cursor_children(body) : NULL;

        ok = statements == NULL || body.kind == CXCursor_CompoundStmt;
        for (guint k = 0; ok && statements != NULL && k < statements->len; k++) {
            ok = add_freed(classes, type, g_array_index(statements, CXCursor, k), offset, holdings);
        }
    }
    return ok;
}

static bool add_standard_holdings(const Classes *classes, CXType type, int64_t offset,
                                  GArray *holdings)
{
    CXCursor class = clang_getTypeDeclaration(type);
    CXType element = clang_getCanonicalType(clang_Type_getTemplateArgumentAsType(type, 0));
    CXCursor policy = clang_getTypeDeclaration(clang_Type_getTemplateArgumentAsType(type, 1));

    if (is_standard(class, "vector")) {
        return clang_Type_getSizeOf(type) == VECTOR_BYTES && is_standard(policy, "allocator") &&
               !classes_may_define(classes, element, SPECIAL_DESTRUCTOR) &&
               hold(holdings, "VECTOR", offset);
    }
    return is_standard(class, "unique_ptr") && is_standard(policy, "default_delete") &&
           form_of(element) == FORM_ARRAY && is_plainly_allocated(classes, pointee_of(element)) &&
           hold(holdings, "NEW", offset);
}

static bool add_holdings(Classes *classes, CXType type, int64_t offset, GArray *holdings)
{
    if (!classes_may_define(classes, type, SPECIAL_DESTRUCTOR)) {
        return true;
    }
    if (type.kind != CXType_Record || !cursor_is_users(clang_getTypeDeclaration(type))) {
        return type.kind == CXType_Record && add_standard_holdings(classes, type, offset, holdings);
    }
    g_autoptr(GArray) bases = classes_bases(classes, type);
    g_autoptr(GArray) fields = class_fields(type);
    bool ok = bases != NULL && add_own_holdings(classes, type, offset, holdings);

    for (guint i = 0; ok && i < bases->len; i++) {
        CXType base = g_array_index(bases, CXType, i);
        int64_t at = classes_may_define(classes, base, SPECIAL_DESTRUCTOR)
                         ? classes_base_offset(classes, type, base)
                         : 0;

        ok = at >= 0 && add_holdings(classes, base, offset + at, holdings);
    }
    for (guint i = 0; ok && i < fields->len; i++) {
        CXCursor field = g_array_index(fields, CXCursor, i);

        ok = add_holdings(classes, type_of(field),
                          offset + clang_Cursor_getOffsetOfField(field) / 8, holdings);
    }
    return ok;
}

GArray *holdings_of(Classes *classes, CXType type)
{
    g_autoptr(GArray) holdings = g_array_new(FALSE, FALSE, sizeof(Holding));

    return add_holdings(classes, type, 0, holdings) ? g_steal_pointer(&holdings) : NULL;
}
