/* Reads one parameter of an entry from its declaration: its elements, role and extents. */
#include "signature/param.h"

#include "signature/base/error.h"

static bool fail_at(const Unit *unit, CXCursor where, GError **error, const char *format, ...)
    G_GNUC_PRINTF(4, 5);

static bool fail_at(const Unit *unit, CXCursor where, GError **error, const char *format, ...)
{
    va_list args;

    va_start(args, format);
    g_autofree char *message = g_strdup_vprintf(format, args);
    va_end(args);
    g_autofree char *text = unit_diagnostic(unit, clang_getCursorLocation(where), "error", message);
    return signature_fail(error, "%s", text);
}

static bool add_fields(Element *element, CXType type, const char *path, size_t offset_bytes,
                       bool takes_pointers);

static bool add_members(Element *element, CXType record, const char *path, size_t offset_bytes,
                        bool takes_pointers)
{
    CXCursor declaration = clang_getTypeDeclaration(record);
    g_autoptr(GArray) members = cursor_children(declaration);

    for (guint i = 0; i < members->len; i++) {
        CXCursor member = g_array_index(members, CXCursor, i);
        g_autofree char *name = cursor_name(member);
        g_autofree char *inner = g_strdup_printf("%s.%s", path, name);

        if (clang_Cursor_isAnonymousRecordDecl(member) || clang_Cursor_isBitField(member)) {
            return false;
        }
        if (member.kind == CXCursor_FieldDecl &&
            !add_fields(element, clang_getCursorType(member), inner,
                        offset_bytes + (size_t)clang_Cursor_getOffsetOfField(member) / 8,
                        takes_pointers)) {
            return false;
        }
    }
    return declaration.kind == CXCursor_StructDecl && element->n_fields > 0;
}

/* Returns false if `type` is not made of scalars alone, or of too many. */
static bool add_fields(Element *element, CXType type, const char *path, size_t offset_bytes,
                       bool takes_pointers)
{
    Field field = { .offset_bytes = offset_bytes };

    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Record) {
        return add_members(element, type, path, offset_bytes, takes_pointers);
    }
    if (type.kind == CXType_ConstantArray) {
        CXType item = clang_getArrayElementType(type);

        for (long long i = 0; i < clang_getArraySize(type); i++) {
            g_autofree char *inner = g_strdup_printf("%s[%lld]", path, i);

            if (!add_fields(element, item, inner,
                            offset_bytes + (size_t)(i * clang_Type_getSizeOf(item)),
                            takes_pointers)) {
                return false;
            }
        }
        return true;
    }
    if (type.kind == CXType_Complex) {
        CXType part = clang_getElementType(type);
        g_autofree char *real = g_strconcat(path, ".re", NULL);
        g_autofree char *imaginary = g_strconcat(path, ".im", NULL);

        element->is_complex = *path == '\0';
        return add_fields(element, part, real, offset_bytes, false) &&
               add_fields(element, part, imaginary,
                          offset_bytes + (size_t)clang_Type_getSizeOf(part), false);
    }
    field.type = type.kind == CXType_Float16 ? SCALAR_F16 : SCALAR_U64;
    if (element->n_fields == ELEMENT_MAX_FIELDS ||
        !(type.kind == CXType_Float16 || (takes_pointers && type.kind == CXType_Pointer) ||
          type_to_scalar(type, &field.type))) {
        return false;
    }
    g_strlcpy(field.path, path, sizeof field.path);
    element->fields[element->n_fields++] = field;
    return true;
}

bool element_read(Element *element, CXType type, bool takes_pointers)
{
    *element = (Element){ .size_bytes = (size_t)clang_Type_getSizeOf(type) };
    return add_fields(element, type, "", 0, takes_pointers);
}

static bool read_element(Param *param, CXType type, bool may_be_struct)
{
    return (may_be_struct || clang_getCanonicalType(type).kind != CXType_Record) &&
           element_read(&param->element, type, false);
}

Param *param_new_scalar(const char *name, Scalar type)
{
    Param param = { .name = g_strdup(name),
                    .element = { .size_bytes = scalar_size(type),
                                 .n_fields = 1,
                                 .fields = { { .type = type } } } };

    return g_memdup2(&param, sizeof param);
}

/* Spells a C expression as a formula, with macros expanded. Returns false if it cannot be one. */
static bool spell_extent(GString *out, CXCursor expression)
{
    Number value;

    expression = cursor_strip(expression);
    if (cursor_evaluate(expression, &value)) {
        g_string_append(out, number_to_text(value).text);
        return !value.is_real;
    }
    g_autoptr(GArray) operands = cursor_children(expression);
    g_autofree char *spelling =
        expression.kind == CXCursor_BinaryOperator
            ? string_take(clang_getBinaryOperatorKindSpelling(cursor_binary(expression)))
            : cursor_name(expression);
    bool is_choice = expression.kind == CXCursor_ConditionalOperator;
    switch (expression.kind) {
    case CXCursor_DeclRefExpr:
        g_string_append(out, spelling);
        return clang_getCursorReferenced(expression).kind == CXCursor_ParmDecl;
    case CXCursor_CStyleCastExpr:
        return spell_extent(out, cursor_last_child(expression));
    case CXCursor_BinaryOperator:
    case CXCursor_ConditionalOperator:
        g_string_append_c(out, '(');
        for (guint i = 0; i < operands->len; i++) {
            g_string_append(out, i == 0 ? "" : !is_choice ? spelling : i == 1 ? "?" : ":");
            if (!spell_extent(out, g_array_index(operands, CXCursor, i))) {
                return false;
            }
        }
        g_string_append_c(out, ')');
        return true;
    default:
        return false;
    }
}

