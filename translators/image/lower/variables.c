/* Gives variables their objects: new ones for those declared inside, and the host's for the rest.
 */
#include "translators/image/cpp/usage.h"
#include "translators/image/lower/lower.h"

/* A table of constants that is no larger is written out, so that its numbers can be folded. */
#define MAX_TABLE_BYTES 512

CXType parameter_type(CXCursor variable, Form *form)
{
    CXType type = type_of(variable);

    /* libclang shows a parameter as it is written, and so a pointer as an array or a function. */
    *form = variable.kind == CXCursor_ParmDecl && form_of(type) != FORM_CLASS &&
                    form_of(type) > FORM_POINTER
                ? FORM_POINTER
                : form_of(type);
    return type;
}

static Value place_for(const Pointer *pointer, CXCursor variable)
{
    Value place = place_of(pointer, pointee_of(type_of(variable)));

    if (!is_reference(type_of(variable))) {
        place.type = parameter_type(variable, &place.form);
    }
    return place;
}

void bind_variable(Lowerer *lowerer, Frame *frame, CXCursor variable, CXCursor initialiser)
{
    g_autofree char *name = cursor_name(variable);
    Form form = FORM_NONE;
    CXType type = parameter_type(variable, &form);

    if (is_reference(type)) {
        cursor_table_insert(
            frame->bindings, variable,
            (Pointer *)value_in_memory(lowerer, lower_expr(lowerer, initialiser)).pointer);
        return;
    }
    const char *label = *name != '\0' ? name : "t";
    Value object = form == FORM_POINTER ? pointer_object_new(lowerer, label, type)
                                        : object_new(lowerer, label, type);
    cursor_table_insert(frame->bindings, variable, (Pointer *)object.pointer);
    if (!clang_Cursor_isNull(initialiser)) {
        initialise(lowerer, object, initialiser);
    }
}

/* `auto [a, b] = ...` names the fields of a plain struct or a pair, or the elements of an array. */
static void bind_parts(Lowerer *lowerer, CXCursor declaration)
{
    g_autoptr(GArray) names = cursor_children(declaration);

    bind_variable(lowerer, lowerer->frame, declaration, last_operand(declaration));
    Value whole =
        place_for(g_hash_table_lookup(lowerer->frame->bindings, &declaration), declaration);
    CXCursor class = clang_getTypeDeclaration(whole.type);
    g_autoptr(GArray) fields = class_fields(whole.type);
    bool is_array = whole.form == FORM_ARRAY || is_standard(class, "array");
    bool fits = is_array || (fields->len + 1 == names->len && clang_isPODType(whole.type)) ||
                is_standard(class, "pair");

    for (guint i = 0; fits && i + 1 < names->len; i++) {
        CXCursor name = g_array_index(names, CXCursor, i);
        CXCursor field = is_array ? name : g_array_index(fields, CXCursor, i);
        const Pointer *part = pointer_at(lowerer, whole.pointer,
                                         is_array ? i * clang_Type_getSizeOf(type_of(name))
                                                  : clang_Cursor_getOffsetOfField(field) / 8);

        cursor_table_insert(
            lowerer->frame->bindings, name,
            (Pointer *)(is_reference(type_of(field)) ? load_pointer(lowerer, part) : part));
    }
}

void lower_declaration(Lowerer *lowerer, CXCursor declaration)
{
    if (declaration.kind == CXCursor_UnexposedDecl &&
        !clang_Cursor_isNull(last_operand(declaration))) {
        bind_parts(lowerer, declaration);
    } else if (declaration.kind == CXCursor_VarDecl &&
               clang_Cursor_hasVarDeclGlobalStorage(declaration) == 0) {
        bind_variable(lowerer, lowerer->frame, declaration,
                      clang_Cursor_getVarDeclInitializer(declaration));
    }
}

static const Pointer *root_for(Lowerer *lowerer, CXCursor variable, const char *label,
                               const char *address, CXType type)
{
    Storage *storage = g_hash_table_lookup(lowerer->roots, address);

    if (storage == NULL) {
        storage = storage_new(lowerer, label, type, true);
        storage->variable = variable;
        storage->address = module_printf(lowerer->module, "%s", address);
        g_hash_table_insert(lowerer->roots, (char *)storage->address, storage);
    }
    return pointer_to(lowerer, storage);
}

