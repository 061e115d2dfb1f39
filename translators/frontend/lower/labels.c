/* Lowers a `goto` that leads forwards. Until its label comes, it is a `return` that is kept track
 * of. */
#include "translators/core/cfg/jumps.h"
#include "translators/core/ir/walk.h"
#include "translators/frontend/lower/lower.h"

struct Label {
    CXSourceLocation location;
    const Activation *activation;
    Block *block; /* NULL once it has been passed */
    guint first;  /* statement of that which belongs to the label's own block */
    GPtrArray *jumps;
};

guint labels_open(Lowerer *lowerer, const GArray *statements)
{
    guint n_outer = lowerer->labels->len;

    for (guint i = 0; i < statements->len; i++) {
        for (CXCursor statement = g_array_index(statements, CXCursor, i);
             statement.kind == CXCursor_LabelStmt; statement = cursor_last_child(statement)) {
            Label *label = module_allocate(lowerer->module, sizeof *label);

            *label = (Label){ clang_getCursorLocation(statement), lowerer->activation,
                              lowerer->block, lowerer->block->len, module_list(lowerer->module) };
            g_ptr_array_add(lowerer->labels, label);
        }
    }
    return n_outer;
}

void labels_close(Lowerer *lowerer, guint n_outer)
{
    g_ptr_array_set_size(lowerer->labels, (gint)n_outer);
}

static Label *find_label(const Lowerer *lowerer, CXCursor statement)
{
    for (guint i = 0; i < lowerer->labels->len; i++) {
        Label *label = lowerer->labels->pdata[i];

        if (label->block != NULL && label->activation == lowerer->activation &&
            clang_equalLocations(label->location, clang_getCursorLocation(statement))) {
            return label;
        }
    }
    return NULL;
}

/* What is skipped is nested, and its declarations with it, so those have to be implicit. */
void lower_goto(Lowerer *lowerer, CXCursor statement)
{
    const Label *label = find_label(lowerer, clang_getCursorReferenced(cursor_child(statement, 0)));

    if (label == NULL || !lowerer->module->has_implicit_vars) {
        unsupported_cursor(lowerer, statement);
    } else {
        g_ptr_array_add(label->jumps, block_add(lowerer->module, lowerer->block, STMT_RETURN));
    }
}

/* Other jumps of that kind pass for barriers meanwhile, which a front end never makes. */
static bool swap_others(Stmt *stmt, void *jumps)
{
    if (stmt->kind == STMT_BARRIER ||
        (stmt->kind == STMT_RETURN && !g_ptr_array_find(jumps, stmt, NULL))) {
        stmt->kind = stmt->kind == STMT_RETURN ? STMT_BARRIER : STMT_RETURN;
    }
    return false;
}

void lower_label(Lowerer *lowerer, CXCursor statement)
{
    Label *label = find_label(lowerer, statement);

    if (label == NULL) {
        return;
    }
    Block *block = g_steal_pointer(&label->block);
    Block *before = module_list(lowerer->module);

    while (block->len > label->first) {
        g_ptr_array_add(before, g_ptr_array_steal_index(block, label->first));
    }
    walk_stmts(before, swap_others, label->jumps);
    block_remove_jumps(lowerer->module, before, STMT_RETURN);
    walk_stmts(before, swap_others, label->jumps);
    g_ptr_array_extend(block, before, NULL, NULL);
}
