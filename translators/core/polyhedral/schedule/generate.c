/* Has isl write the loops of a schedule, and turns those into IR. */
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/scalar/scalar.h"
#include "translators/core/polyhedral/nest/instance.h"
#include "translators/core/polyhedral/schedule/tree.h"

#include <isl/schedule.h>
#include <isl/schedule_node.h>
#include <isl/union_set.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_ast_node, isl_ast_node_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(isl_ast_node_list, isl_ast_node_list_free)

/* Tiles double the loops, and strips and wavefronts add a few. */
#define MAX_LOOPS (3 * AFFINE_MAX_DEPTH)

#define TILE_NAME "tile"

typedef struct {
    const Nest *nest;
    Module *module;
    const Function *host;
    const Expr *counters[MAX_LOOPS];
    const Node *loops[MAX_LOOPS]; /* that each counter is of, at the place that is being read */
    int depth;
    bool has_failed;
} Reader;

static isl_union_pw_aff *add_values(isl_union_pw_aff *values, const Row *row, const Node *node)
{
    for (guint i = 0; i < node->children->len; i++) {
        values = add_values(values, row, node->children->pdata[i]);
    }
    if (node->domain == NULL) {
        return values;
    }
    isl_aff *value = row_value(row, node->statement);

    value = node->kind == NODE_PRODUCT ? isl_aff_pullback_multi_aff(value, product_origins(node))
                                       : value;

    /* A statement may stand in several places, and has the same value in all. */
    g_autoptr(isl_pw_aff) known = isl_union_pw_aff_extract_pw_aff(values, isl_aff_get_space(value));

    if (isl_pw_aff_is_empty(known) != isl_bool_true) {
        isl_aff_free(value);
        return values;
    }
    return isl_union_pw_aff_union_add(values, isl_union_pw_aff_from_aff(value));
}

/* One loop for all statements keeps a parallel loop whole, and the code within a tile single. */
static isl_schedule *add_loop(const Nest *nest, isl_schedule *inner, const Node *loop,
                              isl_union_pw_aff *values)
{
    isl_schedule *schedule = isl_schedule_insert_partial_schedule(
        inner, isl_multi_union_pw_aff_from_union_pw_aff(values));
    isl_schedule_node *band = isl_schedule_node_child(isl_schedule_get_root(schedule), 0);

    isl_schedule_free(schedule);
    if (loop->is_separated) {
        band = isl_schedule_node_band_member_set_ast_loop_type(band, 0, isl_ast_loop_separate);
    } else if (loop->is_parallel || !loop->is_simd) {
        band = isl_schedule_node_band_member_set_ast_loop_type(band, 0, isl_ast_loop_atomic);
    }
    band = isl_schedule_node_insert_mark(band, isl_id_alloc(nest->isl, "loop", (Node *)loop));
    schedule = isl_schedule_node_get_schedule(band);
    isl_schedule_node_free(band);
    return schedule;
}

static isl_union_pw_aff *values_of(const Nest *nest, const Row *row, const Node *node)
{
    return add_values(isl_union_pw_aff_empty_ctx(nest->isl), row, node);
}

static isl_schedule *to_isl(const Nest *nest, const Node *node, bool is_in_loop);

static isl_schedule *children_to_isl(const Nest *nest, const Node *node, bool is_in_loop)
{
    isl_schedule *schedule = NULL;

    for (guint i = 0; i < node->children->len; i++) {
        isl_schedule *next = to_isl(nest, node->children->pdata[i], is_in_loop);

        schedule = i > 0 ? isl_schedule_sequence(schedule, next) : next;
    }
    return schedule;
}

static bool holds_product(const Node *node)
{
    bool holds = node->kind == NODE_PRODUCT;

    for (guint i = 0; i < node->children->len; i++) {
        holds |= holds_product(node->children->pdata[i]);
    }
    return holds;
}

/*
 * Just which tiles a wavefront has takes isl seconds to work out. So its two loops go over a convex
 * hull of them, in which a few may be empty. Returns NULL if that has no bounds.
 */
