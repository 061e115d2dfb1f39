/* Parses library.inc once, when the first of its functions is needed, and inlines them. */
#include "translators/frontend/lower/lower.h"

#include <string.h>

__asm__(".pushsection .rodata\n.globl front_end_library\n.hidden "
        "front_end_library\nfront_end_library:\n"
        ".incbin \"translators/frontend/lower/library.inc\"\n.byte 0\n.popsection");
extern const char front_end_library[];

#define PREFIX "be_"

static enum CXChildVisitResult add_definition(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                              CXClientData definitions)
{
    if (cursor.kind == CXCursor_FunctionDecl && clang_isCursorDefinition(cursor)) {
        g_hash_table_insert(definitions, cursor_name(cursor), g_memdup2(&cursor, sizeof cursor));
    }
    return CXChildVisit_Continue;
}

/* Returns a null cursor if there is none. The unit lasts as long as the process. */
static CXCursor find_function(const char *name, Type real)
{
    static GHashTable *definitions;

    if (g_once_init_enter(&definitions)) {
        const Unit *unit = unit_parse("library.inc", front_end_library, NULL, NULL);
        GHashTable *made = g_hash_table_new(g_str_hash, g_str_equal);

        g_assert(unit != NULL);
        clang_visitChildren(clang_getTranslationUnitCursor(unit->clang), add_definition, made);
        g_once_init_leave(&definitions, made);
    }
    g_autofree char *whole = g_strdup_printf(PREFIX "%s%zu", name, 8 * type_size(real));
    const CXCursor *found = g_hash_table_lookup(definitions, whole);

    return found != NULL ? *found : clang_getNullCursor();
}

/* Returns the real type that the call works on, which is that of its first real or complex
 * argument. */
static Type real_of(CXCursor call)
{
    for (int i = 0; i < clang_Cursor_getNumArguments(call); i++) {
        CXType type = type_of(clang_Cursor_getArgument(call, (unsigned)i));
        Type own = number_type(is_complex(type) ? clang_getElementType(type) : type);

        if (type_is_real(own)) {
            return is_half(type) ? TYPE_VOID : own;
        }
    }
    return TYPE_VOID;
}

bool lower_library_call(Lowerer *lowerer, CXCursor call, const char *name, const Value *into,
                        Value *result)
{
    static const char *const set_errno[] = { "ldexp", "scalbn", "sincos", "cabs",
                                             "cexp",  "clog",   NULL };
    Type real = real_of(call);
    g_autofree char *stem =
        g_strndup(name, strlen(name) - (real == TYPE_F32 && g_str_has_suffix(name, "f")));
    CXCursor function = real != TYPE_VOID ? find_function(stem, real) : clang_getNullCursor();

    if (g_str_has_prefix(name, "reinterpret") && clang_Cursor_getNumArguments(call) == 1) {
        *result =
            number_of(expr_op(lowerer->module, OP_REINTERPRET,
                              lower_number(lowerer, clang_Cursor_getArgument(call, 0)), NULL, NULL),
                      type_of(call));
        return true;
    }
    if (clang_Cursor_isNull(function) ||
        clang_Cursor_getNumArguments(function) != clang_Cursor_getNumArguments(call)) {
        return false;
    }
    if (lowerer->source->reads_math_errno && !lowerer->keeps_reads &&
        g_strv_contains(set_errno, stem)) {
        unsupported(lowerer, "'%s' may set errno, which this file reads", name);
    }
    *result = inline_call(lowerer, call, function, NULL, into);
    return true;
}

const Expr *library_apply(Lowerer *lowerer, const char *name, Type real, const Expr **numbers)
{
    CXCursor function = find_function(name, real);
    g_autoptr(GHashTable) bindings = cursor_table_new(NULL);
    g_autoptr(GArray) outputs = g_array_new(FALSE, FALSE, sizeof(Value));
    Activation activation = activation_new(
        lowerer, function, bindings, clang_getCanonicalType(clang_getCursorResultType(function)));
    guint count = (guint)clang_Cursor_getNumArguments(function);

    for (guint i = 0; i < count; i++) {
        Value param = lowerer->representation->declare(lowerer, &activation,
                                                       clang_Cursor_getArgument(function, i));

        if (param.form == FORM_POINTER) {
            Value output = object_new(lowerer, name, pointee_of(param.type));

            g_array_append_val(outputs, output);
            value_store(lowerer, param, pointer_of(output.pointer, param.type));
        } else {
            value_store(lowerer, param, number_of(numbers[i], param.type));
        }
    }
    const Expr *result = activation_run(lowerer, &activation, NULL).number;

    for (guint i = 0; i < outputs->len; i++) {
        numbers[count - outputs->len + i] =
            value_read(lowerer, g_array_index(outputs, Value, i)).number;
    }
    return result;
}
