/* Lowers calls of the functions that compilers know without seeing their code. */
#include "translators/image/lower/lower.h"

#include <string.h>

bool is_atomic_load(CXCursor method)
{
    CXCursor owner = clang_getCursorSemanticParent(method);
    g_autofree char *name = cursor_name(method);

    return (is_standard(owner, "atomic") || is_standard(owner, "__atomic_base")) &&
           form_of(clang_getCanonicalType(clang_getCursorResultType(method))) == FORM_NUMBER &&
           (method.kind == CXCursor_ConversionFunction || g_str_equal(name, "load"));
}

static Value lower_mathematics(Lowerer *lowerer, CXCursor call)
{
    const Expr *operands[MAX_MATH_OPERANDS] = { NULL };
    int count = clang_Cursor_getNumArguments(call);

    for (int i = 0; i < MIN(count, MAX_MATH_OPERANDS) && !call_is_constant(call); i++) {
        operands[i] = lower_number(lowerer, clang_Cursor_getArgument(call, (unsigned)i));
    }
    const Expr *result = form_of(type_of(call)) == FORM_NUMBER
                             ? call_as_math(lowerer->module, call, operands)
                             : NULL;

    if (result == NULL) {
        unsupported(lowerer, "it calls a mathematical function that is not translated");
        return value_unknown(lowerer, type_of(call));
    }
    return number_of(hold(lowerer, expr_cast(lowerer->module, number_type(type_of(call)), result)),
                     type_of(call));
}

/* Returns the first element that an argument points to, as it was before it became a `void *`. */
static Value lower_elements(Lowerer *lowerer, CXCursor call, unsigned index)
{
    CXCursor argument = clang_Cursor_getArgument(call, index);

    while (pointee_of(type_of(argument)).kind == CXType_Void &&
           argument.kind != CXCursor_CallExpr && !clang_Cursor_isNull(last_operand(argument)) &&
           argument.kind != CXCursor_ConditionalOperator &&
           (argument.kind == CXCursor_UnexposedExpr || argument.kind == CXCursor_CStyleCastExpr ||
            argument.kind == CXCursor_CXXStaticCastExpr)) {
        argument = last_operand(argument);
    }
    Value pointer = value_read(lowerer, lower_expr(lowerer, argument));
    CXType element = pointee_of(pointer.type);

    while (form_of(element) == FORM_ARRAY) {
        element = pointee_of(element);
    }
    return pointer.form == FORM_POINTER ? place_of(pointer.pointer, element)
                                        : value_unknown(lowerer, element);
}

static void unsupported_if(Lowerer *lowerer, const Expr *test, const char *reason)
{
    Block *outer = lowerer->at->code;

    lowerer->at->code = block_if(lowerer->module, outer, test)->body;
    unsupported(lowerer, "%s", reason);
    lowerer->at->code = outer;
}

/* Stores to each element zero if `from` is NULL; else that value or, if it is a place, the next
 * one. */
static void store_each(Lowerer *lowerer, Value to, const Value *from, const Expr *bytes)
{
    Module *module = lowerer->module;
    const Expr *size = expr_i64(module, MAX(clang_Type_getSizeOf(to.type), 1));
    const Expr *done = expr_var(module, var_new(module, "done", TYPE_I64));
    Vertex *head = vertex_new(module, NULL);
    Vertex *body = NULL;
    Vertex *end = NULL;

    bytes = expr_cast(module, TYPE_I64, bytes);
    unsupported_if(lowerer, expr_cast(module, TYPE_BOOL, expr_binary(module, OP_REM, bytes, size)),
                   "it copies or sets part of an element");
    block_assign(module, lowerer->at->code, done, expr_i64(module, 0));
    flow_jump(lowerer, head, head);
    flow_branch(lowerer, expr_binary(module, OP_LT, done, bytes), &body, &end);
    lowerer->at = body;
    to.pointer = pointer_moved(lowerer, to.pointer, done);
    if (from == NULL) {
        object_clear(lowerer, to);
    } else {
        value_store(lowerer, to,
                    from->is_place
                        ? place_of(pointer_moved(lowerer, from->pointer, done), from->type)
                        : *from);
    }
    block_assign(module, lowerer->at->code, done, expr_binary(module, OP_ADD, done, size));
    flow_jump(lowerer, head, end);
}

