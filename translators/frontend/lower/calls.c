/* Finds what a call calls, and inlines that. */
#include "translators/frontend/lower/lower.h"

#include "translators/core/cfg/jumps.h"

static Value refuse(Lowerer *lowerer, CXCursor call, CXCursor callee, const char *why)
{
    g_autofree char *name = cursor_name(callee);

    if (g_str_equal(name, "__assert_fail")) {
        unsupported(lowerer, "an assertion fails");
    } else {
        unsupported(lowerer, "it calls '%s', %s", name, why);
    }
    return value_unknown(lowerer, type_of(call));
}

/* An operator that is a member has its object among the arguments. */
static int count_extra_arguments(CXCursor call, CXCursor callee)
{
    return clang_Cursor_getNumArguments(call) - clang_Cursor_getNumArguments(callee);
}

CXCursor argument_for(CXCursor call, CXCursor callee, int index)
{
    CXCursor argument =
        clang_Cursor_getArgument(call, (unsigned)(count_extra_arguments(call, callee) + index));
    bool is_left_out = argument.kind == CXCursor_UnexposedExpr &&
                       cursor_span(argument).file == NULL &&
                       clang_Cursor_isNull(cursor_last_operand(argument));

    return is_left_out ? clang_Cursor_getVarDeclInitializer(
                             clang_Cursor_getArgument(callee, (unsigned)index))
                       : argument;
}

static void bind_parameters(Lowerer *lowerer, Activation *activation, CXCursor call,
                            CXCursor callee)
{
    for (int i = 0; i < clang_Cursor_getNumArguments(callee); i++) {
        bind_variable(lowerer, activation,
                      clang_Cursor_getArgument(activation->definition, (unsigned)i),
                      argument_for(call, callee, i));
    }
}

void lower_return(Lowerer *lowerer, CXCursor statement)
{
    Activation *activation = lowerer->activation;
    CXCursor operand = cursor_last_operand(statement);
    const Expr *number = NULL;

    if (activation->caller == NULL && activation->function == NULL) {
        unsupported(lowerer, "it returns from within the loop");
        return;
    }
    if (activation->selector != NULL) {
        Value value = lower_expr(lowerer, operand);

        value = activation->result.is_place ? value_in_memory(lowerer, value)
                                            : value_read(lowerer, value);
        block_assign(lowerer->module, lowerer->block,
                     expr_var(lowerer->module, activation->selector),
                     expr_integer(lowerer->module, TYPE_I32, activation->returned->len));
        g_ptr_array_add(activation->returned,
                        (Pointer *)(value.pointer != NULL ? pointer_held(lowerer, value.pointer)
                                                          : pointer_null(lowerer)));
    } else if (activation->result.is_place) {
        initialise(lowerer, activation->result, operand);
    } else if (activation->function != NULL && activation->function->result != TYPE_VOID) {
        number = expr_cast(lowerer->module, activation->function->result,
                           lower_number(lowerer, operand));
    } else if (!clang_Cursor_isNull(operand)) {
        lower_effects(lowerer, operand);
    }
    block_add(lowerer->module, lowerer->block, STMT_RETURN)->value = number;
}

/* A pointer or a reference stays a choice among what each `return` has, and so stays affine. */
static void prepare_result(Lowerer *lowerer, Activation *activation, const Value *into)
{
    CXType type = clang_getCanonicalType(clang_getCursorResultType(activation->definition));
    g_autofree char *name = cursor_name(activation->definition);

    if (form_of(type) == FORM_POINTER) {
        activation->selector = var_new(lowerer->module, "returned", TYPE_I32);
        block_declare(lowerer->module, lowerer->block, activation->selector, NULL);
        activation->result = is_reference(type) ? value_unknown(lowerer, activation->result.type)
                                                : pointer_of(pointer_null(lowerer), type);
    } else if (type.kind != CXType_Void) {
        activation->result =
            into != NULL
                ? *into
                : object_new(lowerer, g_str_has_prefix(name, "operator") ? "t" : name, type);
    }
}

static Value collect_result(Lowerer *lowerer, const Activation *activation)
{
    Module *module = lowerer->module;
    Value result = activation->result;

    for (guint i = activation->returned->len; i-- > 0;) {
        result.pointer =
            i + 1 == activation->returned->len
                ? activation->returned->pdata[i]
                : lowerer->representation->choose(
                      lowerer,
                      expr_binary(module, OP_EQ, expr_var(module, activation->selector),
                                  expr_integer(module, TYPE_I32, i)),
                      activation->returned->pdata[i], result.pointer);
    }
    return activation->selector == NULL && result.form == FORM_NUMBER ? value_read(lowerer, result)
                                                                      : result;
}

