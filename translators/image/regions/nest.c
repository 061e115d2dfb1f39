/* Makes one perfect nest of a mode, and confirms with the model that it is parallel. */
#include "translators/image/regions/region.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/simplify.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/conditions.h"
#include "translators/core/model/dependence.h"
#include "translators/core/model/inputs.h"
#include "translators/core/passes/pipelines.h"

/* A nest that always has fewer iterations is left alone. */
#define LEAST_ITERATIONS 256

/* An object that is no smaller is taken to hold a table, and not to be the first of many pixels. */
#define LEAST_TABLE_BYTES 64

static const Unsupported *sure_unsupported(const Region *region, const Block *block)
{
    const Unsupported *found = NULL;

    for (guint i = 0; found == NULL && i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];

        found = stmt->kind == STMT_IF  ? NULL
                : stmt->target != NULL ? lowered_unsupported(region->lowered, stmt)
                                       : sure_unsupported(region, stmt->body);
    }
    return found;
}

static bool is_image_store(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    const Storage *storage = stmt->target != NULL ? storage_of(stmt->target->var) : NULL;

    return storage != NULL && storage->is_host;
}

static bool stores_images(Module *module, const Stmt *stmt)
{
    return walk_stmts(block_of(module, stmt), is_image_store, NULL);
}

static bool is_long(Stmt *stmt, void *iterations)
{
    if (stmt->kind == STMT_FOR) {
        *(double *)iterations *=
            stmt->limit->kind == EXPR_CONSTANT ? (double)stmt->limit->integer : LEAST_ITERATIONS;
    }
    return stmt->kind == STMT_WHILE || *(double *)iterations >= LEAST_ITERATIONS;
}

static bool add_pointer_output(const Region *region, Mode *mode, Output *output,
                               const GPtrArray *all)
{
    for (guint i = 0; i < all->len; i++) {
        const Output *which = all->pdata[i];
        int64_t id = which->value->kind == EXPR_CONSTANT ? which->value->integer : 0;

        if (which->cell->part == PART_WHICH && which->cell->storage == output->cell->storage &&
            which->cell->offset == output->cell->offset && id > 0) {
            output->pointee = region->lowered->storages->pdata[id - 1];
        }
    }
    g_ptr_array_add(mode->outputs, output);
    return (output->pointee != NULL && output->pointee->is_host) ||
           mode_refuse(region, mode,
                       "it leaves a pointer in '%s' that cannot be worked out beforehand",
                       storage_label(region->module, output->cell->storage, output->cell->offset));
}

/* This is the paper's hoisting: a value that outlives the loop has to follow from the inputs. */
static bool take_outputs(const Region *region, Mode *mode)
{
    Block *body = mode->function->body;
    GPtrArray *all = module_list(region->module);
    bool ok = true;

    for (guint i = 0; i < body->len;) {
        const Stmt *stmt = body->pdata[i];
        const Cell *cell =
            stmt->target != NULL ? g_hash_table_lookup(region->outputs, stmt->target->var) : NULL;
        Output *output = module_allocate(region->module, sizeof *output);

        if (cell == NULL) {
            i++;
            continue;
        }
        if (!region_keeps(region, stmt->value)) {
            return mode_refuse(region, mode,
                               "'%s' outlives the loop, with a value that is not known beforehand",
                               storage_label(region->module, cell->storage, cell->offset));
        }
        *output = (Output){ cell, stmt->value, NULL };
        g_ptr_array_add(all, output);
        g_ptr_array_remove_index(body, i);
    }
    for (guint i = 0; ok && i < all->len; i++) {
        Output *output = all->pdata[i];

        if (output->cell->part == PART_OFFSET) {
            ok = add_pointer_output(region, mode, output, all);
        } else if (output->cell->part != PART_WHICH) {
            g_ptr_array_add(mode->outputs, output);
        }
    }
    return ok;
}

