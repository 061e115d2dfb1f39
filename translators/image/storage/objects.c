/* Gives objects their storage: new for those that the code declares, and the host's for the rest.
 */
#include "translators/image/storage/memory.h"

#include "translators/clang/usage.h"

/* A table of constants that is no larger is written out, so that its numbers can be folded. */
#define MAX_TABLE_BYTES 512

const Pointer *storage_temporary(Lowerer *lowerer, const char *label, CXType type, Form form)
{
    Module *module = lowerer->module;
    Storage *storage = storage_new(
        lowerer, label, form == FORM_POINTER ? (CXType){ .kind = CXType_Invalid } : type, false);

    storage->birth = var_new(module, "birth", TYPE_BOOL);
    block_assign(module, lowerer->block, expr_var(module, storage->birth),
                 expr_integer(module, TYPE_BOOL, true));
    if (form == FORM_POINTER) {
        storage->types = 1U << TYPE_VOID;
    } else if (form == FORM_NONE || clang_Type_getSizeOf(type) <= 0) {
        unsupported_type(lowerer, type, "is not translated");
    } else if (storage->types == 0 && clang_Type_getSizeOf(type) > 1 && form == FORM_CLASS) {
        g_autoptr(GArray) leaves = classes_leaves(lowerer->source->classes, type, MAX_LEAVES);

        if (leaves == NULL &&
            !classes_may_define(lowerer->source->classes, type, SPECIAL_DESTRUCTOR)) {
            unsupported_type(lowerer, type,
                             "is too large, or has bit-fields or a union of several types");
        }
    }
    return pointer_into(lowerer, storage);
}

/* A static variable is the host's. */
Value storage_declare(Lowerer *lowerer, Activation *activation, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);
    Value object = place_of_variable(NULL, variable);

    object.is_place = clang_Cursor_hasVarDeclGlobalStorage(variable) != 1;
    if (object.is_place) {
        object.pointer =
            storage_temporary(lowerer, *name != '\0' ? name : "t", object.type, object.form);
        cursor_table_insert(activation->bindings, variable, (Pointer *)object.pointer);
    }
    return object;
}

/* A string may be passed on, but not read. */
const Pointer *storage_pointer_to(Lowerer *lowerer, CXCursor target)
{
    const GPtrArray *storages = lowered_of(lowerer)->storages;

    if (clang_Cursor_isNull(target)) {
        return pointer_into(lowerer, NULL);
    }
    for (guint i = 0; i < storages->len; i++) {
        if (clang_equalCursors(((const Storage *)storages->pdata[i])->function, target)) {
            return pointer_into(lowerer, storages->pdata[i]);
        }
    }
    Storage *storage = storage_new(lowerer, "literal", (CXType){ .kind = CXType_Invalid }, false);

    storage->is_string = target.kind == CXCursor_StringLiteral;
    storage->function = storage->is_string ? storage->function : target;
    return pointer_into(lowerer, storage);
}

static const Pointer *root_for(Lowerer *lowerer, CXCursor variable, const char *label,
                               const char *address, CXType type)
{
    Storage *storage = g_hash_table_lookup(lowered_of(lowerer)->roots, address);

    if (storage == NULL) {
        storage = storage_new(lowerer, label, type, true);
        storage->variable = variable;
        storage->address = module_printf(lowerer->module, "%s", address);
        g_hash_table_insert(lowered_of(lowerer)->roots, (char *)storage->address, storage);
    }
    return pointer_into(lowerer, storage);
}

const Pointer *storage_self(Lowerer *lowerer)
{
    return root_for(lowerer, clang_getNullCursor(), "this", "breakeven::at(*this)",
                    lowerer->activation->self_type);
}

