/* Lowers statements other than loops, and the directives inside a region. */

#include "translators/c/lower/lower.h"
#include "translators/clang/usage.h"

void lower_into(Frame *frame, Block *block, CXCursor statement)
{
    Block *outer = frame_enter(frame, block);

    lower_statement(frame, statement);
    frame_enter(frame, outer);
}

/* Declares the variables in `home`, and initialises them in the current block. */
static void lower_declarations(Frame *frame, CXCursor statement, Block *home)
{
    g_autoptr(GArray) declarations = cursor_children(statement);

    for (guint i = 0; i < declarations->len; i++) {
        CXCursor declaration = g_array_index(declarations, CXCursor, i);

        if (declaration.kind == CXCursor_VarDecl &&
            clang_Cursor_getStorageClass(declaration) != CX_SC_Extern) {
            Block *outer = frame_enter(frame, home);
            Binding *binding = lower_local(frame, declaration);

            frame_enter(frame, outer);
            lower_initialiser(frame, declaration, binding);
        }
    }
}

static void lower_if(Frame *frame, CXCursor statement)
{
    const Expr *condition = lower_condition(frame, cursor_child(statement, 0));
    CXCursor otherwise = cursor_child(statement, 2);

    frame_locate(frame, statement);
    Stmt *branch = block_add(frame->module, frame->block, STMT_IF);
    branch->value = condition;
    lower_into(frame, branch->body, cursor_child(statement, 1));
    if (!clang_Cursor_isNull(otherwise)) {
        lower_into(frame, branch->otherwise, otherwise);
    }
}

/* Opens a case for each label on `statement`, and returns the statement under them. */
static CXCursor open_cases(Frame *frame, CXCursor statement, Block *cases, Type type)
{
    while (statement.kind == CXCursor_CaseStmt || statement.kind == CXCursor_DefaultStmt) {
        Stmt *label = block_add(frame->module, cases, STMT_CASE);
        Number value;

        if (statement.kind == CXCursor_CaseStmt) {
            bool is_single = clang_Cursor_isNull(cursor_child(statement, 2)) &&
                             cursor_evaluate(cursor_child(statement, 0), &value);

            label->value = is_single
                               ? expr_integer(frame->module, type, value.integer)
                               : refuse(frame, statement, "a range of cases is not translated");
        }
        frame_enter(frame, label->body);
        statement = cursor_last_child(statement);
    }
    return statement;
}

/* C lets a later case use what an earlier one declared, so those variables move out. */
static void lower_switch(Frame *frame, CXCursor statement)
{
    const Expr *value = lower_value(frame, cursor_child(statement, 0));
    CXCursor body = cursor_child(statement, 1);
    g_autoptr(GArray) items = cursor_children(body);
    Block *cases = module_list(frame->module);
    Block *outer = frame_enter(frame, module_list(frame->module)); /* before any case: never run */

    if (body.kind != CXCursor_CompoundStmt) {
        g_array_set_size(items, 0);
        g_array_append_val(items, body);
    }
    for (guint i = 0; i < items->len; i++) {
        CXCursor item = open_cases(frame, g_array_index(items, CXCursor, i), cases, value->type);

        if (item.kind == CXCursor_DeclStmt) {
            lower_declarations(frame, item, outer);
        } else {
            lower_statement(frame, item);
        }
    }
    frame_enter(frame, outer);
    frame_locate(frame, statement);
    Stmt *choice = block_add(frame->module, outer, STMT_SWITCH);
    choice->value = value;
    choice->body = cases;
}

static void lower_return(Frame *frame, CXCursor statement)
{
    CXCursor operand = cursor_child(statement, 0);
    Type result = frame->function->result;
    const Expr *value = NULL;

    if (frame->result.record != NULL) {
        record_initialise(frame, &frame->result, clang_getCursorResultType(frame->definition),
                          operand);
    } else if (result != TYPE_VOID) {
        value = expr_cast(frame->module, result, lower_value(frame, operand));
    } else if (!clang_Cursor_isNull(operand)) {
        lower_effects(frame, operand);
    }
    block_add(frame->module, frame->block, STMT_RETURN)->value = value;
}

static void lower_by_kind(Frame *frame, CXCursor statement)
{
    g_autoptr(GArray) children = cursor_children(statement);

    switch (statement.kind) {
    case CXCursor_CompoundStmt:
    case CXCursor_UnexposedStmt: /* one with an attribute or a loop hint */
    case CXCursor_NullStmt:
        for (guint i = 0; i < children->len; i++) {
            lower_statement(frame, g_array_index(children, CXCursor, i));
        }
        break;
    case CXCursor_DeclStmt:
        lower_declarations(frame, statement, frame->block);
        break;
    case CXCursor_IfStmt:
        lower_if(frame, statement);
        break;
    case CXCursor_SwitchStmt:
        lower_switch(frame, statement);
        break;
    case CXCursor_ForStmt:
    case CXCursor_WhileStmt:
    case CXCursor_DoStmt:
        lower_loop(frame, statement);
        break;
    case CXCursor_BreakStmt:
    case CXCursor_ContinueStmt:
        block_add(frame->module, frame->block,
                  statement.kind == CXCursor_BreakStmt ? STMT_BREAK : STMT_CONTINUE);
        break;
    case CXCursor_ReturnStmt:
        lower_return(frame, statement);
        break;
    default:
        refuse_construct(frame, statement);
        break;
    }
}

void lower_bare_statement(Frame *frame, CXCursor statement)
{
    frame->bare_start = cursor_span(statement).start;
    (clang_isExpression(statement.kind) ? lower_effects : lower_by_kind)(frame, statement);
}

/* A nested `parallel for` runs in its work-item, as it does in its thread under OpenMP. */
void lower_statement(Frame *frame, CXCursor statement)
{
    const Source *source = frame->lowering->source;
    const Directive *atomic = source_directive_on(source, statement, DIRECTIVE_ATOMIC);
    /* The statements that a macro makes all start where the directive's own does. */
    bool is_new =
        !frame->lowering->is_for_host && cursor_span(statement).start != frame->bare_start;

    frame_locate(frame, statement);
    if (frame->lowering->refusal != NULL) {
        return;
    }
    if (is_new && atomic != NULL) {
        lower_atomic(frame, statement, atomic);
    } else if (is_new && source_directive_on(source, statement, DIRECTIVE_CRITICAL) != NULL) {
        lower_critical(frame, statement);
    } else {
        lower_bare_statement(frame, statement);
    }
}
