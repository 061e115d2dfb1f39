/*
 * Count the trips of a `while`, and give each integer that moves in equal steps a closed form. This
 * is what turns a walking pointer into a subscript.
 *
 *     before:  while true { let t = n; set n = t - 1; if (t <= 0) { break } a[p] = 0; set p = p + 4
 * } after:   let n0 = n; let p0 = p; let trips = max(n, 0) for k in [0, trips) { set n = n0 - k;
 * set p = p0 + 4 * k; (the body, less its test) } set n = n0 - trips; set p = p0 + 4 * trips; (what
 * stood before the test)
 *
 * Unlike pass_count_loops(), it needs no counter in the source, and follows any number of
 * variables.
 *
 * Needs:  what pass_if_convert() leaves; no calls, and no returns.
 * Leaves: assignments for pass_evaluate_symbolically() to use, and pass_dce() to remove.
 */
#include "translators/core/analysis/linear.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/loop/loop.h"
#include "translators/core/passes/loop/recurrences.h"

/* `if (a || b) break` is two tests, of which the first may count. */
static void split_tests(Module *module, Block *body)
{
    for (guint i = 0; i < body->len;) {
        Stmt *test = body->pdata[i];
        const Expr *either = test->value;

        if (test->kind == STMT_IF && either->kind == EXPR_OP && either->op == OP_OR &&
            test->otherwise->len == 0 && test->body->len == 1 &&
            ((const Stmt *)test->body->pdata[0])->kind == STMT_BREAK) {
            Stmt *second = block_add_copy(module, module_list(module), test);

            test->value = either->operands[0];
            second->value = either->operands[1];
            g_ptr_array_insert(body, (gint)i + 1, second);
        } else {
            i++;
        }
    }
}

static void note_breaks(Module *module, Block *block, const Expr *has_left)
{
    for (guint i = block->len; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];
        Block *note = module_list(module);

        if (stmt->kind == STMT_BREAK) {
            block_assign(module, note, has_left, expr_integer(module, TYPE_BOOL, true));
            g_ptr_array_insert(block, (gint)i, note->pdata[0]);
        } else if (stmt->kind == STMT_IF) {
            note_breaks(module, stmt->body, has_left);
            note_breaks(module, stmt->otherwise, has_left);
        }
    }
}

/* Sets the variables that have steps to what they hold after `count`, and declares the heads. */
static void add_closed_forms(Module *module, const Trip *trip, const GPtrArray *firsts,
                             const Expr *count, Block *block)
{
    for (guint i = 0; i < trip->carried->len; i++) {
        const Carried *carried = trip->carried->pdata[i];
        const Expr *var = expr_var(module, carried->var);

        if (carried->step != NULL) {
            block_assign(module, block, var,
                         carried_after(module, carried, firsts->pdata[i], count));
        }
        block_declare(module, block, carried->head->var, var);
    }
}

/* The loop takes the name of the first variable that its test moves. */
static const char *name_for(const Trip *trip)
{
    for (guint i = 0; i < trip->carried->len; i++) {
        const Carried *carried = trip->carried->pdata[i];

        if (stmt_head_uses(trip->body->pdata[trip->test], carried->head->var)) {
            return carried->var->name;
        }
    }
    return "k";
}

static Block *count_loop(Module *module, const Trip *trip, const Expr *count)
{
    bool tests_last = trip->test + 1 == trip->body->len;
    Block *block = module_list(module);
    Block *after = module_list(module);
    GPtrArray *firsts = trip_keep_firsts(module, trip, block);
    const Expr *has_left = block_let(module, block, "left", expr_integer(module, TYPE_BOOL, false));
    const Expr *trips = block_let(
        module, block, "trips",
        expr_binary(module, OP_ADD, count, expr_integer(module, count->type, tests_last)));
    const Stmt *counted =
        block_count(module, block, name_for(trip), expr_integer(module, trips->type, 0), trips);

    add_closed_forms(module, trip, firsts, trips, after);
    for (guint i = 0; !tests_last && i < trip->test; i++) {
        g_ptr_array_add(after, trip->body->pdata[i]);
    }
    block_add_fresh_copy(module, block_if(module, block, expr_not(module, has_left))->body, after);

    add_closed_forms(module, trip, firsts, expr_var(module, counted->var), counted->body);
    g_ptr_array_remove_index(trip->body, trip->test);
    g_ptr_array_extend(counted->body, trip->body, NULL, NULL);
    note_breaks(module, counted->body, has_left);
    return block;
}

static Block *try_loop(Module *module, Stmt *loop)
{
    Trip trip;

    split_tests(module, loop->body);
    if (!trip_follow(module, loop, &trip)) {
        return NULL;
    }
    trip_find_steps(module, &trip);
    module->position = loop->position;
    const Expr *count = trip_count(module, &trip);

    return count != NULL ? count_loop(module, &trip, count) : NULL;
}

/* Inner loops come first, since their closed forms are the steps of the outer ones. */
static bool count_in(Module *module, Block *block)
{
    bool has_changed = false;

    for (guint i = block->len; i-- > 0;) {
        Stmt *stmt = block->pdata[i];

        has_changed |= count_in(module, stmt->body);
        has_changed |= count_in(module, stmt->otherwise);
        const Block *counted = stmt->kind == STMT_WHILE ? try_loop(module, stmt) : NULL;

        if (counted != NULL) {
            block_replace(block, i, counted);
            has_changed = true;
        }
    }
    return has_changed;
}

bool pass_induction(Module *module)
{
    return count_in(module, module_entry(module)->body);
}
