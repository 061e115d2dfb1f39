/*
 * Give each work-item its own copy of what a loop reduces, and combine the copies afterwards.
 *
 *     before:  kernel { for i parallel reduce add s { s[0] += a[i] } }
 *     after:   kernel { own[0] = 0; for i parallel { own[0] += a[i] }; partials[item] = own[0] }
 *              host   { launch; for e parallel { s[e] += partials[0][e] + ... } }
 *
 * The value that `s` starts with is counted once, and the copies are combined in a fixed order.
 * A large section has no private copy: the loop updates the work-item's row of `partials`.
 *
 * A GPU has too many work-items for a row each, so there a row is a work-group's. Its work-items
 * combine a few values in a tree, or share one copy of a table of integers and update it
 * atomically.
 *
 * Needs:  outlined loops, and sections whose bounds are plain expressions.
 * Leaves: no reductions, and new parallel loops in the host function.
 */
#include "translators/core/analysis/updates.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"
#include "translators/core/ir/work_groups.h"
#include "translators/core/passes/kernel/kernel.h"
#include "translators/core/passes/kernel/launches.h"

#include <math.h>

#define MAX_TREE_BYTES 64
#define MAX_TABLE_BYTES 8192
#define MAX_LOCAL_BYTES (30 << 10) /* every device has 32 KiB */
#define TREE_FAN 16

/* Whose results a row of `partials` holds. */
typedef enum { ROW_OF_ITEM, ROW_OF_TREE, ROW_OF_TABLE } RowKind;

/* A launch of a kernel that has reductions, and what is to surround both. */
typedef struct {
    Module *module;
    LaunchSite *launch;
    Stmt *loop;
    Block *before_loop;
    Block *stages[3]; /* the loop is in the first. Barriers part them, which all reductions share:
                         drivers are slow to compile many */
    bool has_groups;
    size_t local_bytes;
} Site;

/* Appends a loop over a section, and sets `index` to its counter. */
static Stmt *for_each(Module *module, Block *block, const Expr *count, const Expr **index)
{
    Stmt *loop = block_count(module, block, "e", expr_integer(module, TYPE_I64, 0), count);

    *index = expr_var(module, loop->var);
    return loop;
}

static bool is_within(const Reduction *reduction, size_t max_bytes)
{
    return reduction->count->kind == EXPR_CONSTANT && reduction->count->integer > 0 &&
           reduction->count->integer <= (int64_t)(max_bytes / type_size(reduction->array->type));
}

/* Appends a loop over a section that the lanes of a group share. */
static Stmt *for_each_lane(Module *module, Block *block, const Expr *count, const Expr **index)
{
    Stmt *loop = block_count_by_lanes(module, block, "e", count);

    *index = expr_var(module, loop->var);
    return loop;
}

/* Has each of the first `width` lanes fold in those that are a multiple of that further on. */
static Block *add_level(Module *module, Block *block, const Reduction *reduction, Var *tree,
                        int64_t width, const Expr *end, const Expr **e)
{
    const Expr *lane = expr_launch_value(module, OP_LANE);
    const Expr *step = expr_i64(module, width);
    Block *body =
        for_each(module, block_if(module, block, expr_binary(module, OP_LT, lane, step))->body,
                 reduction->count, e)
            ->body;
    const Expr *row = expr_binary(module, OP_MUL, *e, expr_i64(module, MAX_LANES));
    const Expr *own = expr_element(module, tree, expr_binary(module, OP_ADD, row, lane));
    Stmt *others = block_count(module, body, "other", expr_binary(module, OP_ADD, lane, step), end);

    others->step = step;
    block_assign(module, others->body, own,
                 reduction_combine(module, reduction->op, own,
                                   expr_element(module, tree,
                                                expr_binary(module, OP_ADD, row,
                                                            expr_var(module, others->var)))));
    return body;
}

