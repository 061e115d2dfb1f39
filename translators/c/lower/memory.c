/* Lowers memcpy() and memset(), where they come to whole elements. */
#include "translators/c/lower/library.h"
#include "translators/c/lower/lower.h"

static bool is_called(CXCursor call, const char *name)
{
    g_autofree char *callee = cursor_name(call);

    return g_str_equal(callee, name) && library_kind(call) == LIBRARY_HARMLESS &&
           clang_Cursor_getNumArguments(call) == 3;
}

bool call_is_memory(CXCursor call)
{
    return call.kind == CXCursor_CallExpr &&
           (is_called(call, "memcpy") || is_called(call, "memset"));
}

static const Expr *element_after(Frame *frame, const View *view, const Expr *index)
{
    return expr_element(frame->module, view->array,
                        expr_binary(frame->module, OP_ADD, view_offset(frame, view), index));
}

void lower_memory(Frame *frame, CXCursor call)
{
    Module *module = frame->module;
    bool copies = is_called(call, "memcpy");
    View to = lower_pointer(frame, clang_Cursor_getArgument(call, 0));
    View from = copies ? lower_pointer(frame, clang_Cursor_getArgument(call, 1)) : to;
    const Expr *fill = copies ? NULL : lower_value(frame, clang_Cursor_getArgument(call, 1));
    const Expr *bytes =
        expr_cast(module, TYPE_I64, lower_value(frame, clang_Cursor_getArgument(call, 2)));
    Type type = to.array->type;
    const Expr *count = expr_quotient(module, bytes, (int64_t)type_size(type));

    if (count == NULL || to.record != NULL || from.record != NULL || from.array->type != type ||
        (fill != NULL && !expr_is_integer(fill, 0) && type != TYPE_U8 && type != TYPE_I8)) {
        refuse(frame, call, "this does not plainly copy or clear whole numbers of one type");
        return;
    }
    count = block_let(module, frame->block, "count", count);
    Stmt *loop = block_count(module, frame->block, "e", expr_i64(module, 0), count);
    const Expr *e = expr_var(module, loop->var);

    block_assign(module, loop->body, element_after(frame, &to, e),
                 copies ? element_after(frame, &from, e) : fill);
}
