/* Lowers calls of the functions that compilers know without seeing their code. */
#include "translators/frontend/lower/lower.h"

#include "translators/clang/usage.h"
#include "translators/frontend/analysis/library.h"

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
    if (lowerer->source->reads_math_errno && !lowerer->keeps_reads && result->kind == EXPR_OP &&
        op_may_set_errno(result->op)) {
        unsupported(lowerer, "'%s' may set errno, which this file reads",
                    op_info(result->op)->name);
    }
    return number_of(result, type_of(call));
}

static bool is_conversion(CXCursor expression)
{
    return (expression.kind == CXCursor_UnexposedExpr || expression.kind == CXCursor_ParenExpr ||
            expression.kind == CXCursor_CStyleCastExpr ||
            expression.kind == CXCursor_CXXStaticCastExpr) &&
           !clang_Cursor_isNull(cursor_last_operand(expression));
}

/* Returns an argument as it was before it became a `void *`, but to elements that are no arrays. */
static Value lower_elements(Lowerer *lowerer, CXCursor call, unsigned index)
{
    CXCursor argument = clang_Cursor_getArgument(call, index);

    while (pointee_of(type_of(argument)).kind == CXType_Void && is_conversion(argument)) {
        argument = cursor_last_operand(argument);
    }
    Value pointer = lower_read(lowerer, argument);

    return pointer.form == FORM_POINTER ? value_flattened(lowerer, pointer)
                                        : pointer_of(pointer_null(lowerer), type_of(call));
}

static const Expr *count_elements(Lowerer *lowerer, const Expr *bytes, CXType element)
{
    Module *module = lowerer->module;
    const Expr *size = expr_i64(module, MAX(clang_Type_getSizeOf(element), 1));
    const Expr *count = expr_quotient(module, bytes, size->integer);

    if (count == NULL) {
        unsupported_if(lowerer,
                       expr_cast(module, TYPE_BOOL, expr_binary(module, OP_REM, bytes, size)),
                       "it may copy or set part of an element");
    }
    return block_let(module, lowerer->block, "count",
                     count != NULL ? count : expr_binary(module, OP_DIV, bytes, size));
}

/* Lowers memcpy(), memmove() and memset(), where they come to whole elements. */
static Value lower_memory_call(Lowerer *lowerer, CXCursor call, const char *name)
{
    const Representation *representation = lowerer->representation;
    Module *module = lowerer->module;
    bool is_copy = !g_str_equal(name, "memset");
    Value to = lower_elements(lowerer, call, 0);
    CXType element = pointee_of(to.type);
    Value from = is_copy ? lower_elements(lowerer, call, 1)
                         : lower_read(lowerer, clang_Cursor_getArgument(call, 1));
    const Expr *bytes =
        expr_cast(module, TYPE_I64, lower_number(lowerer, clang_Cursor_getArgument(call, 2)));
    bool is_of_bytes = form_of(element) == FORM_NUMBER && type_size(number_type(element)) == 1;

    if (form_of(element) == FORM_NONE ||
        (is_copy && !is_same_type(element, pointee_of(from.type)))) {
        unsupported(lowerer, "it copies or sets bytes whose type is not known, or changes");
        return to;
    }
    if (is_copy) {
        unsupported_if(lowerer,
                       representation->may_overlap != NULL
                           ? representation->may_overlap(lowerer, to.pointer, from.pointer)
                           : expr_integer(module, TYPE_BOOL, g_str_equal(name, "memmove")),
                       "it may move bytes within one array");
    } else if (!is_of_bytes) {
        unsupported_if(lowerer, value_as_number(lowerer, from, TYPE_BOOL),
                       "it sets the bytes of numbers to something other than zero");
    }
    store_each(lowerer, to, is_copy || is_of_bytes ? &from : NULL,
               count_elements(lowerer, bytes, element));
    return pointer_of(to.pointer, type_of(call));
}

/* Returns the number that `_mm_set_sd()` or `_mm_set_ss()` makes a vector of, or a null cursor. */
static CXCursor scalar_in(CXCursor vector)
{
    CXCursor call = cursor_strip(vector);
    g_autofree char *name = cursor_name(call);

    return call.kind == CXCursor_CallExpr &&
                   (g_str_equal(name, "_mm_set_sd") || g_str_equal(name, "_mm_set_ss"))
               ? clang_Cursor_getArgument(call, 0)
               : clang_getNullCursor();
}

