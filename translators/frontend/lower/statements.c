/* Lowers statements other than loops. */
#include "translators/frontend/lower/lower.h"

/* GNU's `case 1 ... 9` becomes a case for each value. */
#define MAX_RANGE 256

void lower_into(Lowerer *lowerer, Block *block, CXCursor statement)
{
    Block *outer = lowerer_enter(lowerer, block);

    lower_statement(lowerer, statement);
    lowerer_enter(lowerer, outer);
}

static bool has_semicolon_between(CXCursor first, CXCursor second)
{
    Span span = cursor_span(first);
    g_auto(Tokens) tokens =
        tokens_read(clang_Cursor_getTranslationUnit(first), span.file, span.end, span.end + 1);

    return cursor_span(second).start > span.end && tokens.count > 0 && tokens_is(&tokens, 0, ";");
}

/* Lowers what C++ lets stand before the condition of an `if` or a `switch`. Returns its index. */
static guint lower_preamble(Lowerer *lowerer, const GArray *children)
{
    guint at = 0;

    for (; lowerer->source->is_cpp && at + 2 < children->len; at++) {
        CXCursor child = g_array_index(children, CXCursor, at);

        if (child.kind == CXCursor_VarDecl) {
            lower_declaration(lowerer, child);
        } else if (!clang_isExpression(child.kind) ||
                   has_semicolon_between(child, g_array_index(children, CXCursor, at + 1))) {
            lower_statement(lowerer, child);
        } else {
            break;
        }
    }
    return at;
}

/* A side that a constant rules out is left out: after `if constexpr`, it may be anything. */
static void lower_if(Lowerer *lowerer, CXCursor statement)
{
    g_autoptr(GArray) children = cursor_children(statement);
    guint at = lower_preamble(lowerer, children);
    const Expr *test = lower_test(lowerer, g_array_index(children, CXCursor, at));
    const Stmt *branch =
        test->kind != EXPR_CONSTANT ? block_if(lowerer->module, lowerer->block, test) : NULL;

    for (guint side = 0; side < 2 && at + 1 + side < children->len; side++) {
        if (!expr_is_integer(test, side)) {
            lower_into(lowerer,
                       branch == NULL ? lowerer->block
                       : side == 0    ? branch->body
                                      : branch->otherwise,
                       g_array_index(children, CXCursor, at + 1 + side));
        }
    }
}

static bool is_label(CXCursor statement)
{
    return statement.kind == CXCursor_CaseStmt || statement.kind == CXCursor_DefaultStmt;
}

static void open_case(Lowerer *lowerer, Block *cases, const Expr *value)
{
    Stmt *label = block_add(lowerer->module, cases, STMT_CASE);

    label->value = value;
    lowerer_enter(lowerer, label->body);
}

/* Returns false if the label is for too many values. */
static bool open_cases(Lowerer *lowerer, CXCursor label, Block *cases, Type type)
{
    bool is_range = !clang_Cursor_isNull(cursor_child(label, 2));
    Number first;
    Number last;

    if (label.kind == CXCursor_DefaultStmt) {
        open_case(lowerer, cases, NULL);
        return true;
    }
    if (!cursor_evaluate(cursor_child(label, 0), &first) ||
        !cursor_evaluate(cursor_child(label, is_range), &last) ||
        (uint64_t)last.integer - (uint64_t)first.integer >= MAX_RANGE) {
        return false;
    }
    for (uint64_t i = 0; i <= (uint64_t)last.integer - (uint64_t)first.integer; i++) {
        open_case(lowerer, cases,
                  expr_integer(lowerer->module, type, (int64_t)((uint64_t)first.integer + i)));
    }
    return true;
}

static enum CXChildVisitResult find_label(CXCursor cursor, CXCursor parent G_GNUC_UNUSED,
                                          CXClientData found)
{
    if (is_label(cursor)) {
        *(CXCursor *)found = cursor;
        return CXChildVisit_Break;
    }
    return cursor.kind == CXCursor_SwitchStmt || !clang_isStatement(cursor.kind)
               ? CXChildVisit_Continue
               : CXChildVisit_Recurse;
}

