/* Binds variables to their objects. */
#include "translators/frontend/lower/lower.h"

#include "translators/core/ir/effects.h"

Value place_of_variable(const Pointer *pointer, CXCursor variable)
{
    CXType type = type_of(variable);
    Value place = place_of(pointer, is_reference(type) ? pointee_of(type) : type);

    /* libclang shows a parameter as it is written, and so a pointer as an array or a function. */
    if (variable.kind == CXCursor_ParmDecl && !is_reference(type) &&
        (place.form == FORM_ARRAY || place.form == FORM_FUNCTION)) {
        place.form = FORM_POINTER;
    }
    return place;
}

const Pointer *pointer_held(Lowerer *lowerer, const Pointer *pointer)
{
    return lowerer->representation->hold != NULL ? lowerer->representation->hold(lowerer, pointer)
                                                 : pointer;
}

void bind_variable(Lowerer *lowerer, Activation *activation, CXCursor variable,
                   CXCursor initialiser)
{
    CXType type = type_of(variable);

    if (is_reference(type)) {
        cursor_table_insert(
            activation->bindings, variable,
            (Pointer *)pointer_held(
                lowerer, value_in_memory(lowerer, lower_expr(lowerer, initialiser)).pointer));
        return;
    }
    Value object = lowerer->representation->declare(lowerer, activation, variable);

    if (object.is_place && object.form != FORM_POINTER &&
        classes_may_define(lowerer->source->classes, type, SPECIAL_DESTRUCTOR)) {
        unsupported_type(lowerer, type, "has a destructor");
    }
    if (object.is_place && !clang_Cursor_isNull(initialiser)) {
        initialise(lowerer, object, initialiser);
    }
}

/* `auto [a, b] = ...` names the fields of a plain struct or a pair, or the elements of an array. */
static void bind_parts(Lowerer *lowerer, CXCursor declaration)
{
    const Representation *representation = lowerer->representation;
    g_autoptr(GArray) names = cursor_children(declaration);

    bind_variable(lowerer, lowerer->activation, declaration, cursor_last_operand(declaration));
    Value whole = lower_variable(lowerer, declaration, declaration);
    CXCursor class = clang_getTypeDeclaration(whole.type);
    g_autoptr(GArray) fields = class_fields(whole.type);
    bool is_array = whole.form == FORM_ARRAY || is_standard(class, "array");
    bool fits = is_array || (fields->len + 1 == names->len && clang_isPODType(whole.type)) ||
                is_standard(class, "pair");

    for (guint i = 0; fits && i + 1 < names->len; i++) {
        CXCursor name = g_array_index(names, CXCursor, i);
        CXCursor field = is_array ? name : g_array_index(fields, CXCursor, i);
        const Pointer *part =
            is_array ? representation->member(lowerer, whole.pointer, clang_getNullCursor(),
                                              i * clang_Type_getSizeOf(type_of(name)))
                     : value_field(lowerer, whole, field);

        cursor_table_insert(
            lowerer->activation->bindings, name,
            (Pointer *)(is_reference(type_of(field))
                            ? representation->load_pointer(lowerer, part, type_of(field))
                            : part));
    }
}

/* Turns `let x; set x = v` into `let x = v`, where nothing stands between them. */
static void merge_with_declaration(Block *block)
{
    const Stmt *store = block->pdata[block->len - 1];
    Stmt *declaration = block->pdata[block->len - 2];

    if (store->kind == STMT_ASSIGN && declaration->kind == STMT_DECLARE &&
        declaration->value == NULL && store->target->kind == EXPR_VAR &&
        store->target->var == declaration->var && !expr_uses(store->value, declaration->var)) {
        declaration->value = store->value;
        g_ptr_array_remove_index(block, block->len - 1);
    }
}

void lower_declaration(Lowerer *lowerer, CXCursor declaration)
{
    guint n_before = lowerer->block->len;

    if (declaration.kind == CXCursor_UnexposedDecl &&
        !clang_Cursor_isNull(cursor_last_operand(declaration))) {
        bind_parts(lowerer, declaration);
    } else if (declaration.kind == CXCursor_VarDecl && !bind_scalar_vector(lowerer, declaration) &&
               clang_Cursor_getStorageClass(declaration) != CX_SC_Extern &&
               (clang_Cursor_hasVarDeclGlobalStorage(declaration) == 0 ||
                !is_reference(type_of(declaration)))) {
        bind_variable(lowerer, lowerer->activation, declaration,
                      clang_Cursor_getVarDeclInitializer(declaration));
    }
    if (lowerer->block->len >= n_before + 2) {
        merge_with_declaration(lowerer->block);
    }
}

Value lower_this(Lowerer *lowerer)
{
    Activation *activation = lowerer->activation;

    if (activation->self == NULL && activation->caller == NULL &&
        lowerer->representation->self != NULL) {
        activation->self = lowerer->representation->self(lowerer);
    } else if (activation->self == NULL) {
        unsupported(lowerer, "'this' cannot be traced");
        return value_unknown(lowerer, activation->self_type);
    }
    return place_of(activation->self, activation->self_type);
}

Value lower_variable(Lowerer *lowerer, CXCursor reference, CXCursor variable)
{
    const Pointer *bound = g_hash_table_lookup(lowerer->activation->bindings, &variable);

    return bound != NULL ? place_of_variable(bound, variable)
                         : lowerer->representation->find(lowerer, reference, variable);
}