static Formula *read_extent(const Dimension *dimension)
{
    g_autoptr(GString) text = g_string_new(NULL);

    if (dimension->kind == DIMENSION_CONSTANT) {
        g_string_append(text, number_to_text(number_integer(dimension->constant)).text);
    } else if (dimension->kind == DIMENSION_UNKNOWN || !spell_extent(text, dimension->expression)) {
        return NULL;
    }
    return formula_parse(text->str, NULL);
}

static bool read_extents(Param *param, const Declarator *declarator, const GPtrArray *notes)
{
    param->shape = notes_find(notes, NOTE_SHAPE, param->name, NULL);
    param->rank = param->shape != NULL ? param->shape->n_formulas : declarator->rank;
    for (int dim = 0; dim < param->rank; dim++) {
        param->extents[dim] = param->shape != NULL ? param->shape->formulas[dim]
                                                   : read_extent(&declarator->dimensions[dim]);
        if (param->extents[dim] == NULL) {
            return false;
        }
    }
    return true;
}

static bool fail_type(const Unit *unit, CXCursor declaration, const Declarator *declarator,
                      GError **error)
{
    g_autofree char *name = cursor_name(declaration);
    g_autofree char *type = string_take(clang_getTypeSpelling(clang_getCursorType(declaration)));
    const char *fix = "wrap the entry in a function that takes numbers, and arrays of numbers or "
                      "of plain structs of up to " G_STRINGIFY(ELEMENT_MAX_FIELDS) " numbers";

    if (declarator->element.kind == CXType_Pointer) {
        fix = "declare it as an array of arrays, as in 'double a[n][m]', or take it from the "
              "program's own main() with --capture";
    } else if (declarator->rank == MAX_RANK) {
        fix = "an array is limited to " G_STRINGIFY(MAX_RANK) " dimensions";
    }
    return fail_at(unit, declaration, error, "cannot make data for '%s' of type '%s': %s", name,
                   type, fix);
}

Param *param_read(const Unit *unit, CXCursor declaration, const GPtrArray *notes, GError **error)
{
    g_autoptr(Param) param = g_new0(Param, 1);
    Declarator declarator = cursor_declarator(declaration);

    param->name = cursor_name(declaration);
    if (!read_element(param, declarator.element, declarator.rank > 0)) {
        fail_type(unit, declaration, &declarator, error);
        return NULL;
    }
    if (declarator.rank == 0) {
        param->role = ROLE_SCALAR;
        return g_steal_pointer(&param);
    }
    if (!read_extents(param, &declarator, notes)) {
        fail_at(unit, declaration, error,
                "the shape of '%s' is unknown: give it with --shape '%s[n]', or with "
                "'#pragma breakeven shape %s[n]' in the file, where n is any expression of the "
                "other parameters, or 1; or take it from the program's own "
                "main() with --capture",
                param->name, param->name, param->name);
        return NULL;
    }
    if (param->shape != NULL && declarator.rank > 1 && param->rank != declarator.rank) {
        signature_fail(error, "%s: '%s' has %d dimensions, but its shape '%s' gives %d",
                       param->shape->origin, param->name, declarator.rank, param->shape->text,
                       param->rank);
        return NULL;
    }
    bool is_scratch = notes_find(notes, NOTE_SCRATCH, param->name, NULL) != NULL;
    param->role = declarator.is_const ? ROLE_INPUT : is_scratch ? ROLE_SCRATCH : ROLE_OUTPUT;
    return g_steal_pointer(&param);
}

static bool is_literal(CXCursor expression)
{
    CXCursor bare = cursor_strip(expression);

    return bare.kind == CXCursor_IntegerLiteral ||
           (bare.kind == CXCursor_UnaryOperator && is_literal(cursor_child(bare, 0))) ||
           clang_getCursorReferenced(bare).kind == CXCursor_EnumConstantDecl;
}

static enum CXChildVisitResult find_computed_return(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                                    CXClientData unused G_GNUC_UNUSED)
{
    return cursor.kind == CXCursor_ReturnStmt && !is_literal(cursor_child(cursor, 0))
               ? CXChildVisit_Break
               : CXChildVisit_Recurse;
}

Param *param_read_result(const Unit *unit, CXCursor function, GError **error)
{
    g_autoptr(Param) param = g_new0(Param, 1);
    CXType type = clang_getCursorResultType(function);

    param->name = g_strdup("return");
    param->role = ROLE_RESULT;
    param->is_status = !clang_visitChildren(function, find_computed_return, NULL);
    if (!read_element(param, type, false)) {
        g_autofree char *spelling = string_take(clang_getTypeSpelling(type));

        fail_at(unit, function, error,
                "cannot check a result of type '%s': return a number, or write to an array",
                spelling);
        return NULL;
    }
    return g_steal_pointer(&param);
}

void param_free(Param *param)
{
    if (param == NULL) {
        return;
    }
    for (int dim = 0; dim < param->rank && param->shape == NULL; dim++) {
        formula_free(param->extents[dim]);
    }
    g_free(param->name);
    g_free(param);
}