static isl_schedule *wavefront_to_isl(const Nest *nest, const Node *wave)
{
    const Node *across = wave->children->pdata[0];
    isl_schedule *inner = children_to_isl(nest, across, true);
    isl_union_pw_multi_aff *to_tile =
        isl_union_pw_multi_aff_from_multi_union_pw_aff(isl_multi_union_pw_aff_set_tuple_id(
            isl_multi_union_pw_aff_flat_range_product(
                isl_multi_union_pw_aff_from_union_pw_aff(values_of(nest, across->row, wave)),
                isl_multi_union_pw_aff_from_union_pw_aff(values_of(nest, wave->row->plus, wave))),
            isl_dim_set, isl_id_alloc(nest->isl, TILE_NAME, (Node *)wave)));
    isl_union_set *used = isl_union_set_apply(
        isl_schedule_get_domain(inner),
        isl_union_map_from_union_pw_multi_aff(isl_union_pw_multi_aff_copy(to_tile)));
    isl_set *tiles = isl_set_from_basic_set(
        isl_set_simple_hull(isl_set_remove_divs(isl_union_set_as_set(used))));

    if (isl_set_is_bounded(tiles) != isl_bool_true) {
        isl_set_free(tiles);
        isl_union_pw_multi_aff_free(to_tile);
        return isl_schedule_free(inner);
    }
    isl_local_space *space = isl_local_space_from_space(isl_set_get_space(tiles));
    isl_aff *first = isl_aff_var_on_domain(isl_local_space_copy(space), isl_dim_set, 0);
    isl_aff *sum = isl_aff_add(isl_aff_copy(first), isl_aff_var_on_domain(space, isl_dim_set, 1));
    isl_schedule *outer = add_loop(nest, isl_schedule_from_domain(isl_union_set_from_set(tiles)),
                                   across, isl_union_pw_aff_from_aff(first));

    return isl_schedule_expand(add_loop(nest, outer, wave, isl_union_pw_aff_from_aff(sum)), to_tile,
                               inner);
}

static isl_schedule *to_isl(const Nest *nest, const Node *node, bool is_in_loop)
{
    if (node->children->len == 0) {
        return isl_schedule_from_domain(node->domain != NULL
                                            ? isl_union_set_from_set(isl_set_copy(node->domain))
                                            : isl_union_set_empty_ctx(nest->isl));
    }
    if (node->kind != NODE_LOOP) {
        return children_to_isl(nest, node, is_in_loop);
    }
    isl_schedule *wavefront = node->row->plus != NULL && !is_in_loop && !holds_product(node)
                                  ? wavefront_to_isl(nest, node)
                                  : NULL;

    return wavefront != NULL ? wavefront
                             : add_loop(nest, children_to_isl(nest, node, true), node,
                                        values_of(nest, node->row, node));
}

static const Expr *read_expr(Reader *reader, isl_ast_expr *ast)
{
    const Expr *expr = ast != NULL ? expr_from_isl(reader->module, ast) : NULL;

    reader->has_failed |= expr == NULL;
    return expr != NULL ? expr : expr_i64(reader->module, 0);
}

static bool declares(const Block *code)
{
    for (guint i = 0; i < code->len; i++) {
        if (((const Stmt *)code->pdata[i])->kind == STMT_DECLARE) {
            return true;
        }
    }
    return false;
}

/* The code keeps its variables, and its `continue`, to itself. */
static void add_code(Module *module, Block *code, Block *block)
{
    if (block_may_leave(code)) {
        block = block_count(module, block, "once", expr_i64(module, 0), expr_i64(module, 1))->body;
    } else if (declares(code)) {
        block = block_if(module, block, expr_integer(module, TYPE_BOOL, 1))->body;
    }
    g_ptr_array_extend(block, code, NULL, NULL);
}

static Block *write_panels(const Reader *reader, const Node *product, const Expr *const *values)
{
    Module *module = reader->module;
    const Statement *statement = product->statement;
    Bounds bounds;
    int64_t sizes[N_ROLES];

    for (Role role = 0; role < N_ROLES; role++) {
        const Row *row = product->tiles[role];
        const Line *line = &row->lines[statement->index];
        int dim = statement->contraction->dim[role];
        const Expr *origin = expr_binary(
            module, OP_SUB, expr_binary(module, OP_MUL, values[dim], expr_i64(module, row->tile)),
            expr_i64(module, line->constant));

        sizes[role] = row->tile;
        bounds.first[role] =
            line->coefficients[dim] > 0
                ? origin
                : expr_binary(module, OP_SUB, expr_i64(module, 1 - row->tile), origin);
        bounds.end[role] =
            expr_binary(module, OP_ADD, bounds.first[role], expr_i64(module, row->tile));
    }
    return panels_make(module, statement->contraction, &reader->nest->goal.hardware, bounds, sizes);
}

