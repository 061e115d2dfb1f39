/*
 * Lowers any loop to an endless one, in which `continue` has become a way to the end of the body:
 *
 *     while true { if (!condition) { break } body; step }
 */
#include "translators/frontend/lower/lower.h"

#include "translators/core/cfg/jumps.h"
#include "translators/core/ir/walk.h"

ForParts lower_for_parts(Lowerer *lowerer, CXCursor loop)
{
    ForParts parts;

    if (!cursor_for_parts(loop, &parts)) {
        CXCursor outer = lowerer_locate(lowerer, loop);

        unsupported(lowerer, "a 'for' in a macro, with a part left out, is not translated");
        lowerer_locate(lowerer, outer);
    }
    return parts;
}

/* Appends what leaves the loop unless `condition`, which may be a null cursor, holds. */
static const Expr *lower_exit(Lowerer *lowerer, CXCursor condition)
{
    Module *module = lowerer->module;
    const Expr *holds = clang_Cursor_isNull(condition) ? expr_integer(module, TYPE_BOOL, true)
                                                       : lower_test(lowerer, condition);

    if (!expr_is_integer(holds, true)) {
        block_add(module, block_if(module, lowerer->block, expr_not(module, holds))->body,
                  STMT_BREAK);
    }
    return holds;
}

static void lower_body(Lowerer *lowerer, CXCursor statement)
{
    Block *body = module_list(lowerer->module);

    lower_into(lowerer, body, statement);
    block_remove_jumps(lowerer->module, body, STMT_CONTINUE);
    g_ptr_array_extend(lowerer->block, body, NULL, NULL);
}

/* Returns the block that the loop has been added to. */
static Block *enter_loop(Lowerer *lowerer)
{
    Stmt *loop = block_add(lowerer->module, lowerer->block, STMT_WHILE);

    loop->value = expr_integer(lowerer->module, TYPE_BOOL, true);
    return lowerer_enter(lowerer, loop->body);
}

/* `variable` is that of a loop over a range, or a null cursor. */
static void lower_trips(Lowerer *lowerer, const ForParts *parts, CXCursor variable)
{
    Block *outer = enter_loop(lowerer);

    lower_exit(lowerer, parts->condition);
    lower_declaration(lowerer, variable);
    lower_body(lowerer, parts->body);
    if (!clang_Cursor_isNull(parts->step)) {
        lower_effects(lowerer, parts->step);
    }
    lowerer_enter(lowerer, outer);
}

void lower_for(Lowerer *lowerer, const ForParts *parts)
{
    if (!clang_Cursor_isNull(parts->init)) {
        lower_statement(lowerer, parts->init);
    }
    lower_trips(lowerer, parts, clang_getNullCursor());
}

/* A macro's `do ... while (0)` is no loop. */
static void lower_do(Lowerer *lowerer, CXCursor loop)
{
    Block *outer = enter_loop(lowerer);

    lower_body(lowerer, cursor_child(loop, 0));
    bool runs_once = expr_is_integer(lower_exit(lowerer, cursor_child(loop, 1)), false);
    Block *body = lowerer_enter(lowerer, outer);

    if (runs_once) {
        g_ptr_array_remove_index(body, body->len - 1);
        block_remove_jumps(lowerer->module, body, STMT_BREAK);
        block_replace(outer, outer->len - 1, body);
    }
}

static enum CXChildVisitResult find_iterator(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                             CXClientData found)
{
    g_autofree char *name = cursor_name(cursor);

    if (cursor.kind == CXCursor_DeclRefExpr && g_str_has_prefix(name, "__begin")) {
        *(CXCursor *)found = clang_getCursorReferenced(cursor);
        return CXChildVisit_Break;
    }
    return CXChildVisit_Recurse;
}

/* libclang hides how a loop over a range begins, ends and steps, so a probe spells that out. */
static void lower_range_loop(Lowerer *lowerer, CXCursor loop)
{
    GHashTable *bindings = lowerer->activation->bindings;
    CXCursor variable = cursor_child(loop, 0);
    CXCursor iterator = clang_getNullCursor();
    Value range = value_in_memory(lowerer, lower_expr(lowerer, cursor_child(loop, 1)));
    CXCursor probe = classes_probe(
        lowerer->source->classes, range.type,
        range.form == FORM_ARRAY
            ? "for (auto at = object + 0, end = object + sizeof object / sizeof *object; at != "
              "end; ++at) {}"
            : "auto at = object.begin(); auto end = object.end(); for (; at != end; ++at) {}");
    CXCursor body = cursor_last_child(probe);
    ForParts parts;

    clang_visitChildren(variable, find_iterator, &iterator);
    if (clang_Cursor_isNull(probe) || clang_Cursor_isNull(iterator) ||
        !clang_Cursor_isNull(cursor_child(loop, 3))) {
        unsupported(lowerer, "it goes through a range whose ends cannot be found");
        return;
    }
    cursor_table_insert(bindings, clang_Cursor_getArgument(probe, 0),
                        (Pointer *)pointer_held(lowerer, range.pointer));
    cursor_for_parts(cursor_last_child(body), &parts);
    CXCursor first = range.form == FORM_ARRAY ? parts.init : cursor_child(body, 1);
    CXCursor own = cursor_child(first, 0);

    lower_statement(lowerer, first);
    if (range.form != FORM_ARRAY) {
        lower_statement(lowerer, cursor_child(body, 2));
    }
    cursor_table_insert(bindings, iterator, (Pointer *)lower_variable(lowerer, own, own).pointer);
    parts.body = cursor_last_child(loop);
    lower_trips(lowerer, &parts, variable);
}

static bool declares_condition(CXCursor loop)
{
    g_autoptr(GArray) children = cursor_children(loop);
    bool does = false;

    for (guint i = 0; i < children->len; i++) {
        does |= g_array_index(children, CXCursor, i).kind == CXCursor_VarDecl;
    }
    return does;
}

void lower_loop(Lowerer *lowerer, CXCursor loop)
{
    CXCursor none = clang_getNullCursor();

    if (loop.kind == CXCursor_CXXForRangeStmt) {
        lower_range_loop(lowerer, loop);
    } else if (declares_condition(loop)) {
        unsupported(lowerer, "a loop that declares its condition is not translated");
    } else if (loop.kind == CXCursor_DoStmt) {
        lower_do(lowerer, loop);
    } else {
        ForParts parts = loop.kind == CXCursor_ForStmt ? lower_for_parts(lowerer, loop)
                                                       : (ForParts){ none, cursor_child(loop, 0),
                                                                     none, cursor_child(loop, 1) };

        lower_for(lowerer, &parts);
    }
}
