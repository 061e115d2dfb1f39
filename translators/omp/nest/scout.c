/*
 * A loop cannot be taken back once it has stored its results. So one with error paths is preceded
 * by its scout: a program slice that stores nothing but whether an iteration would reach one.
 */
#include "translators/core/analysis/updates.h"
#include "translators/core/cfg/jumps.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/text.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/footprint.h"
#include "translators/core/passes/scalar/scalar.h"
#include "translators/omp/nest/nest.h"

static bool sets(const Stmt *stmt, const Var *failed)
{
    return stmt->kind == STMT_ASSIGN && stmt->target->var == failed;
}

/* With `leaves`, the iteration ends at each error path; else the paths go. */
static void edit_paths(Module *module, Block *block, const Var *failed, bool leaves)
{
    for (guint i = block->len; i-- > 0;) {
        const Stmt *stmt = block->pdata[i];
        Block *instead = leaves ? block_of(module, stmt) : module_list(module);

        edit_paths(module, stmt->body, failed, leaves);
        edit_paths(module, stmt->otherwise, failed, leaves);
        if (sets(stmt, failed) && leaves) {
            block_add(module, instead, STMT_RETURN);
        }
        if (sets(stmt, failed)) {
            block_replace(block, i, instead);
        }
    }
}

/* What comes after the last error path has no bearing on any. */
static void cut_short(Module *module, Block *block, const Var *failed)
{
    while (block->len > 0 &&
           !block_writes(block_of(module, block->pdata[block->len - 1]), failed)) {
        g_ptr_array_remove_index(block, block->len - 1);
    }
    Stmt *last = block->len > 0 ? block->pdata[block->len - 1] : NULL;

    if (last != NULL && (last->is_parallel || last->kind == STMT_IF)) {
        cut_short(module, last->body, failed);
        cut_short(module, last->otherwise, failed);
    }
}

static void end_iterations(Module *module, Block *block, const Var *failed)
{
    bool is_iteration = true;

    for (guint i = 0; i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        if (stmt->is_parallel) {
            g_ptr_array_set_size(stmt->reductions, 0);
            end_iterations(module, stmt->body, failed);
            is_iteration = false;
        }
    }
    if (is_iteration) {
        edit_paths(module, block, failed, true);
        block_remove_jumps(module, block, STMT_RETURN);
    }
}

/* Returns false unless the array is known to hold a range with all that is used of it. */
static bool find_range(Module *module, const Var *array, const Footprint *footprint,
                       const Expr **first, const Expr **end)
{
    if (footprint_is_bounded(footprint) && footprint->is_in_bounds && footprint->is_true == NULL) {
        footprint_hull(module, footprint, first, end);
        return true;
    }
    *first = expr_i64(module, 0);
    *end = array->extents[0] != NULL ? expr_count(module, array) : NULL;
    return *end != NULL;
}

/* The scout writes a copy in the place of each array. Most are then seen to be dead. */
static const Var *shadow_array(Module *module, Var *array, const Footprint *footprint,
                               GPtrArray *fills)
{
    Block *body = module_entry(module)->body;
    const Expr *zero = expr_i64(module, 0);
    const Expr *first = NULL;
    const Expr *end = NULL;
    bool is_known = find_range(module, array, footprint, &first, &end);
    const Expr *count =
        is_known ? expr_binary(module, OP_MAX, expr_binary(module, OP_SUB, end, first), zero)
                 : zero;
    Var *shadow = var_new_array(module, "shadow", array->type, count);
    Stmt *fill = is_known ? block_count(module, module_list(module), "e", zero, count) : NULL;

    block_redirect(module, body, array, shadow, expr_binary(module, OP_SUB, zero, first));
    block_declare_first(module, body, shadow);
    if (fill != NULL) {
        fill->is_parallel = true;
        fill->value = first;
        fill->limit = end;
        block_assign(module, fill->body,
                     expr_element(module, shadow,
                                  expr_binary(module, OP_SUB, expr_var(module, fill->var), first)),
                     expr_element(module, array, expr_var(module, fill->var)));
    }
    g_ptr_array_add(fills, fill);
    return shadow;
}

static void insert_after_declaration(Block *body, const Var *array, Stmt *stmt)
{
    for (guint i = 0; i < body->len; i++) {
        if (((const Stmt *)body->pdata[i])->var == array) {
            g_ptr_array_insert(body, (gint)i + 1, stmt);
        }
    }
}

static void slice(Frame *frame, Module *module, const Var *failed)
{
    const Function *function = module_entry(module);
    const GPtrArray *footprints = footprints_find(module, function->body);
    GPtrArray *shadows = module_list(module);
    GPtrArray *fills = module_list(module);
    g_autoptr(GPtrArray) captures = g_ptr_array_new();

    cut_short(module, function->body, failed);
    block_flatten(module, function->body);
    for (guint i = 0; i < function->params->len; i++) {
        Var *array = function->params->pdata[i];

        if (array != failed && array->rank > 0 && block_writes(function->body, array)) {
            g_ptr_array_add(
                captures,
                frame_capture_of(frame, &(View){ .array = frame->function->params->pdata[i] }));
            g_ptr_array_add(shadows, (Var *)shadow_array(module, array,
                                                         footprint_of(footprints, array), fills));
        }
    }
    end_iterations(module, function->body, failed);
    block_dce(function->body);
    for (guint i = 0; i < shadows->len; i++) {
        const Capture *capture = captures->pdata[i];

        if (block_declares(function->body, shadows->pdata[i]) &&
            (fills->pdata[i] == NULL || capture->reduction != NULL || capture->is_guarded ||
             block_has_atomic(function->body, shadows->pdata[i]))) {
            refuse(frame, g_array_index(frame->failures, Failure, 0).cause,
                   "whether this is reached depends on what the loop does to '%s'", capture->text);
        } else {
            insert_after_declaration(function->body, shadows->pdata[i], fills->pdata[i]);
        }
    }
}

Module *scout_split_off(Frame *frame)
{
    if (frame->failed == NULL || !block_writes(frame->function->body, frame->failed->binding.var)) {
        return NULL;
    }
    g_autoptr(GError) error = NULL;
    Module *scout = module_copy(frame->module, &error);

    if (scout == NULL) {
        refuse(frame, frame->body, "a fault in the translator: %s", error->message);
        return NULL;
    }
    Function *function = module_entry(scout);

    function->name = module_keep_name(scout, module_printf(scout, "%s_scout", function->name));
    slice(frame, scout, function->params->pdata[frame->failed->first_param]);
    edit_paths(frame->module, frame->function->body, frame->failed->binding.var, false);
    block_dce(frame->function->body);
    if (frame->function->body->len == 0) { /* all that it does is check */
        nest_add_once(&(Nest){ .frame = frame });
    }
    return scout;
}