static void write_kernel(Reader *reader, const Statement *statement, const Instance *instance,
                         Block *block)
{
    Module *module = reader->module;
    const Expr *items = NULL;
    Bounds bounds;

    for (Role role = 0; role < N_ROLES; role++) {
        const Expr *extent = sizes_extent(module, &reader->nest->goal, statement->domain,
                                          statement->contraction->dim[role], &bounds.first[role]);

        if (extent == NULL) {
            reader->has_failed = true;
            return;
        }
        bounds.end[role] = expr_binary(module, OP_ADD, bounds.first[role], extent);
    }
    Block *kernel = instance_of_block(
        module, local_tiles_make(module, statement->contraction, bounds, &items), instance);
    Block *scope = block_if(module, block, expr_integer(module, TYPE_BOOL, 1))->body;

    block_flatten(module, kernel);
    if (reader->nest->goal.is_specialised) {
        function_fold(module, &(Function){ .params = module_list(module), .body = kernel },
                      reader->nest->goal.values);
    }
    outline_as_launch(module, reader->host, kernel, block_let(module, scope, "items", items),
                      scope);
}

static void read_call(Reader *reader, isl_ast_node *ast, Block *block)
{
    g_autoptr(isl_ast_expr) call = isl_ast_node_user_get_expr(ast);
    g_autoptr(isl_ast_expr) callee = isl_ast_expr_op_get_arg(call, 0);
    g_autoptr(isl_id) id = isl_ast_expr_id_get_id(callee);

    if (g_str_equal(isl_id_get_name(id), TILE_NAME)) { /* one that is empty */
        return;
    }
    const Node *product = *isl_id_get_name(id) == 'P' ? isl_id_get_user(id) : NULL;
    const Statement *statement = product != NULL ? product->statement : isl_id_get_user(id);
    Var *counters[AFFINE_MAX_DEPTH];
    const Expr *values[AFFINE_MAX_DEPTH];
    Instance instance = { statement->depth, counters, values };

    reader->module->position = ((const Stmt *)statement->code->pdata[0])->position;
    for (int dim = 0; dim < statement->depth; dim++) {
        counters[dim] = statement->loops[dim]->var;
        values[dim] = expr_cast(reader->module, TYPE_I64,
                                read_expr(reader, isl_ast_expr_op_get_arg(call, dim + 1)));
    }
    if (product != NULL && product->tiles[0] == NULL) {
        write_kernel(reader, statement, &instance, block);
    } else {
        add_code(reader->module,
                 instance_of_block(reader->module,
                                   product != NULL ? write_panels(reader, product, values)
                                                   : statement->code,
                                   &instance),
                 block);
    }
}

static void read_node(Reader *reader, __isl_take isl_ast_node *node, Block *block);

/* A copy of a Reduction goes with each loop, since passes change it. */
static void mark_loop(Module *module, const Node *node, Stmt *loop)
{
    loop->is_parallel = node->is_parallel;
    loop->is_simd = node->is_simd;
    loop->may_reorder = node->may_reorder;
    for (guint i = 0; i < node->reductions->len; i++) {
        Reduction *copy = module_allocate(module, sizeof *copy);

        *copy = *(const Reduction *)node->reductions->pdata[i];
        g_ptr_array_add(loop->reductions, copy);
    }
}