/* A later case may use what an earlier one declared, so those variables move out. */
static void move_declarations(Module *module, Block *block, guint first, Block *outer)
{
    for (guint i = block->len; i-- > first;) {
        Stmt *stmt = block->pdata[i];

        if (stmt->kind == STMT_DECLARE) {
            block_declare(module, outer, stmt->var, NULL);
            if (!stmt_undeclare(module, stmt)) {
                g_ptr_array_remove_index(block, i);
            }
        }
    }
}

static void lower_switch(Lowerer *lowerer, CXCursor statement)
{
    Module *module = lowerer->module;
    g_autoptr(GArray) children = cursor_children(statement);
    const Expr *value =
        lower_number(lowerer, g_array_index(children, CXCursor, lower_preamble(lowerer, children)));
    CXCursor body = cursor_last_child(statement);
    g_autoptr(GArray) items = cursor_children(body);
    CXCursor stray = clang_getNullCursor();
    Block *cases = module_list(module);
    Block *outer = lowerer_enter(lowerer, module_list(module)); /* before any case: never run */
    bool ok = true;

    if (body.kind != CXCursor_CompoundStmt) {
        g_array_set_size(items, 0);
        g_array_append_val(items, body);
    }
    for (guint i = 0; i < items->len; i++) {
        CXCursor item = g_array_index(items, CXCursor, i);

        for (; is_label(item); item = cursor_last_child(item)) {
            ok = open_cases(lowerer, item, cases, value->type) && ok;
        }
        guint n_before = lowerer->block->len;

        if (item.kind != CXCursor_SwitchStmt) {
            clang_visitChildren(item, find_label, &stray);
        }
        lower_statement(lowerer, item);
        if (item.kind == CXCursor_DeclStmt) {
            move_declarations(module, lowerer->block, n_before, outer);
        }
    }
    lowerer_enter(lowerer, outer);
    if (!clang_Cursor_isNull(stray)) {
        unsupported_cursor(lowerer, stray);
    } else if (!ok) {
        unsupported(lowerer, "a range of over %d cases is not translated", MAX_RANGE);
    }
    Stmt *choice = block_add(module, outer, STMT_SWITCH);

    choice->value = value;
    choice->body = cases;
}

static void lower_children(Lowerer *lowerer, CXCursor statement)
{
    g_autoptr(GArray) children = cursor_children(statement);
    guint n_labels = statement.kind == CXCursor_CompoundStmt ? labels_open(lowerer, children)
                                                             : lowerer->labels->len;

    for (guint i = 0; i < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);

        if (clang_isDeclaration(child.kind)) {
            lower_declaration(lowerer, child);
        } else if (!clang_isAttribute(child.kind)) {
            lower_statement(lowerer, child);
        }
    }
    labels_close(lowerer, n_labels);
}

static void lower_by_kind(Lowerer *lowerer, CXCursor statement)
{
    switch (statement.kind) {
    case CXCursor_LabelStmt:
        lower_label(lowerer, statement);
        lower_children(lowerer, statement);
        break;
    case CXCursor_GotoStmt:
        lower_goto(lowerer, statement);
        break;
    case CXCursor_CompoundStmt:
    case CXCursor_DeclStmt:
    case CXCursor_NullStmt:
    case CXCursor_UnexposedStmt: /* one with an attribute or a loop hint */
        lower_children(lowerer, statement);
        break;
    case CXCursor_IfStmt:
        lower_if(lowerer, statement);
        break;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
    case CXCursor_CXXForRangeStmt:
        lower_loop(lowerer, statement);
        break;
    case CXCursor_SwitchStmt:
        lower_switch(lowerer, statement);
        break;
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
        block_add(lowerer->module, lowerer->block,
                  statement.kind == CXCursor_BreakStmt ? STMT_BREAK : STMT_CONTINUE);
        break;
    case CXCursor_ReturnStmt:
        lower_return(lowerer, statement);
        break;
    default:
        if (clang_isExpression(statement.kind)) {
            lower_effects(lowerer, statement);
        } else {
            unsupported_cursor(lowerer, statement);
        }
        break;
    }
}

void lower_statement(Lowerer *lowerer, CXCursor statement)
{
    const Representation *representation = lowerer->representation;
    CXCursor outer = lowerer_locate(lowerer, statement);

    if (lowerer_may_go_on(lowerer) &&
        (representation->statement == NULL || !representation->statement(lowerer, statement))) {
        lower_by_kind(lowerer, statement);
    }
    lowerer_locate(lowerer, outer);
}
