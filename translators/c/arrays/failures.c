/*
 * Lowers error paths: a failed assertion, or a branch that prints, throws or ends the process. Each
 * becomes a store to one flag. If a run would reach one, the host has to run the loop instead.
 */
#include "translators/c/arrays/frame.h"
#include "translators/clang/usage.h"
#include "translators/core/ir/walk.h"
#include "translators/frontend/analysis/library.h"

#include "translators/core/ir/effects.h"
#include <string.h>

#define MAX_CALL_DEPTH 3

static CXCursor find_cause(CXCursor statement, int depth);

static bool never_returns(CXCursor function)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(function);

    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    g_autofree char *head = string_take(clang_getCursorPrettyPrinted(function, policy));

    clang_PrintingPolicy_dispose(policy);
    return g_regex_match_simple("\\b(_N|n)oreturn\\b", head, G_REGEX_RAW, 0);
}

static bool reports(CXCursor call, int depth)
{
    CXCursor callee = clang_getCursorReferenced(call);
    CXCursor definition = call_definition(call);
    g_autofree char *name = cursor_name(callee);

    if (g_str_equal(name, "operator<<")) {
        return is_standard(clang_getTypeDeclaration(type_of(call)), "basic_ostream");
    }
    return callee.kind == CXCursor_FunctionDecl &&
           (library_kind(call) == LIBRARY_IO ||
            (!g_str_equal(name, "__builtin_unreachable") && never_returns(callee)) ||
            (!clang_Cursor_isNull(definition) && depth < MAX_CALL_DEPTH &&
             !clang_Cursor_isNull(find_cause(cursor_last_child(definition), depth + 1))));
}

static bool may_jump(CXCursor statement)
{
    return cursor_holds(statement, CXCursor_ReturnStmt) ||
           cursor_holds(statement, CXCursor_GotoStmt) ||
           cursor_holds(statement, CXCursor_BreakStmt) ||
           cursor_holds(statement, CXCursor_ContinueStmt);
}

/* Returns the call or the `throw` that the statement is sure to come to, or a null cursor. */
static CXCursor find_cause(CXCursor statement, int depth)
{
    statement = cursor_strip(statement);
    if (statement.kind != CXCursor_CompoundStmt) {
        return statement.kind == CXCursor_CStyleCastExpr
                   ? find_cause(cursor_last_child(statement), depth)
               : statement.kind == CXCursor_CXXThrowExpr ||
                       (statement.kind == CXCursor_CallExpr && reports(statement, depth))
                   ? statement
                   : clang_getNullCursor();
    }
    g_autoptr(GArray) parts = cursor_children(statement);

    for (guint i = 0; i < parts->len; i++) {
        CXCursor cause = find_cause(g_array_index(parts, CXCursor, i), depth);

        for (guint k = 0; !clang_Cursor_isNull(cause) && k < i; k++) {
            cause = may_jump(g_array_index(parts, CXCursor, k)) ? clang_getNullCursor() : cause;
        }
        if (!clang_Cursor_isNull(cause)) {
            return cursor_holds(statement, CXCursor_LabelStmt) ? clang_getNullCursor() : cause;
        }
    }
    return clang_getNullCursor();
}

bool lower_failure(Frame *frame, CXCursor statement)
{
    Module *module = frame->module;
    CXCursor cause = frame->lowering->inlines && (frame->lowering->flags & LOWER_FAILURES)
                         ? find_cause(statement, 0)
                         : clang_getNullCursor();
    Block *block = frame->lowerer->block;

    if (clang_Cursor_isNull(cause)) {
        return false;
    }
    if (frame->failed == NULL) {
        frame->failed =
            frame_add_derived(frame, "whether it fails",
                              var_new_array(module, "failed", TYPE_I32, expr_i64(module, 1)));
        frame->failed->binding.kind = BINDING_BOXED;
    }
    block_assign(module, block, binding_scalar(frame, &frame->failed->binding),
                 expr_i64(module, 1));
    g_array_append_val(frame->failures, ((Failure){ block->pdata[block->len - 1], cause }));
    return true;
}

static void check_block(Frame *frame, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        for (guint k = 0; k < frame->failures->len; k++) {
            Failure failure = g_array_index(frame->failures, Failure, k);
            g_autofree char *name = failure.store == stmt ? cursor_name(failure.cause) : NULL;

            if (name != NULL) {
                refuse(frame, failure.cause,
                       *name != '\0'
                           ? "it calls '%s', which is not defined here or known to the device"
                           : "it throws%s",
                       name);
            }
        }
        if (block_may_leave(block_of(frame->module, stmt))) {
            return;
        }
        if (stmt->kind == STMT_FOR) {
            check_block(frame, stmt->body);
        }
    }
}

static bool is_while(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    return stmt->kind == STMT_WHILE;
}

void failures_check(Frame *frame)
{
    check_block(frame, frame->function->body);
    /* What an error path does is left out, so whoever waited for that would wait for ever. */
    if (frame->failures->len > 0 && frame->guarded->len + frame->atomics->len > 0 &&
        walk_stmts(frame->function->body, is_while, NULL)) {
        refuse(frame, g_array_index(frame->failures, Failure, 0).cause,
               "one of its iterations may wait for another to get here");
    }
}
