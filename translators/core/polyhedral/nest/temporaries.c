/*
 * Give a variable that lives across a long loop an element for each iteration around it, so that
 * the statements that use it can be moved apart.
 *
 *     before:  for i { let s = 0; for k { s += a[k][i] } b[i] = s }
 *     after:   let s[n]; for i { s[i] = 0; for k { s[i] += a[k][i] } b[i] = s[i] }
 *
 * Any other variable stays private to the statement that holds its uses. First, an array that each
 * iteration fills before it reads it is made that iteration's own.
 */
#include "translators/core/polyhedral/nest/temporaries.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/footprint.h"
#include "translators/core/polyhedral/nest/nest.h"

/* With this many elements, there are independent iterations enough. */
#define ENOUGH_ELEMENTS 16384
#define MAX_BYTES (128 << 20)

typedef struct {
    Module *module;
    const Goal *goal;
    const Model *model;
    Block *declarations;
    int depth;
    const Stmt *loops[AFFINE_MAX_DEPTH];
} Expander;

static void copy_label(const Goal *goal, const Var *from, Var *to)
{
    if (goal->labels != NULL && g_hash_table_contains(goal->labels, from)) {
        g_hash_table_insert(goal->labels, to, g_strdup(g_hash_table_lookup(goal->labels, from)));
    }
}

/* Returns the range of `array` that every iteration fills, and reads nothing but; or NULL. */
static const Box *scratch_box(const Stmt *loop, const Footprint *footprint)
{
    const Box *box = footprint->is_filled != NULL ? footprint->sure_writes->pdata[0] : NULL;

    return box != NULL && footprint->array->rank == 1 && footprint->rank == 1 &&
                   footprint->is_as_declared && !footprint_reads(footprint) &&
                   expr_is_integer(box->first, 0) && loop_keeps(loop, box->end) &&
                   loop_keeps(loop, box->when)
               ? box
               : NULL;
}

static bool passes_slice(const Expr *expr, void *array)
{
    return expr->kind == EXPR_SLICE && expr->var == array;
}

static bool is_fixed_in_place(Stmt *stmt, void *var)
{
    return (stmt->kind == STMT_FOR && stmt->var == var) || walk_own_exprs(stmt, passes_slice, var);
}

static bool reads_element(Stmt *stmt, void *array)
{
    return expr_uses(stmt->value, array);
}

/* The last iteration leaves its copy in the original. */
static void make_private(Module *module, const Goal *goal, Stmt *loop, const Var *array,
                         const Box *box)
{
    const Expr *count = expr_op(module, OP_SELECT, box->when, box->end, expr_i64(module, 0));
    Var *copy = var_new_array(module, array->name, array->type, count);
    const Expr *next =
        expr_binary(module, OP_ADD, expr_cast(module, TYPE_I64, expr_var(module, loop->var)),
                    expr_i64(module, 1));
    const Expr *goes_on =
        expr_binary(module, loop->relation, next, expr_cast(module, TYPE_I64, loop->limit));

    copy_label(goal, array, copy);
    block_redirect(module, loop->body, array, copy, NULL);
    block_declare_first(module, loop->body, copy);
    Block *last = block_if(module, loop->body, expr_op(module, OP_NOT, goes_on, NULL, NULL))->body;
    Stmt *each = block_count(module, last, "e", expr_i64(module, 0), count);
    const Expr *e = expr_var(module, each->var);

    block_assign(module, each->body, expr_element(module, (Var *)array, e),
                 expr_element(module, copy, e));
}

typedef struct {
    const Block *whole;
    const Goal *goal;
    Module *module;
} Privatiser;

static bool changes_within(const Expr *expr, void *whole)
{
    return expr->kind == EXPR_VAR &&
           (block_declares(whole, expr->var) || block_writes(whole, expr->var));
}

static bool has_scratch(const Stmt *loop)
{
    g_autoptr(GPtrArray) used = block_free_vars(loop->body);

    for (guint i = 0; i < used->len; i++) {
        Var *var = used->pdata[i];

        if (var->rank == 1 && block_writes(loop->body, var) &&
            walk_stmts(loop->body, reads_element, var)) {
            return true;
        }
    }
    return false;
}

static void privatise_arrays(const Privatiser *privatiser, Block *block)
{
    Module *module = privatiser->module;

    for (guint i = 0; i < block->len; i++) {
        Stmt *loop = block->pdata[i];

        privatise_arrays(privatiser, loop->body);
        privatise_arrays(privatiser, loop->otherwise);
        bool counts_up = loop->kind == STMT_FOR && loop->declares &&
                         expr_is_integer(loop->step, 1) &&
                         (loop->relation == OP_LT || loop->relation == OP_LE) &&
                         loop_keeps(loop, loop->limit) && !block_may_leave(loop->body);
        const GPtrArray *footprints =
            counts_up && has_scratch(loop) ? footprints_find(module, loop->body) : NULL;

        for (guint k = 0; footprints != NULL && k < footprints->len; k++) {
            const Footprint *footprint = footprints->pdata[k];
            const Box *box = scratch_box(loop, footprint);

            if (box != NULL && walk_stmts(loop->body, reads_element, (Var *)footprint->array) &&
                !walk_stmts(loop->body, is_fixed_in_place, (Var *)footprint->array) &&
                !walk_expr(box->end, changes_within, (Block *)privatiser->whole) &&
                !walk_expr(box->when, changes_within, (Block *)privatiser->whole)) {
                module->position = loop->position;
                make_private(module, privatiser->goal, loop, footprint->array, box);
            }
        }
    }
}

