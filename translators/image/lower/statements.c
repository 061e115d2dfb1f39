/* Lowers statements to vertices and edges. */
#include "translators/image/lower/lower.h"

#include <string.h>

static const Expr *lower_test(Lowerer *lowerer, CXCursor condition)
{
    return clang_Cursor_isNull(condition)
               ? expr_integer(lowerer->module, TYPE_BOOL, true)
               : expr_cast(lowerer->module, TYPE_BOOL, lower_number(lowerer, condition));
}

static bool has_semicolon_between(CXCursor first, CXCursor second)
{
    Span span = cursor_span(first);
    g_auto(Tokens) tokens =
        tokens_read(clang_Cursor_getTranslationUnit(first), span.file, span.end, span.end + 1);

    return cursor_span(second).start > span.end && tokens.count > 0 && tokens_is(&tokens, 0, ";");
}

/* Lowers what stands before the condition of an `if` or a `switch`, and returns its place. */
static guint lower_preamble(Lowerer *lowerer, const GArray *children)
{
    guint at = 0;

    for (; at + 2 < children->len; at++) {
        CXCursor child = g_array_index(children, CXCursor, at);

        if (child.kind == CXCursor_VarDecl) {
            lower_declaration(lowerer, child);
        } else if (!clang_isExpression(child.kind) ||
                   has_semicolon_between(child, g_array_index(children, CXCursor, at + 1))) {
            lower_stmt(lowerer, child);
        } else {
            break;
        }
    }
    return at;
}

static void lower_if(Lowerer *lowerer, CXCursor statement)
{
    g_autoptr(GArray) children = cursor_children(statement);
    guint at = lower_preamble(lowerer, children);
    const Expr *test = lower_test(lowerer, g_array_index(children, CXCursor, at));
    Vertex *join = vertex_new(lowerer->module, NULL);
    Vertex *sides[2];

    flow_branch(lowerer, test, &sides[0], &sides[1]);
    for (guint side = 0; side < 2; side++) {
        lowerer->at = sides[side];
        /* A side that `if constexpr` discards may be anything. A `case` might lead into any other.
         */
        if (at + 1 + side < children->len &&
            (!expr_is_integer(test, side) || lowerer->frame->labels != NULL)) {
            lower_stmt(lowerer, g_array_index(children, CXCursor, at + 1 + side));
        }
        flow_jump(lowerer, join, join);
    }
}

static void lower_loop_body(Lowerer *lowerer, CXCursor body, Vertex *end)
{
    Frame *frame = lowerer->frame;
    Frame outer = *frame;
    Vertex *latch = vertex_new(lowerer->module, NULL);

    frame->on_break = end;
    frame->on_continue = latch;
    lower_stmt(lowerer, body);
    frame->on_break = outer.on_break;
    frame->on_continue = outer.on_continue;
    flow_jump(lowerer, latch, latch);
    /* With some code here, one edge closes the loop however many `continue` there are. */
    hold(lowerer, expr_op(lowerer->module, OP_NOT, expr_integer(lowerer->module, TYPE_BOOL, false),
                          NULL, NULL));
}

/* `variable` is that of a loop over a range, or a null cursor. */
static void lower_loop(Lowerer *lowerer, const ForParts *parts, CXCursor variable, bool tests_last)
{
    Vertex *head = vertex_new(lowerer->module, NULL);
    Vertex *end = vertex_new(lowerer->module, NULL);
    Vertex *sides[2];

    flow_jump(lowerer, head, head);
    if (tests_last) {
        lower_loop_body(lowerer, parts->body, end);
    }
    flow_branch(lowerer, lower_test(lowerer, parts->condition), &sides[0], &sides[1]);
    g_ptr_array_add(sides[1]->next, end);
    lowerer->at = sides[0];
    lower_declaration(lowerer, variable);
    if (!tests_last) {
        lower_loop_body(lowerer, parts->body, end);
    }
    if (!clang_Cursor_isNull(parts->step)) {
        lower_expr(lowerer, parts->step);
    }
    flow_jump(lowerer, head, end);
}

