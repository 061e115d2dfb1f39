/* Lowers calls, and the functions that they call. */
#include "translators/c/lower/library.h"
#include "translators/c/lower/lower.h"
#include "translators/clang/usage.h"
#include "translators/core/ir/effects.h"

/* Its parameters are those for the C function's, then for a struct that it returns, then for its
 * captures. */
typedef struct {
    Function *function; /* NULL while its body is being lowered */
    CXCursor definition;
    Binding *params; /* as they arrive */
    const Record *result;
    GPtrArray *captures;
} Helper;

/* A struct that holds pointers is not passed. The members that the helper names are captured. */
static bool is_descriptor(CXCursor param)
{
    return type_holds_pointers(cursor_declarator(param).element);
}

/* Returns structs that a helper is given, and adds the parameters for them. */
static View add_record_params(Frame *frame, const char *name, CXType type, GPtrArray *params)
{
    View view =
        record_view(frame, name, type,
                    (View){ .rank = 1, .depth = 1, .subscripts = { expr_i64(frame->module, 0) } });

    if (view.record != NULL) {
        record_list_arrays(view.record, params);
    }
    return view;
}

/* A pointer becomes the array from its target on, and so starts at offset 0. */
static Binding add_param(Frame *frame, CXCursor param, GPtrArray *params)
{
    Module *module = frame->module;
    g_autofree char *name = cursor_name(param);
    CXType element = cursor_declarator(param).element;

    if (element.kind == CXType_Record) {
        View view = add_record_params(frame, name, element, params);

        return (Binding){ BINDING_ARRAY, view.array, view };
    }
    Type type = lower_type(frame, param, element);
    Var *var = cursor_is_pointer(param) ? var_new_array(module, name, type, NULL)
                                        : var_new(module, name, type);

    g_ptr_array_add(params, var);
    return var->rank > 0 ? (Binding){ BINDING_ARRAY, var, view_of_array(var) }
                         : (Binding){ .var = var };
}

/* A parameter that the helper may change is copied. */
static void bind_param(Frame *frame, CXCursor param, const Binding *given)
{
    bool is_pointer = cursor_is_pointer(param);
    unsigned uses = usage_of(frame->uses, param);

    if (cursor_is_record(param)) {
        record_copy(frame, &lower_new_local(frame, param)->view, &given->view,
                    clang_getCursorType(param));
    } else if (is_pointer && uses != 0) {
        view_assign(frame, param, lower_new_local(frame, param), given->view);
    } else if (uses & USE_ADDRESSED) {
        const Expr *copy = binding_scalar(frame, lower_new_local(frame, param));

        block_assign(frame->module, frame->block, copy, expr_var(frame->module, given->var));
    } else {
        Binding *binding = module_allocate(frame->module, sizeof *binding);

        *binding = *given;
        if (is_pointer) {
            binding->view = lower_pointer_shape(frame, param);
            binding->view.array = given->var;
            binding->view.record = given->view.record;
            binding->view.base = expr_i64(frame->module, 0);
        }
        cursor_table_insert(frame->locals, param, binding);
    }
}

static void lower_helper(Frame *caller, Helper *helper)
{
    Module *module = caller->module;
    CXCursor definition = helper->definition;
    g_autofree char *name = cursor_name(definition);
    CXType result = clang_getCanonicalType(clang_getCursorResultType(definition));
    Function *function = function_new(module, FUNCTION_HELPER, name,
                                      result.kind == CXType_Void || result.kind == CXType_Record
                                          ? TYPE_VOID
                                          : lower_type(caller, definition, result));
    g_autoptr(Frame) frame =
        frame_new(caller->lowering, function, definition, cursor_last_child(definition));
    GPtrArray *params = module_list(module);
    int n_params = clang_Cursor_getNumArguments(definition);

    frame_locate(frame, definition);
    helper->params = module_allocate(module, (size_t)(n_params + 1) * sizeof(Binding));
    for (int i = 0; i < n_params; i++) {
        CXCursor param = clang_Cursor_getArgument(definition, (unsigned)i);

        if (!is_descriptor(param)) {
            helper->params[i] = add_param(frame, param, params);
            bind_param(frame, param, &helper->params[i]);
        }
    }
    if (result.kind == CXType_Record) {
        frame->result = add_record_params(frame, "result", result, params);
    }
    lower_statement(frame, frame->body);
    g_ptr_array_extend(params, function->params, NULL, NULL);
    function->params = params;
    g_ptr_array_add(module->functions, function);
    helper->function = function;
    helper->result = frame->result.record;
    helper->captures = frame->captures;
}

/* Returns NULL after a refusal. */
static const Helper *find_helper(Frame *frame, CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);
    CXCursor definition = clang_getCursorDefinition(callee);
    Helper *helper = g_hash_table_lookup(frame->lowering->helpers, &definition);
    g_autofree char *name = cursor_name(callee);

    if (callee.kind != CXCursor_FunctionDecl) {
        refuse(frame, call, "a call through a pointer is not translated");
    } else if (clang_Cursor_isNull(definition)) {
        refuse(frame, call, "it calls '%s', which is not defined here or known to the device",
               name);
    } else if (clang_Cursor_getNumArguments(call) != clang_Cursor_getNumArguments(definition)) {
        refuse(frame, call, "'%s' does not take a fixed list of arguments", name);
    } else if (helper != NULL && helper->function == NULL) {
        refuse(frame, call, "'%s' is recursive, which a device does not allow", name);
    } else if (helper == NULL) {
        helper = module_allocate(frame->module, sizeof *helper);
        helper->definition = definition;
        cursor_table_insert(frame->lowering->helpers, definition, helper);
        lower_helper(frame, helper);
    }
    return frame->lowering->refusal == NULL ? helper : NULL;
}