typedef struct {
    const Var *from;
    Var *to;
    int n_added;
    const Expr *subscripts[IR_MAX_RANK];
} Expansion;

static const Expr *add_subscripts(Module *module, const Expr *expr, void *context)
{
    Expansion expansion = *(const Expansion *)context;

    if (expr->var != expansion.from) {
        return expr;
    }
    for (int i = 0; i < expr->n_operands; i++) {
        expansion.subscripts[expansion.n_added + i] = expr->operands[i];
    }
    return expr_access(module, EXPR_ELEMENT, expansion.to, expansion.to->rank,
                       expansion.subscripts);
}

static void prepend(const Expr **list, int count, const Expr *item)
{
    for (int i = count; i > 0; i--) {
        list[i] = list[i - 1];
    }
    list[0] = item;
}

/* Adds a dimension for each loop, from the innermost outwards, while that is useful. */
static Expansion plan_expansion(const Expander *expander, const Stmt *declaration)
{
    Module *module = expander->module;
    const Var *var = declaration->var;
    Expansion expansion = { .from = var, .to = var_new(module, var->name, var->type) };
    Var *array = expansion.to;
    double elements = var->rank > 0 ? sizes_guess(module, expander->goal, var->extents[0]) : 1;

    array->rank = var->rank;
    array->extents[0] = var->extents[0];
    for (int dim = expander->depth;
         dim-- > 0 && array->rank < IR_MAX_RANK && elements < ENOUGH_ELEMENTS;) {
        const Expr *low = NULL;
        const Expr *extent =
            sizes_extent(module, expander->goal,
                         g_hash_table_lookup(expander->model->domains, declaration), dim, &low);

        elements *= extent != NULL ? sizes_guess(module, expander->goal, extent) : MAX_BYTES;
        if (elements * (double)type_size(var->type) >= MAX_BYTES) {
            break;
        }
        prepend(array->extents, array->rank++, extent);
        prepend(expansion.subscripts, expansion.n_added++,
                expr_binary(
                    module, OP_SUB,
                    expr_cast(module, TYPE_I64, expr_var(module, expander->loops[dim]->var)), low));
    }
    if (array->rank == 0) {
        array->extents[array->rank++] = expr_i64(module, 1);
        expansion.subscripts[0] = expr_i64(module, 0);
    }
    return expansion;
}

static bool outlives_a_loop(const Expander *expander, const Block *block, guint index)
{
    for (guint i = block_last_use(block, index); i > index; i--) {
        if (stmt_has_long_loop(expander->model, expander->goal, block->pdata[i])) {
            return true;
        }
    }
    return expander->depth == 0;
}

static bool is_not_invariant(const Expr *expr, void *model)
{
    return expr->var != NULL &&
           !g_hash_table_contains(((const Model *)model)->affine.invariants, expr->var);
}

static bool can_expand(const Expander *expander, const Block *block, const Stmt *declaration)
{
    const Var *var = declaration->var;

    return var->rank <= 1 && (expander->depth == 0 || expander->goal->may[MAY_EXPAND]) &&
           !walk_expr(var->extents[0], is_not_invariant, (Model *)expander->model) &&
           (declaration->value == NULL || declaration->value->kind != EXPR_CALL ||
            !function_has_effects(declaration->value->callee)) &&
           !walk_stmts(block, is_fixed_in_place, (Var *)var);
}

/* Returns whether the declaration has left the block. */
static bool expand(const Expander *expander, Block *block, guint index)
{
    Module *module = expander->module;
    Stmt *declaration = block->pdata[index];
    Expansion expansion = plan_expansion(expander, declaration);

    if (expansion.n_added == 0 && expander->depth > 0) {
        return false;
    }
    copy_label(expander->goal, expansion.from, expansion.to);
    block_declare(module, expander->declarations, expansion.to, NULL);
    if (declaration->value != NULL) {
        declaration->kind = STMT_ASSIGN;
        declaration->target = expr_var(module, g_steal_pointer(&declaration->var));
    } else {
        g_ptr_array_remove_index(block, index);
    }
    rewrite_exprs(module, block, add_subscripts, &expansion);
    return true;
}

/* What lies within the life of a variable that stays is one statement, and is left alone. */
static void expand_within(Expander expander, Block *block)
{
    for (guint i = 0; i < block->len && !block_may_leave(block);) {
        Stmt *stmt = block->pdata[i];
        Expander inside = expander;

        expander.module->position = stmt->position;
        if (stmt->kind == STMT_DECLARE) {
            bool has_left = g_hash_table_contains(expander.model->domains, stmt) &&
                            outlives_a_loop(&expander, block, i) &&
                            can_expand(&expander, block, stmt) && expand(&expander, block, i);

            i = has_left ? i : block_last_use(block, i) + 1;
            continue;
        }
        if (stmt_is_open(expander.model, stmt)) {
            if (stmt->kind == STMT_FOR) {
                inside.loops[inside.depth++] = stmt;
            }
            expand_within(inside, stmt->body);
            expand_within(inside, stmt->otherwise);
        }
        i++;
    }
}

void temporaries_expand(Module *module, Block *block, const Goal *goal, Block *declarations)
{

    if (goal->may[MAY_EXPAND]) {
        privatise_arrays(&(Privatiser){ block, goal, module }, block);
    }
    g_autoptr(Model) model = model_new(module, block);

    model_renew(model);
    expand_within(
        (Expander){ .module = module, .goal = goal, .model = model, .declarations = declarations },
        block);
}