static Value lower_memory_call(Lowerer *lowerer, CXCursor call, bool is_copy)
{
    Module *module = lowerer->module;
    Value to = lower_elements(lowerer, call, 0);
    Value from = is_copy
                     ? lower_elements(lowerer, call, 1)
                     : number_of(lower_number(lowerer, clang_Cursor_getArgument(call, 1)), to.type);
    const Expr *bytes = lower_number(lowerer, clang_Cursor_getArgument(call, 2));
    bool is_of_bytes = to.form == FORM_NUMBER && type_size(number_type(to.type)) == 1;

    if (to.form == FORM_NONE || (is_copy && !is_same_type(to.type, from.type))) {
        unsupported(lowerer, "it copies or sets bytes whose type is not known, or changes");
    } else if (is_copy) {
        unsupported_if(lowerer,
                       to.pointer->otherwise == NULL && from.pointer->otherwise == NULL
                           ? expr_binary(module, OP_EQ, to.pointer->which, from.pointer->which)
                           : expr_integer(module, TYPE_BOOL, true),
                       "it copies bytes within one array");
        store_each(lowerer, to, &from, bytes);
    } else {
        unsupported_if(
            lowerer, expr_cast(module, TYPE_BOOL, is_of_bytes ? expr_i64(module, 0) : from.number),
            "it sets the bytes of numbers to something other than zero");
        store_each(lowerer, to, is_of_bytes ? &from : NULL, bytes);
    }
    return pointer_of(to.pointer, type_of(call));
}

static bool is_any_standard(CXCursor callee, const char *const *names)
{
    bool is = false;

    for (; !is && *names != NULL; names++) {
        is = is_standard(callee, *names);
    }
    return is && clang_Cursor_getNumArguments(callee) == 1;
}

bool lower_library_call(Lowerer *lowerer, CXCursor call, CXCursor callee, Value *result)
{
    static const char *const casts[] = { "move", "forward", "as_const", "move_if_noexcept", NULL };
    static const char *const addresses[] = { "addressof", "__addressof", NULL };
    g_autofree char *spelling = cursor_name(callee);
    const char *name =
        spelling + (g_str_has_prefix(spelling, "__builtin_") ? strlen("__builtin_") : 0);
    bool is_ours =
        name != spelling || clang_Location_isInSystemHeader(clang_getCursorLocation(callee));
    CXType type = type_of(call);

    if (is_any_standard(callee, casts) || is_any_standard(callee, addresses)) {
        *result = value_in_memory(lowerer, lower_expr(lowerer, clang_Cursor_getArgument(call, 0)));
        *result = is_any_standard(callee, casts) ? *result : pointer_of(result->pointer, type);
    } else if (is_ours && (g_str_equal(name, "memcpy") || g_str_equal(name, "memmove") ||
                           g_str_equal(name, "memset"))) {
        *result = lower_memory_call(lowerer, call, !g_str_equal(name, "memset"));
    } else if (is_ours &&
               (g_str_equal(name, "is_constant_evaluated") || g_str_equal(name, "constant_p"))) {
        *result = number_of(expr_integer(lowerer->module, number_type(type), 0), type);
    } else if (is_ours && (g_str_equal(name, "unreachable") || g_str_equal(name, "prefetch"))) {
        *result = (Value){ .type = type };
    } else if (is_ours && g_str_equal(name, "__assert_fail")) {
        unsupported(lowerer, "an assertion fails");
        *result = (Value){ .type = type };
    } else if (call_is_math(call) && clang_Cursor_isNull(clang_getCursorDefinition(callee))) {
        *result = lower_mathematics(lowerer, call);
    } else {
        return false;
    }
    return true;
}