static void add_tree(const Site *site, const Reduction *reduction, Var *own, Var *partials,
                     const Expr *start)
{
    Module *module = site->module;
    const Expr *lanes = expr_launch_value(module, OP_LANES);
    const Expr *most = expr_i64(module, MAX_LANES);
    Var *tree = var_new_array(module, "tree", own->type,
                              expr_binary(module, OP_MUL, reduction->count, most));
    const Expr *e = NULL;
    Block *body = for_each(module, site->stages[0], reduction->count, &e)->body;

    tree->is_local = true;
    block_declare(module, site->before_loop, tree, NULL);
    block_assign(module, body,
                 expr_element(module, tree,
                              expr_binary(module, OP_ADD, expr_binary(module, OP_MUL, e, most),
                                          expr_launch_value(module, OP_LANE))),
                 expr_element(module, own, e));
    add_level(module, site->stages[1], reduction, tree, TREE_FAN, lanes, &e);
    body = add_level(module, site->stages[2], reduction, tree, 1,
                     expr_binary(module, OP_MIN, lanes, expr_i64(module, TREE_FAN)), &e);
    block_assign(module, body,
                 expr_element(module, partials, expr_binary(module, OP_ADD, start, e)),
                 expr_element(module, tree, expr_binary(module, OP_MUL, e, most)));
}

/* Returns a copy of the section that is private or local, and sees to its reaching `partials`. */
static Var *add_copy(const Site *site, const Reduction *reduction, RowKind kind, Var *partials,
                     const Expr *start)
{
    Module *module = site->module;
    Var *own = var_new_array(module, "own", reduction->array->type, reduction->count);
    const Expr *e = NULL;

    own->is_local = kind == ROW_OF_TABLE;
    block_declare(module, site->before_loop, own, NULL);
    if (kind == ROW_OF_TREE) {
        add_tree(site, reduction, own, partials, start);
    } else {
        Block *copy = (own->is_local ? for_each_lane : for_each)(module, site->stages[1],
                                                                 reduction->count, &e)
                          ->body;

        block_assign(module, copy,
                     expr_element(module, partials, expr_binary(module, OP_ADD, start, e)),
                     expr_element(module, own, e));
    }
    return own;
}

static void privatise(const Site *site, const Reduction *reduction, RowKind kind, Var *partials)
{
    Module *module = site->module;
    const Expr *item = expr_launch_value(module, OP_ITEM);
    const Expr *row = kind == ROW_OF_ITEM ? item : expr_group(module);
    const Expr *start = block_let(module, site->before_loop, "row",
                                  expr_binary(module, OP_MUL, row, reduction->count));
    const Expr *e = NULL;
    Var *own = partials;

    if (kind != ROW_OF_ITEM || is_within(reduction, MAX_PRIVATE_BYTES)) {
        own = add_copy(site, reduction, kind, partials, start);
        start = expr_i64(module, 0);
    }
    Block *clear =
        (own->is_local ? for_each_lane : for_each)(module, site->before_loop, reduction->count, &e)
            ->body;

    block_assign(module, clear, expr_element(module, own, expr_binary(module, OP_ADD, start, e)),
                 reduction_identity(module, reduction->op, own->type));

    block_redirect(module, site->loop->body, reduction->array, own,
                   expr_binary(module, OP_SUB, start, reduction->first));
}

/* For a table, this makes the updates atomic. */
static RowKind choose_rows(Site *site, const Reduction *reduction)
{
    Type type = reduction->array->type;
    size_t room_bytes = site->has_groups ? MAX_LOCAL_BYTES - site->local_bytes : 0;
    Op op = OP_ADD;

    if (is_within(reduction, MIN(MAX_TREE_BYTES, room_bytes / MAX_LANES))) {
        site->local_bytes += (size_t)reduction->count->integer * type_size(type) * MAX_LANES;
        return ROW_OF_TREE;
    }
    if ((type == TYPE_I32 || type == TYPE_U32) &&
        is_within(reduction, MIN(MAX_TABLE_BYTES, room_bytes)) &&
        block_only_updates(site->loop->body, reduction->array, &op) &&
        block_make_atomic(site->module, site->loop->body, reduction->array)) {
        site->local_bytes += (size_t)reduction->count->integer * type_size(type);
        return ROW_OF_TABLE;
    }
    return ROW_OF_ITEM;
}

