/* Makes one perfect nest of a mode, and confirms with the model that it is parallel. */
#include "translators/image/regions/region.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/simplify.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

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

bool stmt_stores_images(Module *module, const Stmt *stmt)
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

Stmt *block_find_nest(Module *module, const Block *block, const char **flaw)
{
    Stmt *found = NULL;
    const char *own = "it stores to no array";

    for (guint i = 0; i < block->len && (found == NULL || own == NULL); i++) {
        Stmt *stmt = block->pdata[i];

        if (stmt_stores_images(module, stmt)) {
            own = found != NULL              ? "it is more than one nest of loops"
                  : stmt->kind == STMT_WHILE ? "its trips cannot be counted before it starts"
                  : stmt->kind != STMT_FOR
                      ? "it stores outside its loops, or decides on data whether they run"
                      : NULL;
            found = stmt;
        }
    }
    if (flaw != NULL) {
        *flaw = own;
    }
    return own == NULL ? found : NULL;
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

/* Adds the loop within the last of `loops` to them, if that can be made parallel as well. */
static bool deepen(const Region *region, Mode *mode, GPtrArray *loops)
{
    Module *module = region->module;
    Stmt *outer = loops->pdata[loops->len - 1];
    Stmt *inner = block_find_nest(module, outer->body, NULL);
    Mode trial = *mode;

    trial.guards = module_list(module);
    trial.stride_tests = module_list(module);
    if (inner == NULL || !check_form(region, &trial, inner) ||
        !sink_into(module, outer->body, inner, mode->function->body)) {
        return false;
    }
    g_autoptr(Model) model = model_new(module, block_without_inputs(module, mode->function->body));

    g_ptr_array_add(loops, inner);
    if (!independence_check(region, &trial, model, loops)) {
        g_ptr_array_remove(loops, inner);
        return false;
    }
    for (guint i = 0; i < trial.guards->len; i++) {
        const Guard *guard = trial.guards->pdata[i];

        mode_add_guard(region, mode, guard->holds, guard->unsupported);
    }
    g_ptr_array_extend(mode->stride_tests, trial.stride_tests, NULL, NULL);
    return true;
}

/* Marks the outer two loops as parallel, after it has put the planes' loops innermost. */
static int mark_parallel(const Region *region, Mode *mode, GPtrArray *loops)
{
    while ((loops->len < 2 || (mode->is_planar && loops->len < BE_MAX_LOOPS)) &&
           deepen(region, mode, loops)) {
    }
    Stmt heads[BE_MAX_LOOPS];

    for (guint i = 0; i < loops->len; i++) {
        heads[i] = *(const Stmt *)loops->pdata[i];
    }
    for (guint i = 0; i < loops->len; i++) {
        Stmt *loop = loops->pdata[i];
        const Stmt *head = &heads[loops->len > 2 ? (i + loops->len - 2) % loops->len : i];

        loop->var = head->var;
        loop->value = head->value;
        loop->limit = head->limit;
        loop->step = head->step;
        loop->is_parallel = i < 2;
    }
    return (int)MIN(loops->len, 2);
}

static bool prove(Region *region, Mode *mode, const GPtrArray *loops)
{
    g_autoptr(Model) model =
        model_new(region->module, block_without_inputs(region->module, mode->function->body));
    bool is_parallel =
        check_form(region, mode, loops->pdata[0]) && independence_check(region, mode, model, loops);

    return unsupported_guard(region, mode, model) && is_parallel;
}

/* Cuts what is read down to the estimate, where the subscripts are made from reals. */
static void bound_by_estimate(Region *region, Mode *mode, Footprint *footprint)
{
    Module *module = region->module;
    const Estimated *ends = footprint_writes(footprint)
                                ? NULL
                                : estimate_subscripts(region, mode, footprint->array, true);

    if (ends == NULL) {
        return;
    }
    Box *box = module_allocate(module, sizeof *box);
    const Expr *first = NULL;
    const Expr *end = NULL;

    *box = (Box){ .first = expr_var(module, ends->low),
                  .end = expr_binary(module, OP_ADD, expr_var(module, ends->high),
                                     expr_i64(module, 1)) };
    if (footprint_is_bounded(footprint)) {
        footprint_hull(module, footprint, &first, &end);
        box->first = expr_binary(module, OP_MAX, box->first, first);
        box->end = expr_binary(module, OP_MIN, box->end, end);
    }
    box->when = expr_binary(module, OP_LT, box->first, box->end);
    footprint->reads = module_list(module);
    g_ptr_array_add(footprint->reads, box);
    g_ptr_array_add(mode->function->params, ends->low);
    g_ptr_array_add(mode->function->params, ends->high);
}

static bool check_bounds(Region *region, Mode *mode, Footprint *footprint)
{
    Var *array = (Var *)footprint->array;
    long long size = clang_Type_getSizeOf(storage_of(array)->type);

    if (footprint->is_by_data && size >= LEAST_TABLE_BYTES) {
        array->extents[0] = expr_i64(region->module, size / (int64_t)type_size(array->type));
        return true;
    }
    bound_by_estimate(region, mode, footprint);
    footprint->is_in_bounds = true; /* what is not sure is moved with care */
    return footprint_is_bounded(footprint) ||
           mode_refuse(region, mode, "there is no telling how much of '%s' it %s", label_of(array),
                       footprint->reads == NULL ? "reads" : "writes");
}

/* Sets the function's parameters, and what the run time is told of them. */
static bool describe(Region *region, Mode *mode)
{
    Module *module = region->module;
    Function *function = mode->function;
    g_autoptr(GPtrArray) used = block_free_vars(function->body);
    const GPtrArray *footprints = footprints_by_rectangle(module, function->body);

    function->params = module_list(module);
    g_ptr_array_extend(function->params, used, NULL, NULL);
    for (guint i = 0; i < used->len; i++) {
        if (storage_of(used->pdata[i]) != NULL &&
            !check_bounds(region, mode, (Footprint *)footprint_of(footprints, used->pdata[i]))) {
            return false;
        }
    }
    HostParam *params = module_allocate(module, (function->params->len + 1) * sizeof *params);

    for (guint i = 0; i < function->params->len; i++) {
        const Storage *storage = storage_of(function->params->pdata[i]);
        guint first = 0;

        while (storage != NULL && storage_of(function->params->pdata[first]) != storage) {
            first++;
        }
        params[i] = (HostParam){ .label = label_of(function->params->pdata[i]),
                                 .storage = storage != NULL ? first : i,
                                 .is_fetched = storage != NULL && storage->parent == NULL };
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
    if (!mode_has_nest(mode) || !rows_find_ranges(region, mode) ||
        !reductions_expand_scalars(region, mode) || !take_outputs(region, mode) ||
        !mode_run_passes(region, mode, pruning)) {
        return false;
    }
    counters_tidy(module, body);
    if (region->chain != NULL && !fusion_join_nests(region, mode)) {
        return false;
    }
    const char *flaw = NULL;
    Stmt *rows = block_find_nest(module, body, &flaw);
    GPtrArray *loops = module_list(module);

    if (rows == NULL) {
        return mode_refuse(region, mode, "%s", flaw);
    }
    if (!subscripts_to_elements(region, mode)) {
        return false;
    }
    reductions_expand_tables(region, mode, rows);
    g_ptr_array_add(loops, rows);
    if (!prove(region, mode, loops)) {
        return false;
    }
    unsupported_remove(region, body, NULL);
    if (!mode_run_passes(region, mode, (Pass[]){ PASS(dce), PASS(sink), END_OF_PASSES })) {
        return false;
    }
    if (!sink_into(module, body, rows, body)) {
        return mode_refuse(region, mode, "it depends on what is done before its loop");
    }
    mode->depth = mark_parallel(region, mode, loops);
    if (!describe(region, mode)) {
        return false;
    }
    mode->shader = region->settings->target == TARGET_GLSL
                       ? shader_new(&mode->code, region->settings->is_fragment, &flaw)
                       : NULL;
    return flaw == NULL || mode_refuse(region, mode, "%s", flaw);
}
