/* Finds the bases, the layout and the special members of classes. */
#include "translators/clang/ast/classes.h"

#include <string.h>

/* Each costs a parse of the whole file. */
#define MAX_PROBES 24

#define MAX_BASES 4 /* one above the other, without fields */

struct Classes {
    const Unit *unit;
    GHashTable *bases;  /* by spelling: the CXTypes that the program converts it to */
    GHashTable *probes; /* by text: a Unit, or NULL */
};

Classes *classes_new(const Unit *unit)
{
    Classes *classes = g_new(Classes, 1);

    *classes = (Classes){
        unit, g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)unit_free)
    };
    return classes;
}

void classes_free(Classes *classes)
{
    g_hash_table_unref(classes->bases);
    g_hash_table_unref(classes->probes);
    g_free(classes);
}

CXCursor classes_probe_file(Classes *classes, const char *lines)
{
    if (!g_hash_table_contains(classes->probes, lines) &&
        g_hash_table_size(classes->probes) < MAX_PROBES) {
        g_autofree char *text = g_strconcat(classes->unit->text, lines, NULL);
        g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

        g_strv_builder_addv(builder, (const char **)classes->unit->flags);
        g_strv_builder_add(builder, "-fno-access-control");
        g_auto(GStrv) flags = g_strv_builder_end(builder);

        g_hash_table_insert(
            classes->probes, g_strdup(lines),
            unit_parse(classes->unit->path, text, (const char *const *)flags, NULL));
    }
    const Unit *probe = g_hash_table_lookup(classes->probes, lines);

    return probe != NULL ? clang_getTranslationUnitCursor(probe->clang) : clang_getNullCursor();
}

CXCursor classes_probe(Classes *classes, CXType type, const char *body)
{
    g_autofree char *name = type_spelled(type, false);
    g_autofree char *lines = g_strdup_printf(
        "\nusing breakeven_type = %s;\nvoid breakeven_probe(breakeven_type &object) "
        "{ typedef breakeven_type Type; %s }\n",
        name != NULL ? name : "", body);

    return name != NULL ? cursor_last_child(classes_probe_file(classes, lines))
                        : clang_getNullCursor();
}

GArray *class_members(CXType type)
{
    CXCursor declaration = clang_getTypeDeclaration(type);
    CXCursor pattern = clang_getSpecializedCursorTemplate(declaration);
    g_autoptr(GArray) own = cursor_children(declaration);
    bool has_own = clang_Cursor_isNull(pattern);

    for (guint i = 0; i < own->len; i++) {
        CXCursor child = g_array_index(own, CXCursor, i);

        has_own |= clang_isDeclaration(child.kind) || child.kind == CXCursor_CXXBaseSpecifier;
    }
    /* A member template's instance comes from a template that is itself only declared. */
    while (!has_own && clang_Cursor_isNull(clang_getCursorDefinition(pattern)) &&
           !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(pattern))) {
        pattern = clang_getSpecializedCursorTemplate(pattern);
    }
    return has_own ? g_steal_pointer(&own) : cursor_children(clang_getCursorDefinition(pattern));
}

static char *key_of(CXType type)
{
    return string_take(clang_getTypeSpelling(clang_getUnqualifiedType(type)));
}

void classes_note_base(Classes *classes, CXType derived, CXType base)
{
    g_autofree char *key = key_of(derived);
    GArray *known = g_hash_table_lookup(classes->bases, key);

    if (known == NULL) {
        known = g_array_new(FALSE, FALSE, sizeof(CXType));
        g_hash_table_insert(classes->bases, g_steal_pointer(&key), known);
    }
    for (guint i = 0; i < known->len; i++) {
        if (is_same_type(g_array_index(known, CXType, i), base)) {
            return;
        }
    }
    g_array_append_val(known, base);
}

static bool is_special(CXCursor member, Special special)
{
    CXCursor body = cursor_last_child(clang_getCursorDefinition(member));

    if (clang_CXXMethod_isDefaulted(member) || clang_CXXMethod_isDeleted(member)) {
        return false;
    }
    switch (special) {
    case SPECIAL_DESTRUCTOR:
        return member.kind == CXCursor_Destructor &&
               (body.kind != CXCursor_CompoundStmt || !clang_Cursor_isNull(cursor_child(body, 0)));
    case SPECIAL_COPY:
        return clang_CXXConstructor_isCopyConstructor(member) ||
               clang_CXXConstructor_isMoveConstructor(member) ||
               clang_CXXMethod_isCopyAssignmentOperator(member) ||
               clang_CXXMethod_isMoveAssignmentOperator(member);
    default:
        return member.kind == CXCursor_Constructor || member.kind == CXCursor_UsingDeclaration ||
               (member.kind == CXCursor_FunctionTemplate &&
                clang_getTemplateCursorKind(member) == CXCursor_Constructor);
    }
}