/* `reduction` is in the host's variables here. */
static void add_combining_loop(const Site *site, const Reduction *reduction, Var *partials,
                               const Expr *n_rows)
{
    Module *module = site->module;
    const Expr *e = NULL;
    Stmt *loop = for_each(module, site->launch->after, reduction->count, &e);
    const Expr *target =
        expr_element(module, reduction->array, expr_binary(module, OP_ADD, reduction->first, e));
    const Expr *nothing = reduction_identity(module, reduction->op, target->type);
    const Expr *total = block_let(module, loop->body, "total", nothing);
    Stmt *items = block_count(module, loop->body, "part", expr_i64(module, 0), n_rows);
    const Expr *row = expr_binary(module, OP_MUL, expr_var(module, items->var), reduction->count);
    const Expr *part = expr_element(module, partials, expr_binary(module, OP_ADD, row, e));

    loop->is_parallel = true;
    block_assign(module, items->body, total, reduction_combine(module, reduction->op, total, part));
    /* An element that no iteration has updated may be another thread's, or not exist. */
    Block *update =
        reduction->op == OP_AND || reduction->op == OP_OR
            ? loop->body
            : block_if(module, loop->body, expr_binary(module, OP_NE, total, nothing))->body;

    block_assign(module, update, target, reduction_combine(module, reduction->op, target, total));
}

static void lower_reduction(Site *site, const Reduction *reduction)
{
    Module *module = site->module;
    LaunchSite *launch = site->launch;
    Type type = reduction->array->type;
    Reduction on_host = { reduction->op, launch_host_var(launch, reduction->array),
                          launch_host_value(launch, reduction->first),
                          launch_host_value(launch, reduction->count) };
    RowKind kind = choose_rows(site, reduction);
    const Expr *n_rows = launch->launch->limit;

    module->position = site->loop->position;
    if (kind == ROW_OF_ITEM) {
        launch_reserve(launch, type, on_host.count);
    } else {
        n_rows = block_let(module, launch->before, "groups",
                           expr_binary(module, OP_DIV, n_rows,
                                       expr_op(module, OP_GROUP_SIZE, n_rows, NULL, NULL)));
    }
    Var *partials = launch_add_scratch(launch, "partials", type, n_rows, on_host.count);

    add_combining_loop(site, &on_host, launch_host_var(launch, partials), n_rows);
    privatise(site, reduction, kind, partials);
}

static bool lower_launch(LaunchSite *launch, bool has_groups)
{
    Module *module = launch->module;
    Function *kernel = launch->kernel;
    Stmt *loop = kernel->body->len == 1 ? kernel->body->pdata[0] : NULL;

    if (loop == NULL || loop->reductions->len == 0) {
        return false;
    }
    Site site = { module,
                  launch,
                  loop,
                  module_list(module),
                  { block_of(module, loop), module_list(module), module_list(module) },
                  has_groups,
                  0 };

    for (guint i = 0; i < loop->reductions->len; i++) {
        lower_reduction(&site, loop->reductions->pdata[i]);
    }
    g_ptr_array_set_size(loop->reductions, 0);
    loop->may_reorder = true;
    kernel->body = site.before_loop;
    for (size_t i = 0; i < G_N_ELEMENTS(site.stages); i++) {
        if (site.local_bytes > 0) {
            block_add(module, kernel->body, STMT_BARRIER);
        }
        g_ptr_array_extend(kernel->body, site.stages[i], NULL, NULL);
    }
    return true;
}

static bool lower_by_items(LaunchSite *launch)
{
    return lower_launch(launch, false);
}

static bool lower_by_groups(LaunchSite *launch)
{
    return lower_launch(launch, true);
}

bool pass_reductions(Module *module)
{
    return launches_edit(module, lower_by_items);
}

bool pass_group_reductions(Module *module)
{
    return launches_edit(module, lower_by_groups);
}