static bool is_of_constants(CXCursor initialiser)
{
    g_autoptr(GArray) operands = cursor_operands(initialiser);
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
        return lowerer->activation->caller == NULL &&
               cursor_strip(initialiser).kind == CXCursor_LambdaExpr;
    }
    return is_constant(type) && (!has_name || clang_Type_getSizeOf(type) <= MAX_TABLE_BYTES) &&
           clang_isPODType(type) && is_of_constants(initialiser);
}

static Value lower_outer_variable(Lowerer *lowerer, CXCursor variable)
{
    g_autofree char *name = cursor_name(variable);
    CXCursor initialiser = clang_Cursor_getVarDeclInitializer(clang_getCursorDefinition(variable));
    bool is_local = clang_equalCursors(clang_getCursorSemanticParent(variable),
                                       lowerer->activation->definition) &&
                    lowerer->activation->caller == NULL;
    g_autofree char *spelled = is_local ? g_strdup(name) : variable_spelled(variable);

    if (is_local && !clang_Cursor_isNull(usage_array_aliased(variable))) {
        return lower_expr(lowerer, cursor_strip(initialiser));
    }
    if (is_made_anew(lowerer, variable, initialiser, spelled != NULL)) {
        Value copy = object_new(lowerer, name, type_of(variable));

        initialise(lowerer, copy, initialiser);
        pointer_only_aim(copy.pointer)->storage->is_frozen = true;
        return copy;
    }
    if (spelled == NULL ||
        (is_local && !scopes_can_name(lowerer->source->scopes, lowerer->activation->definition,
                                      lowerer->statement, variable))) {
        unsupported(lowerer, "the variable '%s' cannot be reached from where the loop stands",
                    name);
        return value_unknown(lowerer, type_of(variable));
    }
    g_autofree char *address =
        g_strdup_printf("breakeven::at(%s%s)", is_local ? "" : "::", spelled);
    Value place = place_of_variable(NULL, variable);

    place.pointer =
        root_for(lowerer, variable, name, address,
                 place.form == FORM_POINTER ? (CXType){ .kind = CXType_Invalid } : place.type);
    pointer_only_aim(place.pointer)->storage->is_global = !is_local;
    return place;
}

Value storage_find(Lowerer *lowerer, CXCursor reference, CXCursor variable)
{
    Value constant;

    return clang_isExpression(reference.kind) &&
                   value_of_constant(lowerer->module, reference, type_of(reference), &constant)
               ? constant
               : lower_outer_variable(lowerer, variable);
}

/* All is read before any is written, which also keeps a pixel's loads and stores together. */
void storage_copy(Lowerer *lowerer, Value to, Value from)
{
    g_autoptr(GArray) leaves = classes_leaves(lowerer->source->classes, to.type, MAX_LEAVES);
    g_autoptr(GPtrArray) read = g_ptr_array_new();
    const Aim *source = pointer_only_aim(from.pointer);

    const Aim *target = pointer_only_aim(to.pointer);

    /* A class that seems empty may have a byte from a base. */
    if (leaves == NULL || (leaves->len == 0 && (target == NULL || target->storage->is_host)) ||
        (is_closure(to.type) && leaves->len > 0 && (source == NULL || source->storage->is_host))) {
        unsupported_type(lowerer, to.type, "cannot be copied member by member");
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

void storage_clear(Lowerer *lowerer, Value object)
{
    g_autoptr(GArray) leaves = classes_leaves(lowerer->source->classes, object.type, MAX_LEAVES);

    if (leaves == NULL) {
        unsupported_type(lowerer, object.type, "is too large, or has bit-fields or a union");
    }
    for (guint i = 0; leaves != NULL && i < leaves->len; i++) {
        Leaf leaf = g_array_index(leaves, Leaf, i);
        const Pointer *at = pointer_at(lowerer, object.pointer, leaf.offset);

        if (leaf.type == TYPE_VOID) {
            store_pointer(lowerer, at, pointer_into(lowerer, NULL));
        } else {
            store_number(lowerer, at, expr_integer(lowerer->module, leaf.type, 0));
        }
    }
}