Value lower_this(Lowerer *lowerer)
{
    Frame *frame = lowerer->frame;

    if (frame->self == NULL && frame->caller == NULL) {
        frame->self = root_for(lowerer, clang_getNullCursor(), "this", "breakeven::at(*this)",
                               frame->self_type);
    } else if (frame->self == NULL) {
        unsupported(lowerer, "'this' cannot be traced");
        return value_unknown(lowerer, frame->self_type);
    }
    return place_of(frame->self, frame->self_type);
}

static bool is_of_constants(CXCursor initialiser)
{
    g_autoptr(GArray) operands = operands_of(initialiser);
    bool is = initialiser.kind == CXCursor_InitListExpr;
    Number unused;

    for (guint i = 0; is && i < operands->len; i++) {
        is = is_of_constants(g_array_index(operands, CXCursor, i));
    }
    return is || cursor_evaluate(initialiser, &unused);
}

static bool is_constant(CXType type)
{
    return !clang_isVolatileQualifiedType(type) &&
           (clang_isConstQualifiedType(type) ||
            (form_of(type) == FORM_ARRAY && is_constant(pointee_of(type))));
}

/* Another compiler lays a closure out in its own way, so one of the host's is made anew. */
static bool is_made_anew(const Lowerer *lowerer, CXCursor variable, CXCursor initialiser,
                         bool has_name)
{
    CXType type = type_of(variable);

    if (variable.kind != CXCursor_VarDecl || clang_Cursor_isNull(initialiser)) {
        return false;
    }
    if (is_closure(type)) {
        return lowerer->frame->caller == NULL &&
               cursor_strip(initialiser).kind == CXCursor_LambdaExpr;
    }
    return is_constant(type) && (!has_name || clang_Type_getSizeOf(type) <= MAX_TABLE_BYTES) &&
           clang_isPODType(type) && is_of_constants(initialiser);
}

static Value lower_outer_variable(Lowerer *lowerer, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);
    CXCursor initialiser = clang_Cursor_getVarDeclInitializer(clang_getCursorDefinition(variable));
    bool is_local =
        clang_equalCursors(clang_getCursorSemanticParent(variable), lowerer->frame->definition) &&
        lowerer->frame->caller == NULL;
    g_autofree char *spelled = is_local ? g_strdup(name) : variable_spelled(variable);

    if (is_made_anew(lowerer, variable, initialiser, spelled != NULL)) {
        Value copy = object_new(lowerer, name, type_of(variable));
        CXCursor place = lowerer->place;

        initialise(lowerer, copy, initialiser);
        lowerer->place = place;
        pointer_only_aim(copy.pointer)->storage->is_frozen = true;
        return copy;
    }
    if (spelled == NULL ||
        (is_local && usage_is_hidden(lowerer->frame->definition, variable, lowerer->statement))) {
        unsupported(lowerer, "the variable '%s' cannot be reached from where the loop stands",
                    name);
        return value_unknown(lowerer, type_of(variable));
    }
    g_autofree char *address =
        g_strdup_printf("breakeven::at(%s%s)", is_local ? "" : "::", spelled);
    Value place = place_for(NULL, variable);

    place.pointer =
        root_for(lowerer, variable, name, address,
                 place.form == FORM_POINTER ? (CXType){ .kind = CXType_Invalid } : place.type);
    pointer_only_aim(place.pointer)->storage->is_global = !is_local;
    return place;
}

Value lower_variable(Lowerer *lowerer, CXCursor reference, CXCursor variable)
{
    const Pointer *bound = g_hash_table_lookup(lowerer->frame->bindings, &variable);
    CXType type = type_of(reference);
    Number constant;

    if (bound != NULL) {
        return place_for(bound, variable);
    }
    if (form_of(type) == FORM_NUMBER && clang_isExpression(reference.kind) &&
        cursor_evaluate(reference, &constant)) {
        return number_of(constant.is_real
                             ? expr_real(lowerer->module, number_type(type), constant.real)
                             : expr_integer(lowerer->module, number_type(type), constant.integer),
                         type);
    }
    return lower_outer_variable(lowerer, variable);
}