static bool is_active(const Activation *activation, CXCursor definition)
{
    return activation != NULL && (clang_equalCursors(activation->definition, definition) ||
                                  is_active(activation->caller, definition));
}

Activation activation_new(Lowerer *lowerer, CXCursor definition, GHashTable *bindings, CXType type)
{
    return (Activation){ .caller = lowerer->activation,
                         .definition = definition,
                         .bindings = bindings,
                         .self_type = type_of(clang_getCursorSemanticParent(definition)),
                         .result = { .type = type },
                         .returned = module_list(lowerer->module) };
}

Value activation_run(Lowerer *lowerer, Activation *activation, const Value *into)
{
    Block *code = module_list(lowerer->module);

    prepare_result(lowerer, activation, into);
    lowerer->activation = activation;
    if (is_closure(activation->self_type)) {
        bind_captures(lowerer, activation);
    } else if (activation->definition.kind == CXCursor_Constructor) {
        construct_members(lowerer, activation->definition);
    }
    lower_into(lowerer, code, cursor_last_child(activation->definition));
    block_remove_jumps(lowerer->module, code, STMT_RETURN);
    g_ptr_array_extend(lowerer->block, code, NULL, NULL);
    lowerer->activation = activation->caller;
    return collect_result(lowerer, activation);
}

Value inline_call(Lowerer *lowerer, CXCursor call, CXCursor callee, const Value *object,
                  const Value *into)
{
    CXCursor definition = clang_getCursorDefinition(callee);
    Value result;

    if (lowerer->source->is_cpp &&
        lower_counterpart(lowerer, call, callee, object, into, &result)) {
        return result;
    }
    if (cursor_last_child(definition).kind != CXCursor_CompoundStmt) {
        return refuse(lowerer, call, callee, "whose code cannot be seen");
    }
    if (is_active(lowerer->activation, definition) || clang_Cursor_isVariadic(callee)) {
        return refuse(lowerer, call, callee, "which is recursive or variadic");
    }
    g_autoptr(GHashTable) bindings = cursor_table_new(NULL);
    Activation activation = activation_new(lowerer, definition, bindings, type_of(call));

    activation.self = object != NULL ? pointer_held(lowerer, object->pointer) : NULL;
    bind_parameters(lowerer, &activation, call, callee);
    return activation_run(lowerer, &activation, into);
}

static bool overrides(CXCursor method, CXCursor other)
{
    CXCursor *overridden = NULL;
    unsigned count = 0;
    bool does =
        clang_equalCursors(clang_getCanonicalCursor(method), clang_getCanonicalCursor(other));

    clang_getOverriddenCursors(method, &overridden, &count);
    for (unsigned i = 0; !does && i < count; i++) {
        does = overrides(overridden[i], other);
    }
    clang_disposeOverriddenCursors(overridden);
    return does;
}

/* Returns a null cursor if there is no telling, as in a class that a template made. */
static CXCursor find_overrider(const Lowerer *lowerer, CXType type, CXCursor method)
{
    g_autoptr(GArray) members = cursor_children(clang_getTypeDeclaration(type));
    g_autoptr(GArray) bases = classes_bases(lowerer->source->classes, type);

    if (is_same_type(type, type_of(clang_getCursorSemanticParent(method)))) {
        return method;
    }
    for (guint i = 0; i < members->len; i++) {
        CXCursor member = g_array_index(members, CXCursor, i);

        if (member.kind == CXCursor_CXXMethod && overrides(member, method)) {
            return member;
        }
    }
    return members->len > 0 && bases != NULL && bases->len == 1
               ? find_overrider(lowerer, g_array_index(bases, CXType, 0), method)
               : clang_getNullCursor();
}

static bool is_final(CXCursor declaration)
{
    g_autoptr(GArray) children = cursor_children(declaration);
    bool is = false;

    for (guint i = 0; i < children->len; i++) {
        is |= g_array_index(children, CXCursor, i).kind == CXCursor_CXXFinalAttr;
    }
    return is;
}

/* The class of an object is known if it is a variable, and not what one refers to. */
static CXCursor resolve_virtual(Lowerer *lowerer, CXCursor method, Value *object)
{
    Referent referent;

    if (is_final(method) || is_final(clang_getCursorSemanticParent(method))) {
        return method;
    }
    if (!pointer_referent(lowerer, object->pointer, &referent) ||
        referent.type.kind != CXType_Record) {
        return clang_getNullCursor();
    }
    CXCursor overrider = find_overrider(lowerer, referent.type, method);

    if (!clang_Cursor_isNull(overrider)) {
        *object = value_convert(lowerer, place_of(object->pointer, referent.type),
                                type_of(clang_getCursorSemanticParent(overrider)));
    }
    return overrider;
}