/* A class of one byte may be empty, or have that byte from a base. */
static bool has_base_with_data(const Classes *classes, CXType type, int depth)
{
    g_autofree char *key = key_of(type);
    const GArray *known = depth < MAX_BASES ? g_hash_table_lookup(classes->bases, key) : NULL;
    bool has = false;

    for (guint i = 0; !has && known != NULL && i < known->len; i++) {
        g_autoptr(GArray) fields = class_fields(g_array_index(known, CXType, i));

        has = clang_Type_getSizeOf(g_array_index(known, CXType, i)) == 1 &&
              (fields->len > 0 ||
               has_base_with_data(classes, g_array_index(known, CXType, i), depth + 1));
    }
    return has;
}

static enum CXChildVisitResult find_template(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                             CXClientData found)
{
    *(CXCursor *)found = cursor.kind == CXCursor_TemplateRef ? clang_getCursorReferenced(cursor)
                                                             : clang_getNullCursor();
    return cursor.kind == CXCursor_TemplateRef ? CXChildVisit_Break : CXChildVisit_Continue;
}

static bool has_special_members(CXCursor pattern)
{
    g_autoptr(GArray) members = cursor_children(clang_getCursorDefinition(pattern));
    bool has = false;

    for (guint i = 0; i < members->len; i++) {
        for (Special special = SPECIAL_DESTRUCTOR; special <= SPECIAL_CONSTRUCTOR; special++) {
            has |= is_special(g_array_index(members, CXCursor, i), special);
        }
    }
    return has;
}

/*
 * Returns the base that has all `size` inherited bytes, or an invalid type. One further up will do
 * for the direct base, unless that may have constructors or a destructor, which would be skipped.
 */
static CXType find_base(const Classes *classes, CXType type, const GArray *members, long long size)
{
    g_autofree char *key = key_of(type);
    const GArray *known = g_hash_table_lookup(classes->bases, key);
    CXType found = { .kind = CXType_Invalid };
    bool may_skip = true;

    for (guint i = 0; known != NULL && i < known->len; i++) {
        CXType base = g_array_index(known, CXType, i);
        g_autofree char *name = cursor_name(clang_getTypeDeclaration(base));
        g_autoptr(GArray) fields = class_fields(base);

        bool fits = clang_Type_getSizeOf(base) == size &&
                    (size > 1 || fields->len > 0 || has_base_with_data(classes, base, 0));

        for (guint k = 0; fits && k < members->len; k++) {
            CXCursor pattern = clang_getNullCursor();

            if (g_array_index(members, CXCursor, k).kind != CXCursor_CXXBaseSpecifier) {
                continue;
            }
            clang_visitChildren(g_array_index(members, CXCursor, k), find_template, &pattern);
            g_autofree char *named = cursor_name(pattern);

            if (g_str_equal(name, named)) {
                for (guint other = 0; fields->len == 0 && other < known->len; other++) {
                    if (other != i) {
                        classes_note_base((Classes *)classes, base,
                                          g_array_index(known, CXType, other));
                    }
                }
                return base;
            }
            may_skip &= pattern.kind != CXCursor_ClassTemplate || !has_special_members(pattern);
            found = found.kind == CXType_Invalid || fields->len > 0 ? base : found;
        }
    }
    return may_skip ? found : (CXType){ .kind = CXType_Invalid };
}

/* Returns how many bytes come before the class's own fields. */
static long long inherited_bytes(const Classes *classes, CXType type)
{
    g_autoptr(GArray) fields = class_fields(type);
    long long size = clang_Type_getSizeOf(type);

    return fields->len > 0 ? clang_Cursor_getOffsetOfField(g_array_index(fields, CXCursor, 0)) / 8
           : size > 1      ? size
                           : has_base_with_data(classes, type, 0);
}

GArray *classes_bases(const Classes *classes, CXType type)
{
    g_autoptr(GArray) members = class_members(type);
    g_autoptr(GArray) bases = g_array_new(FALSE, FALSE, sizeof(CXType));
    guint n_unknown = 0;

    for (guint i = 0; i < members->len; i++) {
        CXCursor member = g_array_index(members, CXCursor, i);
        CXType base = type_of(member);

        if (member.kind == CXCursor_CXXBaseSpecifier && base.kind == CXType_Record) {
            g_array_append_val(bases, base);
        }
        n_unknown += member.kind == CXCursor_CXXBaseSpecifier && base.kind != CXType_Record;
    }
    long long inherited = inherited_bytes(classes, type);

    if (n_unknown == 0 || inherited == 0) {
        return g_steal_pointer(&bases);
    }
    CXType base = find_base(classes, type, members, inherited);

    if (base.kind == CXType_Invalid) {
        return NULL;
    }
    g_array_set_size(bases, 0);
    return g_array_append_vals(g_steal_pointer(&bases), &base, 1);
}

/* A class without virtual functions of its own begins with its only base. */
static bool begins_with(CXType derived, CXType base)
{
    g_autoptr(GArray) members = class_members(derived);
    CXType only = { .kind = CXType_Invalid };

    for (guint i = 0; i < members->len; i++) {
        CXCursor member = g_array_index(members, CXCursor, i);
        CXCursor *overridden = NULL;
        unsigned n_overridden = 0;

        clang_getOverriddenCursors(member, &overridden, &n_overridden);
        clang_disposeOverriddenCursors(overridden);
        if ((clang_CXXMethod_isVirtual(member) && n_overridden == 0) ||
            (member.kind == CXCursor_CXXBaseSpecifier &&
             (only.kind != CXType_Invalid || clang_isVirtualBase(member)))) {
            return false;
        }
        only = member.kind == CXCursor_CXXBaseSpecifier ? type_of(member) : only;
    }
    return only.kind == CXType_Record && (is_same_type(only, base) || begins_with(only, base));
}

