/* Lowers the functions that the code calls, each to a helper, and their calls. */
#include "translators/c/arrays/frame.h"
#include "translators/clang/usage.h"
#include "translators/core/ir/effects.h"
#include "translators/frontend/analysis/library.h"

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

        return binding_of_view(view);
    }
    Type type = lower_type(frame, param, element);
    Var *var = cursor_is_pointer(param) ? var_new_array(module, name, type, NULL)
                                        : var_new(module, name, type);

    g_ptr_array_add(params, var);
    return var->rank > 0 ? binding_of_view(view_of_array(var)) : (Binding){ .var = var };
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

        block_assign(frame->module, frame->lowerer->block, copy,
                     expr_var(frame->module, given->var));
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

    lowerer_locate(frame->lowerer, definition);
    helper->params = module_allocate(module, (size_t)(n_params + 1) * sizeof(Binding));
    for (int i = 0; i < n_params; i++) {
        CXCursor param = clang_Cursor_getArgument(definition, (unsigned)i);

        if (!is_descriptor(param)) {
            helper->params[i] = add_param(frame, param, params);
            bind_param(frame, param, &helper->params[i]);
        }
    }
    if (result.kind == CXType_Record) {
        View view = add_record_params(frame, "result", result, params);

        frame->lowerer->activation->result = place_of(pointer_from_view(frame, view), result);
        helper->result = view.record;
    }
    frame->lowerer->depth = caller->lowerer->depth;
    lower_statement(frame->lowerer, frame->body);
    caller->lowerer->has_given_up |= frame->lowerer->has_given_up;
    g_ptr_array_extend(params, function->params, NULL, NULL);
    function->params = params;
    g_ptr_array_add(module->functions, function);
    helper->function = function;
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
    } else if (form_of(type_of(call)) == FORM_POINTER) {
        refuse(frame, call, "a function that returns a pointer is not translated");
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
        pass_view(frame, argument, lower_view(frame, argument), param, arguments);
    } else if (param->var != NULL) {
        g_ptr_array_add(arguments, (Expr *)expr_cast(frame->module, param->var->type,
                                                     lower_number(frame->lowerer, argument)));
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
                                             : frame_binding(frame, path.variable, call);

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
static Value lower_harmless_call(Frame *frame, CXCursor call)
{
    Module *module = frame->module;
    CXType type = type_of(call);
    Var *unknown = var_new_array(module, "unknown", TYPE_I32, expr_i64(module, 1));

    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        CXCursor argument = clang_Cursor_getArgument(call, (unsigned)i);

        if (library_takes_data(argument)) {
            refuse(frame, argument, "a pointer is passed to the library");
        } else if (!cursor_is_pointer(argument)) {
            lower_effects(frame->lowerer, argument);
        }
    }
    block_declare(module, frame->lowerer->block, unknown, NULL);
    return form_of(type) == FORM_NUMBER
               ? number_of(expr_element(module, unknown, expr_i64(module, 0)), type)
           : form_of(type) == FORM_POINTER ? pointer_of(pointer_null(frame->lowerer), type)
                                           : (Value){ .type = type };
}

static Value call_helper(Frame *frame, CXCursor call, const Helper *helper, const Value *into)
{
    Module *module = frame->module;
    GPtrArray *arguments = module_list(module);
    Value result = { .type = type_of(call) };

    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        pass_argument(frame, clang_Cursor_getArgument(call, (unsigned)i), &helper->params[i],
                      arguments);
    }
    if (helper->result != NULL) {
        result = into != NULL ? *into : object_new(frame->lowerer, "made", result.type);
        View view = view_of_pointer(frame, result.pointer);

        record_add_slices(frame, &view, helper->result, arguments);
    }
    for (guint i = 0; i < helper->captures->len; i++) {
        pass_capture(frame, call, helper, helper->captures->pdata[i], arguments);
    }
    if (frame->lowering->refusal != NULL) {
        return value_unknown(frame->lowerer, result.type);
    }
    lowerer_locate(frame->lowerer, call);
    const Expr *value = expr_call(module, helper->function, arguments);

    if (value->type == TYPE_VOID) {
        block_add(module, frame->lowerer->block, STMT_CALL)->value = value;
        return result;
    }
    return number_of(function_has_effects(helper->function)
                         ? block_let(module, frame->lowerer->block, "result", value)
                         : value,
                     result.type);
}

static bool starts_threads(const Source *source, CXCursor code)
{
    g_autoptr(GPtrArray) marks = source_marks_of(source, code);
    bool does = false;

    for (guint i = 0; i < marks->len; i++) {
        const Mark *mark = marks->pdata[i];

        does |= mark->directive != NULL && mark->directive->kind == DIRECTIVE_PARALLEL_FOR &&
                mark->pragma.next != cursor_span(code).start;
    }
    return does;
}

/* Under a directive of its own, the question would be about another team. */
static bool may_ask_for_threads(const Frame *frame)
{
    bool may = (frame->lowering->flags & LOWER_THREADS) &&
               !starts_threads(frame->lowering->source, frame->body);

    for (const Activation *activation = frame->lowerer->activation; activation->caller != NULL;
         activation = activation->caller) {
        may = may && !starts_threads(frame->lowering->source, activation->definition);
    }
    return may;
}

/* Returns false if the call is to be inlined. */
static bool lower_special_call(Frame *frame, CXCursor call, Value *result)
{
    CXCursor callee = clang_getCursorReferenced(call);
    CXCursor definition = clang_getCursorDefinition(callee);
    g_autofree char *name = cursor_name(callee);
    bool is_number = g_str_equal(name, "omp_get_thread_num");

    if (callee.kind != CXCursor_FunctionDecl ||
        (!clang_Cursor_isNull(definition) &&
         clang_Cursor_getNumArguments(call) == clang_Cursor_getNumArguments(definition))) {
        if (cursor_last_child(definition).kind == CXCursor_CompoundStmt) {
            frame_check_directives(frame, definition, cursor_last_child(definition));
        }
        return false;
    }
    if ((is_number || g_str_equal(name, "omp_get_num_threads")) && may_ask_for_threads(frame)) {
        *result = number_of(
            frame_add_value(frame, &(Path){ .variable = clang_getNullCursor() },
                            g_strdup(is_number ? "be_thread_number()" : "be_count_threads()"),
                            CAPTURE_THREAD, is_number ? "thread" : "threads", TYPE_I32),
            type_of(call));
        return true;
    }
    find_helper(frame, call); /* which says why not */
    *result = value_unknown(frame->lowerer, type_of(call));
    return true;
}

bool lower_helper_call(Lowerer *lowerer, CXCursor call, const Value *into, Value *result)
{
    Frame *frame = frame_of(lowerer);

    if (frame_is_for_host(frame) &&
        (library_kind(call) == LIBRARY_HARMLESS || library_kind(call) == LIBRARY_IO)) {
        *result = lower_harmless_call(frame, call);
        return true;
    }
    if (frame->lowering->inlines) {
        return lower_special_call(frame, call, result);
    }
    const Helper *helper = find_helper(frame, call);

    *result = helper != NULL ? call_helper(frame, call, helper, into)
                             : value_unknown(lowerer, type_of(call));
    return true;
}