/* Boost turns one empty class into another through a static pointer. */
static bool converts_tag(const Lowerer *lowerer, CXCursor method, CXType from, CXType to)
{
    return method.kind == CXCursor_ConversionFunction && to.kind == CXType_Record &&
           clang_Location_isInSystemHeader(clang_getCursorLocation(method)) &&
           classes_is_empty(lowerer->source->classes, from) &&
           classes_is_empty(lowerer->source->classes, to);
}

static Value lower_method_call(Lowerer *lowerer, CXCursor call, CXCursor method, const Value *into)
{
    CXType owner = type_of(clang_getCursorSemanticParent(method));
    bool is_operator = count_extra_arguments(call, method) == 1;
    Value object =
        is_operator
            ? value_convert(lowerer, lower_expr(lowerer, clang_Cursor_getArgument(call, 0)), owner)
            : lower_object_of(lowerer, cursor_strip(cursor_child(call, 0)), owner);
    CXCursor callee =
        clang_CXXMethod_isVirtual(method) && (is_operator || clang_Cursor_isDynamicCall(call))
            ? resolve_virtual(lowerer, method, &object)
            : method;

    if (clang_Cursor_isNull(callee)) {
        g_autofree char *name = cursor_name(method);

        lowerer->representation->refuse(
            lowerer,
            module_printf(lowerer->module,
                          "it calls '%s', which is virtual, on an object whose class is not known",
                          name),
            true);
        return value_unknown(lowerer, type_of(call));
    }
    if (converts_tag(lowerer, method, owner, type_of(call))) {
        return into != NULL ? *into : object_new(lowerer, "t", type_of(call));
    }
    if (is_atomic_load(method)) {
        return value_read(lowerer, place_of(object.pointer, type_of(call)));
    }
    if (clang_CXXMethod_isDefaulted(callee) &&
        !classes_may_define(lowerer->source->classes, owner, SPECIAL_COPY) &&
        (clang_CXXMethod_isCopyAssignmentOperator(callee) ||
         clang_CXXMethod_isMoveAssignmentOperator(callee))) {
        value_store(lowerer, object,
                    lower_expr(lowerer, clang_Cursor_getArgument(call, is_operator)));
        return object;
    }
    return inline_call(lowerer, call, callee, &object, into);
}

/* Returns the one function that a call through a pointer may reach, or a null cursor. */
static CXCursor resolve_pointer(Lowerer *lowerer, CXCursor call)
{
    Value pointer = lower_read(lowerer, cursor_child(call, 0));
    Referent referent;

    return pointer.form == FORM_POINTER && pointer_referent(lowerer, pointer.pointer, &referent)
               ? referent.function
               : clang_getNullCursor();
}

Value lower_call(Lowerer *lowerer, CXCursor call, const Value *into)
{
    CXCursor callee = clang_getCursorReferenced(call);
    const Representation *representation = lowerer->representation;
    Value result;

    if ((callee.kind == CXCursor_FunctionDecl && lower_builtin(lowerer, call, into, &result)) ||
        (representation->call != NULL && representation->call(lowerer, call, into, &result))) {
        return result;
    }
    if (callee.kind == CXCursor_Constructor) {
        result = into != NULL ? *into : object_new(lowerer, "t", type_of(call));
        construct(lowerer, result, call);
        return result;
    }
    if ((callee.kind == CXCursor_CXXMethod && !clang_CXXMethod_isStatic(callee)) ||
        callee.kind == CXCursor_ConversionFunction) {
        return lower_method_call(lowerer, call, callee, into);
    }
    if (callee.kind != CXCursor_FunctionDecl && callee.kind != CXCursor_CXXMethod) {
        CXCursor function = resolve_pointer(lowerer, call);

        if (clang_Cursor_isNull(function)) {
            representation->refuse(lowerer, "it calls a function through a pointer", true);
            return value_unknown(lowerer, type_of(call));
        }
        callee = function;
    }
    return inline_call(lowerer, call,
                       lowerer->source->is_cpp ||
                               clang_Cursor_isNull(clang_getCursorDefinition(callee))
                           ? callee
                           : clang_getCursorDefinition(callee),
                       NULL, into);
}
