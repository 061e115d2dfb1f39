/* Lowers a statement to a graph of control flow, and has the core structure that. */
#include "translators/image/lower/lower.h"

#include "translators/core/passes/pipelines.h"

#define MAX_CURSORS 200000
#define MAX_DEPTH 400

char *cursor_place(CXCursor cursor)
{
    Span span = cursor_span(cursor);
    g_autofree char *path = string_take(clang_getFileName(span.file));
    g_autofree char *name = g_path_get_basename(path);

    return g_strdup_printf("%s:%u", name, span.line);
}

Unsupported *lowered_add_unsupported(Lowered *lowered, Block *block, const char *place,
                                     const char *reason)
{
    Module *module = lowered->module;
    Unsupported *added = module_allocate(module, sizeof *added);

    *added = (Unsupported){ var_new_array(module, "unsupported", TYPE_I32, expr_i64(module, 1)),
                            place, reason, false };
    g_hash_table_insert(lowered->unsupported, added->array, added);
    block_assign(module, block, expr_element(module, added->array, expr_i64(module, 0)),
                 expr_integer(module, TYPE_I32, 1));
    return added;
}

const Unsupported *lowered_unsupported(const Lowered *lowered, const Stmt *stmt)
{
    return stmt->target != NULL ? g_hash_table_lookup(lowered->unsupported, stmt->target->var)
                                : NULL;
}

Unsupported *unsupported(Lowerer *lowerer, const char *format, ...)
{
    g_autofree char *place = cursor_place(lowerer->place);
    va_list args;

    va_start(args, format);
    g_autofree char *reason = g_strdup_vprintf(format, args);
    va_end(args);
    return lowered_add_unsupported(lowerer->lowered, lowerer->at->code,
                                   module_printf(lowerer->module, "%s", place),
                                   module_printf(lowerer->module, "%s", reason));
}

bool enter_cursor(Lowerer *lowerer, CXCursor cursor)
{
    CXSourceLocation location = clang_getCursorLocation(cursor);

    if (!clang_Location_isInSystemHeader(location) && cursor_span(cursor).file != NULL) {
        lowerer->place = cursor;
        clang_getExpansionLocation(location, NULL, &lowerer->module->position.line,
                                   &lowerer->module->position.column, NULL);
    }
    if (--lowerer->budget < 0 || lowerer->depth > MAX_DEPTH) {
        unsupported(lowerer, "it is too large, once its calls are inlined");
        return false;
    }
    return true;
}

const Expr *hold(Lowerer *lowerer, const Expr *value)
{
    if (value->n_operands == 0) {
        return value;
    }
    const Expr *held = expr_var(lowerer->module, var_new(lowerer->module, "t", value->type));

    block_assign(lowerer->module, lowerer->at->code, held, value);
    return held;
}

void flow_branch(Lowerer *lowerer, const Expr *test, Vertex **yes, Vertex **no)
{
    *yes = vertex_new(lowerer->module, NULL);
    *no = vertex_new(lowerer->module, NULL);
    if (test->kind == EXPR_CONSTANT) {
        g_ptr_array_add(lowerer->at->next, test->integer != 0 ? *yes : *no);
        return;
    }
    lowerer->at->test = test;
    lowerer->at->position = lowerer->module->position;
    g_ptr_array_add(lowerer->at->next, *yes);
    g_ptr_array_add(lowerer->at->next, *no);
}

void flow_jump(Lowerer *lowerer, Vertex *to, Vertex *next)
{
    g_ptr_array_add(lowerer->at->next, to);
    lowerer->at = next != NULL ? next : vertex_new(lowerer->module, NULL);
}

GArray *operands_of(CXCursor cursor)
{
    GArray *children = cursor_children(cursor);

    for (guint i = children->len; i-- > 0;) {
        if (!clang_isExpression(g_array_index(children, CXCursor, i).kind)) {
            g_array_remove_index(children, i);
        }
    }
    return children;
}

CXCursor last_operand(CXCursor cursor)
{
    g_autoptr(GArray) operands = operands_of(cursor);

    return operands->len > 0 ? g_array_index(operands, CXCursor, operands->len - 1)
                             : clang_getNullCursor();
}

static Lowered *lowered_new(CXCursor statement)
{
    Module *module = module_new();
    Lowered *lowered = module_allocate(module, sizeof *lowered);
    g_autofree char *place = cursor_place(statement);

    *lowered = (Lowered){ .module = module,
                          .function = function_new(module, FUNCTION_HOST, "nest", TYPE_VOID),
                          .storages = module_list(module),
                          .unsupported = g_hash_table_new(NULL, NULL),
                          .place = module_printf(module, "%s", place) };
    g_ptr_array_add(module->functions, lowered->function);
    return lowered;
}

Lowered *lower_statement(Classes *classes, CXCursor function, CXCursor statement)
{
    Lowered *lowered = lowered_new(statement);
    Block *body = lowered->function->body;
    g_autoptr(GHashTable) bindings = cursor_table_new(NULL);
    g_autoptr(GHashTable) roots = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) closures = cursor_table_new((GDestroyNotify)g_array_unref);
    Frame frame = { .definition = function,
                    .bindings = bindings,
                    .self_type = type_of(clang_getCursorSemanticParent(function)) };
    Vertex *entry = vertex_new(lowered->module, NULL);
    Lowerer lowerer = { lowered,   lowered->module, classes,  &frame, entry,      statement,
                        statement, roots,           closures, 0,      MAX_CURSORS };

    lower_stmt(&lowerer, statement);
    if (lowerer.budget < 0 || !graph_structure(lowered->module, entry, body)) {
        g_ptr_array_set_size(body, 0);
        lowered_add_unsupported(lowered, body, lowered->place,
                                "it is too large, once its calls are inlined");
    }
    declare_variables(lowered);
    return lowered;
}

void lowered_free(Lowered *lowered)
{
    for (guint i = 0; i < lowered->storages->len; i++) {
        const Storage *storage = lowered->storages->pdata[i];

        g_hash_table_unref(storage->aims);
        g_hash_table_unref(storage->names);
    }
    g_hash_table_unref(lowered->unsupported);
    module_free(lowered->module);
}