/* Returns the only statement that stores to an image, if there is one and it is a counted loop. */
static Stmt *find_loop(const Region *region, Mode *mode, const Block *block, bool explains)
{
    Stmt *found = NULL;
    const char *flaw = "it stores to no array";

    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];

        if (stores_images(region->module, stmt)) {
            flaw = found != NULL              ? "it is more than one nest of loops"
                   : stmt->kind == STMT_WHILE ? "its trips cannot be counted before it starts"
                   : stmt->kind != STMT_FOR
                       ? "it stores outside its loops, or decides on data whether they run"
                       : NULL;
            found = stmt;
        }
        if (found != NULL && flaw != NULL) {
            break;
        }
    }
    if (flaw != NULL && explains) {
        mode_refuse(region, mode, "%s", flaw);
    }
    return flaw == NULL ? found : NULL;
}

/* Moves what stands before `loop`, the last statement of `block`, to the start of its body. */
static bool sink_into(Module *module, Block *block, Stmt *loop, const Block *whole)
{
    Block *before = module_list(module);

    g_ptr_array_extend(before, block, NULL, NULL);
    g_ptr_array_remove(before, loop);
    g_autoptr(GPtrArray) read = block_free_vars(before);
    g_autoptr(GPtrArray) used = block_free_vars(block_of(module, loop));
    bool can = block->pdata[block->len - 1] == loop && !block_may_leave(before);

    for (guint i = 0; can && i < read->len; i++) {
        can = !block_writes(whole, read->pdata[i]) || block_declares(whole, read->pdata[i]);
    }
    for (guint i = 0; can && i < used->len; i++) {
        can = !block_declares(before, used->pdata[i]) ||
              !(block_writes(loop->body, used->pdata[i]) || stmt_head_uses(loop, used->pdata[i]));
    }
    if (can) {
        g_ptr_array_extend(before, loop->body, NULL, NULL);
        loop->body = before;
        g_ptr_array_remove_range(block, 0, block->len - 1);
    }
    return can;
}

/* Returns what one trip of `loop` may leave for the next: a scalar, or a private array. */
static const Var *carried_by(const Stmt *loop)
{
    g_autoptr(GPtrArray) used = block_free_vars(loop->body);

    for (guint i = 0; i < used->len; i++) {
        const Var *var = used->pdata[i];

        if (block_writes(loop->body, var) &&
            (var->rank == 0 || (storage_of(var) != NULL && !storage_of(var)->is_host))) {
            return var;
        }
    }
    return NULL;
}

static bool check_form(const Region *region, Mode *mode, const Stmt *loop)
{
    const Var *carried = carried_by(loop);

    if (carried != NULL) {
        return mode_refuse(region, mode, "it carries '%s' from one iteration to the next",
                           label_of(carried));
    }
    return (loop_has_parallel_form(region->module, loop) && region_keeps(region, loop->limit)) ||
           mode_refuse(region, mode, "it may end early, at a point that depends on the data");
}

static bool is_affine(const ArrayModel *array)
{
    bool is = true;

    for (guint i = 0; i < array->accesses->len; i++) {
        is &= ((const Access *)array->accesses->pdata[i])->relation != NULL;
    }
    return is;
}

static bool has_other_types(const Model *model, const Var *array)
{
    bool has = false;

    for (guint i = 0; i < model->arrays->len; i++) {
        const Var *other = ((const ArrayModel *)model->arrays->pdata[i])->array;

        has |= other != array && storage_of(other) == storage_of(array);
    }
    return has;
}

/* Adds the guards under which `loop` is parallel, or refuses. */
static bool check_independence(const Region *region, Mode *mode, Model *model, const Stmt *loop)
{
    for (guint i = 0; i < model->arrays->len; i++) {
        const ArrayModel *array = model->arrays->pdata[i];
        const char *label = label_of(array->array);

        if (storage_of(array->array) == NULL || !block_writes(loop->body, array->array)) {
            continue;
        }
        if (has_other_types(model, array->array)) {
            return mode_refuse(region, mode,
                               "it stores to '%s', whose members are of several types", label);
        }
        const Expr *holds =
            is_affine(array) ? condition_of_independence(model, loop, array->array) : NULL;

        if (holds == NULL) {
            return mode_refuse(
                region, mode,
                is_affine(array) ? "one iteration may use what another stores to '%s'"
                                 : "it stores to '%s', and where it is in that cannot be followed",
                label);
        }
        mode_add_guard(
            region, mode, holds,
            region_unsupported(
                region, module_printf(region->module,
                                      "one iteration uses what another stores to '%s'", label)));
    }
    return true;
}

