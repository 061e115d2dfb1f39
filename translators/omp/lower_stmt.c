/* Lowers statements other than loops, and the directives inside a region. */
#include "translators/core/walk.h"
#include "translators/omp/lower.h"
#include "translators/omp/usage.h"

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

    if (result != TYPE_VOID) {
        value = expr_cast(frame->module, result, lower_value(frame, operand));
    } else if (!clang_Cursor_isNull(operand)) {
        lower_effects(frame, operand);
    }
    block_add(frame->module, frame->block, STMT_RETURN)->value = value;
}

static const Expr *name_old_value(Module *module, const Expr *expr, void *context)
{
    const Stmt *atomic = context;

    return expr_equal(expr, atomic->target) ? expr_var(module, atomic->var) : expr;
}

/* Every form of update lowers to one last store, whose value reads the target again. */
static void lower_atomic(Frame *frame, CXCursor statement)
{
    guint n_before = frame->block->len;

    lower_effects(frame, statement);
    Stmt *store = frame->block->len > n_before ? frame->block->pdata[frame->block->len - 1] : NULL;
    if (store == NULL || store->kind != STMT_ASSIGN) {
        refuse(frame, statement, "this form of 'omp atomic' is not translated");
    } else if (store->target->kind == EXPR_ELEMENT && type_size(store->target->type) < 4) {
        refuse(frame, statement, "a device has no atomic update of under 32 bits");
    } else if (store->target->kind == EXPR_ELEMENT) { /* a private scalar needs nothing */
        store->kind = STMT_ATOMIC;
        store->var = var_new(frame->module, "old", store->target->type);
        store->value = rewrite_expr(frame->module, store->value, name_old_value, store);
    }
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

/* A nested `parallel for` runs in its work-item, as it does in its thread under OpenMP. */
void lower_statement(Frame *frame, CXCursor statement)
{
    const Mark *mark = source_directive_on(frame->lowering->source, statement);

    frame_locate(frame, statement);
    if (frame->lowering->refusal != NULL) {
        return;
    }
    if (mark != NULL && mark->directive->kind == DIRECTIVE_ATOMIC) {
        lower_atomic(frame, statement);
    } else if (clang_isExpression(statement.kind)) {
        lower_effects(frame, statement);
    } else {
        lower_by_kind(frame, statement);
    }
}
