/* Replaces jumps by nesting, and switches by tests. */
#include "translators/core/cfg/jumps.h"

#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

typedef struct {
    Module *module;
    StmtKind kind;
    Var *flag; /* set once the jump is taken; NULL until it is needed */
} Removal;

static bool always_leaves(const Block *block)
{
    const Stmt *last = block->len > 0 ? block->pdata[block->len - 1] : NULL;

    return last != NULL &&
           (last->kind == STMT_BREAK || last->kind == STMT_CONTINUE || last->kind == STMT_RETURN ||
            (last->kind == STMT_IF && always_leaves(last->body) && always_leaves(last->otherwise)));
}

static const Expr *flag_of(Removal *removal)
{
    if (removal->flag == NULL) {
        removal->flag = var_new(removal->module, "has_left", TYPE_BOOL);
    }
    return expr_var(removal->module, removal->flag);
}

static void set_flag(Removal *removal, Block *block)
{
    block_assign(removal->module, block, flag_of(removal),
                 expr_integer(removal->module, TYPE_BOOL, true));
}

static bool jumps(const Removal *removal, const Stmt *stmt)
{
    return block_leaves_by(block_of(removal->module, stmt), removal->kind);
}

/* Within a loop or a switch, the jump sets the flag and breaks out of that. */
static void break_instead(Removal *removal, Block *block)
{
    Module *module = removal->module;

    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];
        Block *instead = module_list(module);

        if (stmt->kind == removal->kind) {
            set_flag(removal, instead);
            block_add(module, instead, STMT_BREAK);
            block_replace(block, i, instead);
        } else if (jumps(removal, stmt)) {
            break_instead(removal, stmt->body);
            break_instead(removal, stmt->otherwise);
            g_ptr_array_add(instead, stmt);
            if (stmt->kind != STMT_IF && stmt->kind != STMT_CASE) {
                block_add(module, block_if(module, instead, flag_of(removal))->body, STMT_BREAK);
            }
            block_replace(block, i, instead);
        }
    }
}

static void remove_from(Removal *removal, Block *block, bool needs_flag);

static void remove_from_sides(Removal *removal, Stmt *branch, bool needs_flag)
{
    Block *body = branch->body;

    remove_from(removal, branch->body, needs_flag);
    remove_from(removal, branch->otherwise, needs_flag);
    if (body->len == 0) {
        branch->value = expr_not(removal->module, branch->value);
        branch->body = branch->otherwise;
        branch->otherwise = body;
    }
}

/* `needs_flag` if code after the block has to know whether the jump was taken. */
static void remove_from(Removal *removal, Block *block, bool needs_flag)
{
    Module *module = removal->module;
    Block *rest = module_list(module);
    guint at = 0;

    while (at < block->len && !jumps(removal, block->pdata[at])) {
        at++;
    }
    if (at == block->len) {
        return;
    }
    Stmt *stmt = block->pdata[at];

    for (guint i = at + 1; i < block->len; i++) {
        g_ptr_array_add(rest, block->pdata[i]);
    }
    g_ptr_array_set_size(block, (gint)at + (stmt->kind != removal->kind));
    if (stmt->kind == STMT_IF && (always_leaves(stmt->body) || always_leaves(stmt->otherwise))) {
        g_ptr_array_extend(always_leaves(stmt->body) ? stmt->otherwise : stmt->body, rest, NULL,
                           NULL);
        g_ptr_array_set_size(rest, 0);
    }
    if (stmt->kind == STMT_IF) {
        remove_from_sides(removal, stmt, needs_flag || rest->len > 0);
    } else if (stmt->kind != removal->kind) {
        break_instead(removal, stmt->body);
    } else if (needs_flag) {
        set_flag(removal, block);
    }
    if (stmt->kind != removal->kind && rest->len > 0) {
        block_if(module, block, expr_not(module, flag_of(removal)))->body = rest;
        remove_from(removal, rest, needs_flag);
    }
}

void block_remove_jumps(Module *module, Block *block, StmtKind kind)
{
    Removal removal = { module, kind, NULL };

    remove_from(&removal, block, false);
    if (removal.flag != NULL) {
        block_declare_first(module, block, removal.flag);
        ((Stmt *)block->pdata[0])->value = expr_integer(module, TYPE_BOOL, false);
    }
}

static const Stmt *case_at(const Stmt *choice, guint index)
{
    return choice->body->pdata[index];
}

/* Returns the test for the cases from `first` to `last`, in which a run of values is one range. */
static const Expr *test_for(Module *module, const Stmt *choice, guint first, guint last)
{
    const Expr *low = case_at(choice, first)->value;
    guint end = first;

    while (end < last && case_at(choice, end)->value->integer < INT32_MAX &&
           case_at(choice, end)->value->integer >= 0 &&
           case_at(choice, end + 1)->value->integer == case_at(choice, end)->value->integer + 1) {
        end++;
    }
    end = end > first + 2 ? end : first;
    const Expr *test =
        end == first
            ? expr_binary(module, OP_EQ, choice->value, low)
            : expr_binary(module, OP_AND, expr_binary(module, OP_GE, choice->value, low),
                          expr_binary(module, OP_LE, choice->value, case_at(choice, end)->value));

    return end < last ? expr_binary(module, OP_OR, test, test_for(module, choice, end + 1, last))
                      : test;
}

/* Appends what runs from a case on, as far as it falls through. */
static void add_from_case(Module *module, Block *block, const Stmt *choice, guint first)
{
    for (guint i = first; i < choice->body->len && !always_leaves(block); i++) {
        for (guint k = 0; k < case_at(choice, i)->body->len; k++) {
            block_add_copy(module, block, case_at(choice, i)->body->pdata[k]);
        }
    }
}

static Block *expand(Module *module, const Stmt *choice)
{
    Block *chain = module_list(module);
    Block *rest = chain;
    guint fallback = choice->body->len;

    module->position = choice->position;
    for (guint first = 0, last = 0; last < choice->body->len; last++) {
        fallback = case_at(choice, last)->value == NULL ? last : fallback;
        if (case_at(choice, last)->body->len == 0 && last + 1 < choice->body->len) {
            continue;
        }
        if (fallback < first || fallback > last) {
            const Stmt *branch = block_if(module, rest, test_for(module, choice, first, last));

            add_from_case(module, branch->body, choice, last);
            rest = branch->otherwise;
        }
        first = last + 1;
    }
    add_from_case(module, rest, choice, fallback);
    block_remove_jumps(module, chain, STMT_BREAK);
    return chain;
}

void block_expand_switches(Module *module, Block *block)
{
    for (guint i = block->len; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];

        block_expand_switches(module, stmt->body);
        block_expand_switches(module, stmt->otherwise);
        if (stmt->kind == STMT_SWITCH) {
            block_replace(block, i, expand(module, stmt));
        }
    }
}