static bool guard_against_unsupported(const Region *region, Mode *mode, Model *model)
{
    const Var *witness = NULL;

    for (guint i = 0; witness == NULL && i < model->arrays->len; i++) {
        const Var *array = ((const ArrayModel *)model->arrays->pdata[i])->array;

        witness =
            storage_of(array) != NULL && block_writes(mode->function->body, array) ? array : NULL;
    }
    for (guint i = 0; i < model->arrays->len; i++) {
        const Var *array = ((const ArrayModel *)model->arrays->pdata[i])->array;
        const Unsupported *unsupported = g_hash_table_lookup(region->lowered->unsupported, array);
        const Expr *holds = unsupported != NULL ? condition_to_spare(model, array, witness) : NULL;

        if (unsupported != NULL && holds == NULL) {
            mode->refusal = mode->refusal == NULL || is_affine(model_find(model, witness))
                                ? unsupported
                                : mode->refusal;
            return false;
        }
        if (unsupported != NULL) {
            mode_add_guard(region, mode, holds, unsupported);
        }
    }
    return true;
}

/* A variable from outside that the loops assign before they read it can then be each iteration's.
 */
static void drop_unread_values(Module *module, const Block *body)
{
    Block *rest = module_list(module);

    for (guint i = body->len; i-- > 0;) {
        Stmt *stmt = body->pdata[i];

        if (stmt->kind == STMT_DECLARE && stmt->var->rank == 0 &&
            !block_reads_first(rest, stmt->var)) {
            stmt->value = NULL;
        }
        g_ptr_array_insert(rest, 0, stmt);
    }
}

/* A count of trips is never negative, which a loop from 0 has no need of. Most also fit an int. */
static bool plain_limit(Stmt *loop, void *data)
{
    Module *module = data;

    if (loop->kind != STMT_FOR) {
        return false;
    }
    while (loop->limit->kind == EXPR_OP && loop->limit->op == OP_MAX &&
           expr_is_integer(loop->limit->operands[1], 0)) {
        loop->limit = loop->limit->operands[0];
    }
    const Expr *narrow = expr_cast(module, TYPE_I32, loop->limit);

    if (loop->var->type == TYPE_I64 &&
        expr_equal(expr_cast(module, TYPE_I64, narrow), loop->limit)) {
        Var *counter = var_new(module, loop->var->name, TYPE_I32);

        block_replace_expr(module, loop->body, expr_var(module, loop->var),
                           expr_cast(module, TYPE_I64, expr_var(module, counter)));
        loop->var = counter;
        loop->value = expr_cast(module, TYPE_I32, loop->value);
        loop->step = expr_cast(module, TYPE_I32, loop->step);
        loop->limit = narrow;
    }
    return false;
}

/* Returns 2 if the loop within `rows` can be made parallel as well. */
static int find_depth(const Region *region, Mode *mode, Stmt *rows)
{
    Module *module = region->module;
    Stmt *columns = find_loop(region, mode, rows->body, false);
    Mode trial = *mode;

    trial.guards = module_list(module);
    if (columns == NULL || !check_form(region, &trial, columns) ||
        !sink_into(module, rows->body, columns, mode->function->body)) {
        return 1;
    }
    g_autoptr(Model) model = model_new(module, block_without_inputs(module, mode->function->body));

    if (!check_independence(region, &trial, model, columns)) {
        return 1;
    }
    for (guint i = 0; i < trial.guards->len; i++) {
        const Guard *guard = trial.guards->pdata[i];

        mode_add_guard(region, mode, guard->holds, guard->unsupported);
    }
    columns->is_parallel = true;
    return 2;
}