/* Any use of the variable but the one below is of a type that is not translated. */
bool bind_scalar_vector(Lowerer *lowerer, CXCursor variable)
{
    CXCursor scalar = type_of(variable).kind == CXType_Vector
                          ? scalar_in(clang_Cursor_getVarDeclInitializer(variable))
                          : clang_getNullCursor();

    if (clang_Cursor_isNull(scalar) || !lowerer->source->is_cpp ||
        usage_may_change(lowerer->activation->definition, variable)) {
        return false;
    }
    Value place = object_new(lowerer, "lane", type_of(scalar));

    initialise(lowerer, place, scalar);
    cursor_table_insert(lowerer->activation->bindings, variable, (Pointer *)place.pointer);
    return true;
}

/* What does not fit an int gives the least one. */
static bool lower_sse_rounding(Lowerer *lowerer, CXCursor call, Value *result)
{
    Module *module = lowerer->module;
    CXCursor vector = clang_Cursor_getArgument(call, 0);
    CXCursor variable = clang_getCursorReferenced(cursor_strip(vector));
    const Pointer *bound = g_hash_table_lookup(lowerer->activation->bindings, &variable);
    CXCursor scalar =
        scalar_in(bound != NULL ? clang_Cursor_getVarDeclInitializer(variable) : vector);

    if (clang_Cursor_isNull(scalar)) {
        return false;
    }
    const Expr *number = bound != NULL
                             ? value_read(lowerer, place_of(bound, type_of(scalar))).number
                             : lower_number(lowerer, scalar);
    const Expr *whole =
        block_let(module, lowerer->block, "whole", expr_op(module, OP_RINT, number, NULL, NULL));
    const Expr *fits = expr_binary(
        module, OP_AND, expr_binary(module, OP_GE, whole, expr_real(module, whole->type, -0x1p31)),
        expr_binary(module, OP_LT, whole, expr_real(module, whole->type, 0x1p31)));

    *result = number_of(expr_op(module, OP_SELECT, fits, expr_cast(module, TYPE_I32, whole),
                                expr_integer(module, TYPE_I32, INT32_MIN)),
                        type_of(call));
    return true;
}

static bool is_any_standard(CXCursor callee, const char *const *names)
{
    bool is = false;

    for (; !is && *names != NULL; names++) {
        is = is_standard(callee, *names);
    }
    return is && clang_Cursor_getNumArguments(callee) == 1;
}

bool lower_builtin(Lowerer *lowerer, CXCursor call, const Value *into, Value *result)
{
    static const char *const casts[] = { "move", "forward", "as_const", "move_if_noexcept", NULL };
    static const char *const addresses[] = { "addressof", "__addressof", NULL };
    CXCursor callee = clang_getCursorReferenced(call);
    g_autofree char *spelling = cursor_name(callee);
    const char *name =
        spelling + (g_str_has_prefix(spelling, "__builtin_") ? strlen("__builtin_") : 0);
    bool is_ours = name != spelling || library_kind(call) != LIBRARY_UNKNOWN ||
                   is_standard(callee, "is_constant_evaluated");
    CXType type = type_of(call);

    if (g_str_equal(name, "_mm_cvtsd_si32") || g_str_equal(name, "_mm_cvtss_si32")) {
        return lower_sse_rounding(lowerer, call, result);
    }
    if (is_any_standard(callee, casts) || is_any_standard(callee, addresses)) {
        *result = value_in_memory(lowerer, lower_expr(lowerer, clang_Cursor_getArgument(call, 0)));
        *result = is_any_standard(callee, casts) ? *result : pointer_of(result->pointer, type);
    } else if (is_ours && clang_Cursor_getNumArguments(call) == 3 &&
               (g_str_equal(name, "memcpy") || g_str_equal(name, "memmove") ||
                g_str_equal(name, "memset"))) {
        *result = lower_memory_call(lowerer, call, name);
    } else if (is_ours && (g_str_equal(name, "is_constant_evaluated") ||
                           (lowerer->source->is_cpp && g_str_equal(name, "constant_p")))) {
        *result = number_of(expr_integer(lowerer->module, number_type(type), 0), type);
    } else if (is_ours && (g_str_equal(name, "unreachable") || g_str_equal(name, "prefetch"))) {
        if (clang_Cursor_getNumArguments(call) > 0) {
            lower_effects(lowerer, clang_Cursor_getArgument(call, 0));
        }
        *result = (Value){ .type = type };
    } else if (call_is_math(call) && (!lowerer->source->is_cpp ||
                                      clang_Cursor_isNull(clang_getCursorDefinition(callee)))) {
        *result = lower_mathematics(lowerer, call);
    } else {
        return lowerer->takes_all_types && clang_Cursor_isNull(clang_getCursorDefinition(callee)) &&
               (name != spelling ||
                clang_Location_isInSystemHeader(clang_getCursorLocation(callee))) &&
               lower_library_call(lowerer, call, name, into, result);
    }
    return true;
}