/* `param` is the helper's array, or one of those for its structs. */
static void pass_view(Frame *frame, CXCursor where, View view, const Binding *param,
                      GPtrArray *arguments)
{
    const Expr *offset = view_offset(frame, &view);

    if (param->view.record != NULL) {
        record_add_slices(frame, &view, param->view.record, arguments);
    } else if (view.record != NULL || view.array->type != param->var->type) {
        refuse(frame, where, "an array is passed as another type than its own");
    } else {
        g_ptr_array_add(arguments,
                        (Expr *)expr_access(frame->module, EXPR_SLICE, view.array, 1, &offset));
    }
}

static void pass_argument(Frame *frame, CXCursor argument, const Binding *param,
                          GPtrArray *arguments)
{
    if (param->kind == BINDING_ARRAY) {
        pass_view(frame, argument,
                  (cursor_is_record(argument) ? lower_record : lower_pointer)(frame, argument),
                  param, arguments);
    } else if (param->var != NULL) {
        g_ptr_array_add(arguments, (Expr *)expr_cast(frame->module, param->var->type,
                                                     lower_value(frame, argument)));
    }
}

/* Turns a path from one of the helper's parameters into one from the argument. */
static bool path_for_caller(Frame *frame, CXCursor call, const Helper *helper, const Path *inner,
                            Path *path)
{
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        CXCursor argument = cursor_strip(clang_Cursor_getArgument(call, (unsigned)i));

        if (clang_equalCursors(clang_Cursor_getArgument(helper->definition, (unsigned)i),
                               inner->variable)) {
            argument = cursor_unary(argument) == CXUnaryOperator_AddrOf ? cursor_child(argument, 0)
                                                                        : argument;
            return inner->length > 0 && path_of(argument, path) && path_extend(path, inner) &&
                   frame_captures_path(frame, path);
        }
    }
    *path = *inner;
    return true;
}

static void pass_capture(Frame *frame, CXCursor call, const Helper *helper, const Capture *capture,
                         GPtrArray *arguments)
{
    Path path;

    if (!path_for_caller(frame, call, helper, &capture->path, &path)) {
        refuse(frame, call, "what '%s' is in the function that it calls is not known",
               capture->text);
        return;
    }
    const Binding *binding = path.length > 0 ? lower_capture(frame, &path, call)
                                             : lower_variable(frame, path.variable, call);

    frame->lowering->helpers_capture = true;
    if (capture->binding.kind == BINDING_ARRAY && binding->view.array != NULL) {
        pass_view(frame, call, binding->view, &capture->binding, arguments);
    } else if (capture->binding.kind == BINDING_SCALAR) {
        g_ptr_array_add(arguments, (Expr *)binding_scalar(frame, binding));
    } else {
        refuse(frame, call, "what '%s' points to is not known", capture->text);
    }
}

/* Host code may print, or draw random numbers. All that matters is what it reads to do so. */
static const Expr *lower_harmless_call(Frame *frame, CXCursor call)
{
    Module *module = frame->module;
    Var *unknown = var_new_array(module, "unknown", TYPE_I32, expr_i64(module, 1));

    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        CXCursor argument = clang_Cursor_getArgument(call, (unsigned)i);

        if (library_takes_data(argument)) {
            refuse(frame, argument, "a pointer is passed to the library");
        } else if (!cursor_is_pointer(argument)) {
            lower_effects(frame, argument);
        }
    }
    block_declare(module, frame->block, unknown, NULL);
    return expr_element(module, unknown, expr_i64(module, 0));
}

static const Expr *lower_math(Frame *frame, CXCursor call)
{
    const Expr *x[MAX_MATH_OPERANDS] = { NULL };
    int count = call_is_constant(call) ? 0 : clang_Cursor_getNumArguments(call);

    for (int i = 0; i < MIN(count, MAX_MATH_OPERANDS); i++) {
        x[i] = lower_value(frame, clang_Cursor_getArgument(call, (unsigned)i));
    }
    const Expr *value = call_as_math(frame->module, call, x);

    if (frame->lowering->source->reads_math_errno && !frame->lowering->is_for_host &&
        value != NULL && value->kind == EXPR_OP && op_may_set_errno(value->op)) {
        refuse(frame, call, "'%s' may set errno, which this file reads", op_info(value->op)->name);
    }
    return value != NULL ? value : refuse_construct(frame, call);
}

const Expr *lower_call(Frame *frame, CXCursor call, const View *result)
{
    Module *module = frame->module;

    if (call_is_math(call)) {
        return lower_math(frame, call);
    }
    if (frame->lowering->is_for_host &&
        (library_kind(call) == LIBRARY_HARMLESS || library_kind(call) == LIBRARY_IO)) {
        return lower_harmless_call(frame, call);
    }
    const Helper *helper = find_helper(frame, call);
    GPtrArray *arguments = module_list(module);

    if (helper == NULL) {
        return NULL;
    }
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        pass_argument(frame, clang_Cursor_getArgument(call, (unsigned)i), &helper->params[i],
                      arguments);
    }
    if (helper->result != NULL && result == NULL) {
        refuse_construct(frame, call);
    } else if (helper->result != NULL) {
        record_add_slices(frame, result, helper->result, arguments);
    }
    for (guint i = 0; i < helper->captures->len; i++) {
        pass_capture(frame, call, helper, helper->captures->pdata[i], arguments);
    }
    if (frame->lowering->refusal != NULL) {
        return NULL;
    }
    frame_locate(frame, call);
    const Expr *value = expr_call(module, helper->function, arguments);

    if (value->type == TYPE_VOID) {
        block_add(module, frame->block, STMT_CALL)->value = value;
        return NULL;
    }
    return function_has_effects(helper->function) ? block_let(module, frame->block, "result", value)
                                                  : value;
}