static bool prove(Region *region, Mode *mode, const Stmt *rows)
{
    g_autoptr(Model) model =
        model_new(region->module, block_without_inputs(region->module, mode->function->body));
    bool is_parallel =
        check_form(region, mode, rows) && check_independence(region, mode, model, rows);

    return guard_against_unsupported(region, mode, model) && is_parallel;
}

/* Sets the function's parameters, and what the run time is told of them. */
static bool describe(Region *region, Mode *mode)
{
    Module *module = region->module;
    Function *function = mode->function;
    g_autoptr(GPtrArray) used = block_free_vars(function->body);
    HostParam *params = module_allocate(module, (used->len + 1) * sizeof *params);
    const GPtrArray *footprints = footprints_by_rectangle(module, function->body);

    function->params = module_list(module);
    for (guint i = 0; i < used->len; i++) {
        Var *var = used->pdata[i];
        const Storage *storage = storage_of(var);
        Footprint *footprint = (Footprint *)footprint_of(footprints, var);
        guint first = 0;

        while (storage != NULL && storage_of(used->pdata[first]) != storage) {
            first++;
        }
        params[i] = (HostParam){ .label = label_of(var),
                                 .storage = storage != NULL ? first : i,
                                 .is_fetched = storage != NULL && storage->parent == NULL };
        g_ptr_array_add(function->params, var);
        if (storage != NULL && footprint->is_by_data &&
            clang_Type_getSizeOf(storage->type) >= LEAST_TABLE_BYTES) {
            var->extents[0] = expr_i64(module, clang_Type_getSizeOf(storage->type) /
                                                   (int64_t)type_size(var->type));
        } else if (storage != NULL && !footprint_is_bounded(footprint)) {
            return mode_refuse(region, mode, "there is no telling how much of '%s' it %s",
                               label_of(var), footprint->reads == NULL ? "reads" : "writes");
        } else if (storage != NULL) {
            footprint->is_in_bounds = true; /* what is not sure is moved with care */
        }
    }
    mode->code = (HostCode){ .module = module,
                             .function = function,
                             .footprints = footprints,
                             .params = params,
                             .is_by_rectangle = true };
    return !g_ptr_array_find(used, region->lost->var, NULL) ||
           mode_refuse(region, mode, "it uses a value that one of its spans has left behind");
}

static bool pass_drop_unread_values(Module *module)
{
    drop_unread_values(module, module_entry(module)->body);
    return true;
}

bool nest_prove_parallel(Region *region, Mode *mode)
{
    Module *module = region->module;
    Block *body = mode->function->body;
    const Pass pruning[] = { PASS(dce), PASS(drop_unread_values), PASS(sink), END_OF_PASSES };

    mode->refusal = sure_unsupported(region, body);
    mode->is_small = !walk_stmts(body, is_long, &(double){ 1 }) && mode->refusal == NULL;
    if (!mode_has_nest(mode) || !take_outputs(region, mode) ||
        !mode_run_passes(region, mode, pruning)) {
        return false;
    }
    walk_stmts(body, plain_limit, module);
    Stmt *rows = find_loop(region, mode, body, true);

    if (rows == NULL || !subscripts_to_elements(region, mode) || !prove(region, mode, rows)) {
        return false;
    }
    unsupported_remove(region, body, NULL);
    if (!mode_run_passes(region, mode, (Pass[]){ PASS(dce), PASS(sink), END_OF_PASSES })) {
        return false;
    }
    if (!sink_into(module, body, rows, body)) {
        return mode_refuse(region, mode, "it depends on what is done before its loop");
    }
    rows->is_parallel = true;
    mode->depth = find_depth(region, mode, rows);
    if (!describe(region, mode)) {
        return false;
    }
    const char *flaw = NULL;

    mode->shader = region->settings->target == TARGET_GLSL
                       ? shader_new(&mode->code, region->settings->is_fragment, &flaw)
                       : NULL;
    return flaw == NULL || mode_refuse(region, mode, "%s", flaw);
}
