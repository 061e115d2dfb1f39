/* Knows the common functions of the C and C++ libraries by name. */
#include "translators/frontend/analysis/library.h"

#include "translators/clang/ast/classes.h"
#include "translators/clang/ast/syntax.h"

#include <string.h>

// clang-format off
static const char *const harmless[] = {
    "sprintf", "snprintf", "sscanf", "memset", "memcpy", "memmove", "memcmp", "strlen", "strcmp",
    "strncmp", "strcpy", "strncpy", "atoi", "atol", "atoll", "atof", "strtol", "strtoul", "strtod",
    "rand_r", "__errno_location", "strerror", "omp_get_max_threads", "omp_get_num_procs", NULL,
};
static const char *const generators[] = {
    "rand", "srand", "random", "srandom", "drand48", "lrand48", "srand48", NULL,
};
static const char *const input_and_output[] = {
    "printf", "fprintf", "puts", "fputs", "putchar", "putc", "fputc", "fwrite", "fflush", "perror",
    "scanf", "fscanf", "fread", "fgets", "fgetc", "getc", "getchar", "feof", "fopen", "fclose",
    "__assert_fail", NULL,
};
// clang-format on
static const char *const exits[] = { "abort", "exit", "__assert_fail", NULL };
static const char *const clocks[] = { "omp_get_wtime", "clock", "clock_gettime",
                                      "gettimeofday",  "time",  NULL };
static const char *const allocators[] = { "malloc", "calloc", "realloc", "aligned_alloc", NULL };

CXCursor call_definition(CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);
    CXCursor definition = clang_getCursorDefinition(callee);
    bool is_ours = callee.kind == CXCursor_FunctionDecl && !clang_Cursor_isNull(definition) &&
                   !clang_Location_isInSystemHeader(clang_getCursorLocation(definition));

    return is_ours ? definition : clang_getNullCursor();
}

/* Fresh memory is not on the device, since whatever had it before was seen to be freed. */
static bool only_allocates(CXCursor call, CXCursor callee)
{
    CXCursor owner = clang_getCursorSemanticParent(callee);
    Form first = form_of(type_of(clang_Cursor_getArgument(call, 0)));

    if (callee.kind != CXCursor_Constructor) {
        return is_standard(callee, "make_unique") && first == FORM_NUMBER;
    }
    return (is_standard(owner, "vector") &&
            (clang_Cursor_getNumArguments(call) == 0 || first == FORM_NUMBER)) ||
           (is_standard(owner, "unique_ptr") && first != FORM_CLASS) ||
           is_standard(owner, "allocator");
}

/* A C++ function may have any name, but has its parameters' types in its USR. */
static bool has_c_linkage(CXCursor function)
{
    g_autofree char *usr = string_take(clang_getCursorUSR(function));

    return function.kind == CXCursor_FunctionDecl && strchr(usr, '#') == NULL;
}

LibraryKind library_kind(CXCursor call)
{
    CXCursor callee = clang_getCursorReferenced(call);
    g_autofree char *name = cursor_name(callee);

    if (call_is_math(call) || only_allocates(call, callee) || is_standard(callee, "forward") ||
        (is_standard(callee, "move") && clang_Cursor_getNumArguments(call) == 1)) {
        return LIBRARY_HARMLESS;
    }
    if (!has_c_linkage(callee) || !clang_Cursor_isNull(call_definition(call))) {
        return LIBRARY_UNKNOWN;
    }
    return g_strv_contains(harmless, name) || g_strv_contains(generators, name) ? LIBRARY_HARMLESS
           : g_strv_contains(input_and_output, name)                            ? LIBRARY_IO
           : g_strv_contains(clocks, name)                                      ? LIBRARY_CLOCK
           : g_strv_contains(allocators, name)                                  ? LIBRARY_ALLOCATES
           : g_str_equal(name, "free")                                          ? LIBRARY_FREES
                                                                                : LIBRARY_UNKNOWN;
}

bool library_gives_buffer(CXCursor call)
{
    static const char *const givers[] = { "fmemopen", "setvbuf", "setbuf", "setbuffer", NULL };
    g_autofree char *name = cursor_name(call);

    return g_strv_contains(givers, name);
}

bool library_is_repeatable(CXCursor call)
{
    g_autofree char *name = cursor_name(call);
    LibraryKind kind = library_kind(call);

    return g_strv_contains(exits, name) ||
           (kind != LIBRARY_UNKNOWN && kind != LIBRARY_IO && !g_strv_contains(generators, name));
}

/* libclang does not expose the built-in atomic operations, or va_arg(). */
bool cursor_may_synchronise(CXCursor cursor)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));

    return cursor.kind == CXCursor_GCCAsmStmt ||
           (clang_isExpression(cursor.kind) &&
            (clang_isVolatileQualifiedType(type) || type.kind == CXType_Atomic)) ||
           (cursor.kind == CXCursor_UnexposedExpr &&
            !clang_Cursor_isNull(cursor_child(cursor, 1)) &&
            cursor_is_pointer(cursor_child(cursor, 0)));
}

bool library_takes_data(CXCursor argument)
{
    CXCursor bare = cursor_strip(argument);
    g_autofree char *type =
        string_take(clang_getTypeSpelling(clang_getCanonicalType(clang_getCursorType(bare))));
    bool is_literal = bare.kind == CXCursor_StringLiteral ||
                      cursor_unary(bare) == CXUnaryOperator_Extension; /* as in __func__ */

    return cursor_is_pointer(bare) && !is_literal && bare.kind != CXCursor_CXXNewExpr &&
           strstr(type, "_IO_FILE") == NULL;
}

bool library_writes(CXCursor call, int index)
{
    CXCursor callee = clang_getCursorReferenced(call);
    CXType param =
        clang_getCanonicalType(clang_getArgType(clang_getCursorType(callee), (unsigned)index));
    g_autofree char *name = cursor_name(callee);

    return param.kind == CXType_Invalid ? !g_str_has_suffix(name, "printf")
                                        : !clang_isConstQualifiedType(clang_getPointeeType(param));
}

CXCursor library_allocation_of(CXCursor variable)
{
    CXCursor call = cursor_strip(clang_Cursor_getVarDeclInitializer(variable));

    call = call.kind == CXCursor_CStyleCastExpr ? cursor_strip(cursor_last_child(call)) : call;
    return call.kind == CXCursor_CallExpr && library_kind(call) == LIBRARY_ALLOCATES
               ? call
               : clang_getNullCursor();
}