static void lower_plain_loop(Lowerer *lowerer, CXCursor loop)
{
    g_autoptr(GArray) children = cursor_children(loop);
    bool tests_last = loop.kind == CXCursor_DoStmt;
    ForParts parts = { clang_getNullCursor(), cursor_child(loop, tests_last), clang_getNullCursor(),
                       cursor_child(loop, !tests_last) };
    bool ok = loop.kind != CXCursor_ForStmt || cursor_for_parts(loop, &parts);

    for (guint i = 0; i < children->len; i++) {
        ok = ok && g_array_index(children, CXCursor, i).kind != CXCursor_VarDecl;
    }
    if (!ok) {
        unsupported(lowerer, "a loop declares its condition, or leaves a part out in a macro");
        return;
    }
    if (!clang_Cursor_isNull(parts.init)) {
        lower_stmt(lowerer, parts.init);
    }
    lower_loop(lowerer, &parts, clang_getNullCursor(), tests_last);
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
    CXCursor variable = cursor_child(loop, 0);
    CXCursor iterator = clang_getNullCursor();
    Value range = value_in_memory(lowerer, lower_expr(lowerer, cursor_child(loop, 1)));
    CXCursor probe = classes_probe(
        lowerer->classes, range.type,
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
    cursor_table_insert(lowerer->frame->bindings, clang_Cursor_getArgument(probe, 0),
                        (Pointer *)range.pointer);
    cursor_for_parts(cursor_last_child(body), &parts);
    CXCursor first = range.form == FORM_ARRAY ? parts.init : cursor_child(body, 1);
    CXCursor own = cursor_child(first, 0);

    lower_stmt(lowerer, first);
    if (range.form != FORM_ARRAY) {
        lower_stmt(lowerer, cursor_child(body, 2));
    }
    cursor_table_insert(lowerer->frame->bindings, iterator,
                        g_hash_table_lookup(lowerer->frame->bindings, &own));
    parts.body = cursor_last_child(loop);
    lower_loop(lowerer, &parts, variable, false);
}

static void lower_label(Lowerer *lowerer, CXCursor statement)
{
    bool is_case = statement.kind == CXCursor_CaseStmt;
    Label label = { NULL, NULL, vertex_new(lowerer->module, NULL) };
    Number value;

    if (is_case && cursor_evaluate(cursor_child(statement, 0), &value)) {
        label.value = expr_i64(lowerer->module, value.integer);
        label.last = !clang_Cursor_isNull(cursor_child(statement, 2)) &&
                             cursor_evaluate(cursor_child(statement, 1), &value)
                         ? expr_i64(lowerer->module, value.integer)
                         : NULL;
    }
    if (lowerer->frame->labels != NULL) {
        g_array_append_val(lowerer->frame->labels, label);
    }
    flow_jump(lowerer, label.vertex, label.vertex);
    lower_stmt(lowerer, cursor_last_child(statement));
}

static const Expr *matches(Module *module, const Expr *value, const Label *label)
{
    const Expr *first = expr_cast(module, value->type, label->value);

    return label->last == NULL
               ? expr_binary(module, OP_EQ, value, first)
               : expr_binary(module, OP_AND, expr_binary(module, OP_GE, value, first),
                             expr_binary(module, OP_LE, value,
                                         expr_cast(module, value->type, label->last)));
}

/* The body comes first, to find the labels. The tests for them then go where the switch began. */
static void lower_switch(Lowerer *lowerer, CXCursor statement)
{
    Module *module = lowerer->module;
    g_autoptr(GArray) children = cursor_children(statement);
    g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(Label));
    const Expr *value =
        hold(lowerer, lower_number(lowerer, g_array_index(children, CXCursor,
                                                          lower_preamble(lowerer, children))));
    Frame outer = *lowerer->frame;
    Vertex *head = lowerer->at;
    Vertex *end = vertex_new(module, NULL);
    Vertex *otherwise = end;

    lowerer->frame->labels = labels;
    lowerer->frame->on_break = end;
    lowerer->at = vertex_new(module, NULL);
    lower_stmt(lowerer, cursor_last_child(statement));
    lowerer->frame->labels = outer.labels;
    lowerer->frame->on_break = outer.on_break;
    flow_jump(lowerer, end, head);
    for (guint i = 0; i < labels->len; i++) {
        const Label *label = &g_array_index(labels, Label, i);
        Vertex *yes = NULL;

        if (label->value == NULL) {
            otherwise = label->vertex;
        } else {
            flow_branch(lowerer, matches(module, value, label), &yes, &head);
            g_ptr_array_add(yes->next, label->vertex);
            lowerer->at = head;
        }
    }
    flow_jump(lowerer, otherwise, end);
}

static void lower_jump(Lowerer *lowerer, Vertex *to)
{
    if (to == NULL) {
        unsupported(lowerer, "it jumps in a way that is not translated");
    } else {
        flow_jump(lowerer, to, NULL);
    }
}

static void lower_children(Lowerer *lowerer, CXCursor statement)
{
    g_autoptr(GArray) children = cursor_children(statement);

    for (guint i = 0; i < children->len; i++) {
        CXCursor child = g_array_index(children, CXCursor, i);

        if (clang_isDeclaration(child.kind)) {
            lower_declaration(lowerer, child);
        } else if (!clang_isAttribute(child.kind)) {
            lower_stmt(lowerer, child);
        }
    }
}

static void lower_by_kind(Lowerer *lowerer, CXCursor statement)
{
    switch (statement.kind) {
    case CXCursor_CompoundStmt:
    case CXCursor_DeclStmt:
    case CXCursor_NullStmt:
    case CXCursor_LabelStmt:
    case CXCursor_UnexposedStmt: /* one with attributes */
        lower_children(lowerer, statement);
        break;
    case CXCursor_IfStmt:
        lower_if(lowerer, statement);
        break;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        lower_plain_loop(lowerer, statement);
        break;
    case CXCursor_CXXForRangeStmt:
        lower_range_loop(lowerer, statement);
        break;
    case CXCursor_SwitchStmt:
        lower_switch(lowerer, statement);
        break;
    case CXCursor_CaseStmt:
    case CXCursor_DefaultStmt:
        lower_label(lowerer, statement);
        break;
    case CXCursor_BreakStmt:
        lower_jump(lowerer, lowerer->frame->on_break);
        break;
    case CXCursor_ContinueStmt:
        lower_jump(lowerer, lowerer->frame->on_continue);
        break;
    case CXCursor_ReturnStmt:
        lower_return(lowerer, statement);
        break;
    case CXCursor_GotoStmt:
        lower_jump(lowerer, NULL);
        break;
    default:
        if (clang_isExpression(statement.kind)) {
            lower_expr(lowerer, statement);
        } else {
            unsupported(lowerer,
                        "it has a statement that is not translated, such as 'try' or 'asm'");
        }
        break;
    }
}

void lower_stmt(Lowerer *lowerer, CXCursor statement)
{
    if (enter_cursor(lowerer, statement)) {
        lowerer->depth++;
        lower_by_kind(lowerer, statement);
        lowerer->depth--;
    }
}