static void read_loop(Reader *reader, isl_ast_node *ast, Block *block)
{
    Module *module = reader->module;
    const Expr *counter = read_expr(reader, isl_ast_node_for_get_iterator(ast));
    const Expr *first =
        expr_cast(module, TYPE_I64, read_expr(reader, isl_ast_node_for_get_init(ast)));

    if (isl_ast_node_for_is_degenerate(ast) == isl_bool_true) {
        block = block_if(module, block, expr_integer(module, TYPE_BOOL, 1))->body;
        block_declare(module, block, counter->var, first);
        read_node(reader, isl_ast_node_for_get_body(ast), block);
        return;
    }
    const Expr *test = read_expr(reader, isl_ast_node_for_get_cond(ast));

    if (reader->depth == 0 || counter != reader->counters[reader->depth - 1] ||
        (test->op != OP_LT && test->op != OP_LE) || !expr_equal(test->operands[0], counter)) {
        reader->has_failed = true;
        return;
    }
    Stmt *loop = block_add(module, block, STMT_FOR);

    loop->var = counter->var;
    loop->declares = true;
    loop->value = first;
    loop->relation = OP_LT;
    loop->limit =
        expr_binary(module, OP_ADD, test->operands[1], expr_i64(module, test->op == OP_LE));
    loop->step = read_expr(reader, isl_ast_node_for_get_inc(ast));
    mark_loop(module, reader->loops[reader->depth - 1], loop);
    read_node(reader, isl_ast_node_for_get_body(ast), loop->body);
}

static void read_branch(Reader *reader, isl_ast_node *ast, Block *block)
{
    Stmt *branch = block_if(
        reader->module, block,
        expr_cast(reader->module, TYPE_BOOL, read_expr(reader, isl_ast_node_if_get_cond(ast))));

    read_node(reader, isl_ast_node_if_get_then_node(ast), branch->body);
    if (isl_ast_node_if_has_else_node(ast) == isl_bool_true) {
        read_node(reader, isl_ast_node_if_get_else_node(ast), branch->otherwise);
    }
}

static void read_node(Reader *reader, isl_ast_node *node, Block *block)
{
    g_autoptr(isl_ast_node) ast = node;
    enum isl_ast_node_type type = ast != NULL ? isl_ast_node_get_type(ast) : isl_ast_node_error;
    g_autoptr(isl_ast_node_list) list =
        type == isl_ast_node_block ? isl_ast_node_block_get_children(ast) : NULL;
    g_autoptr(isl_id) mark = type == isl_ast_node_mark ? isl_ast_node_mark_get_id(ast) : NULL;

    for (int i = 0; list != NULL && i < isl_ast_node_list_size(list); i++) {
        read_node(reader, isl_ast_node_list_get_at(list, i), block);
    }
    if (mark != NULL && reader->depth < MAX_LOOPS) {
        reader->loops[reader->depth++] = isl_id_get_user(mark);
        read_node(reader, isl_ast_node_mark_get_node(ast), block);
        reader->depth--;
    } else if (type == isl_ast_node_for) {
        read_loop(reader, ast, block);
    } else if (type == isl_ast_node_if) {
        read_branch(reader, ast, block);
    } else if (type == isl_ast_node_user) {
        read_call(reader, ast, block);
    } else {
        reader->has_failed |= list == NULL;
    }
}

Block *tree_generate(const Nest *nest, const Node *root, const Function *host)
{
    Reader reader = { .nest = nest, .module = nest->module, .host = host };
    Block *block = module_list(nest->module);

    nest_renew(nest);
    isl_id_list *ids = isl_id_list_alloc(nest->isl, MAX_LOOPS);

    for (int depth = 0; depth < MAX_LOOPS; depth++) {
        Var *counter = var_new(nest->module, "c", TYPE_I64);

        reader.counters[depth] = expr_var(nest->module, counter);
        ids = isl_id_list_add(
            ids, isl_id_alloc(nest->isl, counter->name, (Expr *)reader.counters[depth]));
    }
    g_autoptr(isl_ast_build) build =
        isl_ast_build_set_iterators(isl_ast_build_alloc(nest->isl), ids);
    isl_ast_node *ast = isl_ast_build_node_from_schedule(build, to_isl(nest, root, false));

    if (nest_has_failed(nest)) {
        isl_ast_node_free(ast);
        return NULL;
    }
    isl_ctx_set_max_operations(nest->isl, 0); /* reading takes as long as the code is */
    read_node(&reader, ast, block);
    isl_ctx_set_max_operations(nest->isl, nest->goal.max_operations);
    return reader.has_failed || nest_has_failed(nest) ? NULL : block;
}
