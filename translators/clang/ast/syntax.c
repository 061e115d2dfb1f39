/* Takes loops and operators apart. */
#include "translators/clang/ast/syntax.h"

/* Finds the two semicolons in the head of a `for` that is written out, rather than in a macro. */
static bool find_semicolons(CXCursor loop, unsigned offsets[2])
{
    Span span = cursor_span(loop);
    g_auto(Tokens) tokens = tokens_read(clang_Cursor_getTranslationUnit(loop), span.file,
                                        span.start, cursor_span(cursor_last_child(loop)).start);
    int found = 0;

    for (unsigned i = 0; i < tokens.count && found < 2; i++) {
        if (tokens_is(&tokens, i, ";")) {
            offsets[found++] = tokens_span(&tokens, i).start;
        }
    }
    return found == 2 && tokens_is(&tokens, 0, "for");
}

/* libclang leaves no trace of a part that is left out. */
bool cursor_for_parts(CXCursor loop, ForParts *parts)
{
    g_autoptr(GArray) children = cursor_children(loop);
    CXCursor head[3] = { clang_getNullCursor(), clang_getNullCursor(), clang_getNullCursor() };
    unsigned semicolons[2] = { 0, 0 };
    bool is_partial = children->len > 1 && children->len < 4;
    bool ok = !is_partial || find_semicolons(loop, semicolons);

    for (guint i = 0; i + 1 < children->len && i < G_N_ELEMENTS(head); i++) {
        CXCursor part = g_array_index(children, CXCursor, i);
        unsigned start = cursor_span(part).start;

        head[!is_partial ? i : start < semicolons[0] ? 0 : start < semicolons[1] ? 1 : 2] = part;
    }
    *parts = (ForParts){ head[0], head[1], head[2], cursor_last_child(loop) };
    return ok;
}

bool cursor_op(CXCursor expression, Op *op)
{
    enum CXBinaryOperatorKind kind = cursor_binary(expression);

    if (kind == CXBinaryOperator_Invalid) { /* which libclang may crash to spell */
        return false;
    }
    g_autofree char *symbol = string_take(clang_getBinaryOperatorKindSpelling(kind));

    if (expression.kind == CXCursor_CompoundAssignOperator) {
        g_strdelimit(symbol, "=", '\0');
    }
    return op_by_symbol(symbol, 2, op);
}

bool cursor_is_pointer(CXCursor expression)
{
    CXType type = cursor_object_type(expression);

    return type.kind == CXType_Pointer || clang_getArrayElementType(type).kind != CXType_Invalid;
}

GArray *cursor_operands(CXCursor cursor)
{
    GArray *children = cursor_children(cursor);

    for (guint i = children->len; i-- > 0;) {
        if (!clang_isExpression(g_array_index(children, CXCursor, i).kind)) {
            g_array_remove_index(children, i);
        }
    }
    return children;
}

CXCursor cursor_last_operand(CXCursor cursor)
{
    g_autoptr(GArray) operands = cursor_operands(cursor);

    return operands->len > 0 ? g_array_index(operands, CXCursor, operands->len - 1)
                             : clang_getNullCursor();
}

bool cursor_is_loop(CXCursor cursor)
{
    return cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt ||
           cursor.kind == CXCursor_DoStmt || cursor.kind == CXCursor_CXXForRangeStmt;
}

bool cursor_is_record(CXCursor cursor)
{
    return cursor_object_type(cursor).kind == CXType_Record ||
           cursor_object_type(cursor).kind == CXType_Complex;
}
