/* Lowers calls, and the functions that they call. */
#include "translators/core/effects.h"
#include "translators/omp/lower.h"
#include "translators/omp/usage.h"

/* Its parameters are those of the C function, then one for each global that it uses. */
typedef struct {
    Function *function; /* NULL while its body is being lowered */
    CXCursor *globals;
} Helper;

/* A pointer becomes the array from its target on, and so starts at offset 0. */
static Var *lower_param(Frame *frame, CXCursor param)
{
    Module *module = frame->module;
    g_autofree char *name = cursor_name(param);
    Type type = lower_type(frame, param, cursor_declarator(param).element);
    bool is_pointer = cursor_is_pointer(param);
    unsigned uses = usage_of(frame->uses, param);
    Var *var = is_pointer ? var_new_array(module, name, type, NULL) : var_new(module, name, type);
    Binding *binding = NULL;

    if (is_pointer ? uses != 0 : uses & USE_ADDRESSED) {
        binding = lower_new_local(frame, param);
        if (is_pointer) {
            view_assign(frame, param, binding, view_of_array(var));
        } else {
            block_assign(module, frame->block, binding_scalar(frame, binding),
                         expr_var(module, var));
        }
        return var;
    }
    binding = module_allocate(module, sizeof *binding);
    binding->var = var;
    if (is_pointer) {
        binding->kind = BINDING_ARRAY;
        binding->view = lower_pointer_shape(frame, param);
        binding->view.array = var;
        binding->view.base = expr_integer(module, TYPE_I64, 0);
    }
    cursor_table_insert(frame->locals, param, binding);
    return var;
}

static void lower_helper(Frame *caller, Helper *helper, CXCursor definition)
{
    Module *module = caller->module;
    g_autofree char *name = cursor_name(definition);
    CXType result = clang_getCanonicalType(clang_getCursorResultType(definition));
    Function *function = function_new(
        module, FUNCTION_HELPER, name,
        result.kind == CXType_Void ? TYPE_VOID : lower_type(caller, definition, result));
    g_autoptr(Frame) frame =
        frame_new(caller->lowering, function, definition, cursor_last_child(definition));
    GPtrArray *params = module_list(module);

    frame_locate(frame, definition);
    for (int i = 0; i < clang_Cursor_getNumArguments(definition); i++) {
        g_ptr_array_add(params,
                        lower_param(frame, clang_Cursor_getArgument(definition, (unsigned)i)));
    }
    lower_statement(frame, frame->body);
    g_ptr_array_extend(params, function->params, NULL, NULL);
    function->params = params;
    g_ptr_array_add(module->functions, function);
    helper->function = function;
    helper->globals = module_allocate(module, (frame->captured->len + 1) * sizeof(CXCursor));
    for (guint i = 0; i < frame->captured->len; i++) {
        helper->globals[i] = g_array_index(frame->captured, CXCursor, i);
    }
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
        cursor_table_insert(frame->lowering->helpers, definition, helper);
        lower_helper(frame, helper, definition);
    }
    return frame->lowering->refusal == NULL ? helper : NULL;
}

static const Expr *slice_of(Frame *frame, CXCursor where, View view, const Var *param)
{
    const Expr *offset = view_offset(frame, &view);

    if (view.array->type != param->type) {
        return refuse(frame, where, "an array is passed as another type than its own");
    }
    return expr_access(frame->module, EXPR_SLICE, view.array, 1, &offset);
}

static const Expr *lower_argument(Frame *frame, CXCursor argument, const Var *param)
{
    if (param->rank > 0) {
        return slice_of(frame, argument, lower_pointer(frame, argument), param);
    }
    return expr_cast(frame->module, param->type, lower_value(frame, argument));
}

static const Expr *pass_global(Frame *frame, CXCursor call, CXCursor global, const Var *param)
{
    const Binding *binding = lower_variable(frame, global, call);

    return param->rank > 0 ? slice_of(frame, call, view_of_array(binding->var), param)
                           : binding_scalar(frame, binding);
}

const Expr *lower_call(Frame *frame, CXCursor call)
{
    Module *module = frame->module;

    if (call_is_math(call)) {
        return lower_math(frame, call);
    }
    const Helper *helper = find_helper(frame, call);
    if (helper == NULL) {
        return NULL;
    }
    GPtrArray *arguments = module_list(module);
    guint n_own = (guint)clang_Cursor_getNumArguments(call);
    for (guint i = 0; i < helper->function->params->len; i++) {
        const Var *param = helper->function->params->pdata[i];

        g_ptr_array_add(
            arguments,
            (Expr *)(i < n_own ? lower_argument(frame, clang_Cursor_getArgument(call, i), param)
                               : pass_global(frame, call, helper->globals[i - n_own], param)));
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