int64_t classes_base_offset(Classes *classes, CXType derived, CXType base)
{
    g_autoptr(GArray) fields = class_fields(base);
    long long size = clang_Type_getSizeOf(base);

    if (size == clang_Type_getSizeOf(derived) || (size == 1 && fields->len == 0) ||
        begins_with(derived, base)) {
        return 0;
    }
    g_autofree char *name = type_spelled(clang_getUnqualifiedType(base), false);
    g_autofree char *body = g_strdup_printf(
        "long offset = (const char *)static_cast<const %s *>((Type *)4096) - (const char *)4096;",
        name != NULL ? name : "");
    CXCursor probe = name != NULL ? classes_probe(classes, derived, body) : clang_getNullCursor();
    Number offset;

    return !clang_Cursor_isNull(probe) &&
                   cursor_evaluate(cursor_last_child(cursor_last_child(cursor_last_child(probe))),
                                   &offset)
               ? offset.integer
               : -1;
}

static bool add_leaf(GArray *leaves, Leaf leaf, guint limit)
{
    int64_t end =
        leaf.offset + (int64_t)(leaf.type == TYPE_VOID ? sizeof(void *) : type_size(leaf.type));

    for (guint i = leaves->len; i-- > 0;) {
        Leaf other = g_array_index(leaves, Leaf, i);

        if (other.offset >= leaf.offset && other.offset < end) { /* in a union */
            return other.offset == leaf.offset && other.type == leaf.type;
        }
    }
    g_array_append_val(leaves, leaf);
    return leaves->len <= limit;
}

static bool add_leaves(Classes *classes, CXType type, int64_t offset, guint limit, GArray *leaves)
{
    Form form = form_of(type);
    bool ok = true;

    if (is_half(type) || type.kind == CXType_Complex) {
        return false;
    }
    if (form == FORM_NUMBER || form == FORM_POINTER) {
        return add_leaf(leaves, (Leaf){ offset, number_type(type) }, limit);
    }
    if (type.kind == CXType_ConstantArray) {
        for (long long i = 0; ok && i < clang_getArraySize(type); i++) {
            ok = i <= limit &&
                 add_leaves(classes, pointee_of(type),
                            offset + i * clang_Type_getSizeOf(pointee_of(type)), limit, leaves);
        }
        return ok;
    }
    g_autoptr(GArray) bases = form == FORM_CLASS ? classes_bases(classes, type) : NULL;
    g_autoptr(GArray) fields = class_fields(type);

    for (guint i = 0; bases != NULL && ok && i < bases->len; i++) {
        CXType base = g_array_index(bases, CXType, i);
        int64_t at = classes_base_offset(classes, type, base);

        ok = at >= 0 && add_leaves(classes, base, offset + at, limit, leaves);
    }
    for (guint i = 0; ok && i < fields->len; i++) {
        CXCursor field = g_array_index(fields, CXCursor, i);

        ok = !clang_Cursor_isBitField(field) &&
             add_leaves(classes, type_of(field), offset + clang_Cursor_getOffsetOfField(field) / 8,
                        limit, leaves);
    }
    return ok && bases != NULL;
}

GArray *classes_leaves(Classes *classes, CXType type, guint limit)
{
    g_autoptr(GArray) leaves = g_array_new(FALSE, FALSE, sizeof(Leaf));

    return add_leaves(classes, type, 0, limit, leaves) ? g_steal_pointer(&leaves) : NULL;
}

bool classes_is_empty(Classes *classes, CXType type)
{
    g_autoptr(GArray) leaves = classes_leaves(classes, type, 1);

    return leaves != NULL && leaves->len == 0;
}

bool class_defines(CXType type, Special special)
{
    g_autoptr(GArray) members = class_members(type);
    bool defines = false;

    for (guint i = 0; !defines && i < members->len; i++) {
        defines = is_special(g_array_index(members, CXCursor, i), special);
    }
    return defines;
}

bool classes_may_define(const Classes *classes, CXType type, Special special)
{
    if (form_of(type) != FORM_CLASS || (special != SPECIAL_CONSTRUCTOR && clang_isPODType(type))) {
        return form_of(type) == FORM_ARRAY &&
               classes_may_define(classes, pointee_of(type), special);
    }
    g_autoptr(GArray) bases = classes_bases(classes, type);
    g_autoptr(GArray) fields = class_fields(type);
    bool may = bases == NULL || class_defines(type, special);

    for (guint i = 0; !may && i < bases->len; i++) {
        may = classes_may_define(classes, g_array_index(bases, CXType, i), special);
    }
    for (guint i = 0; !may && i < fields->len; i++) {
        may = classes_may_define(classes, type_of(g_array_index(fields, CXCursor, i)), special);
    }
    return may;
}
