/* Takes the body out of a nest, and brings it into what GLSL has: 32-bit subscripts, and uniforms.
 */
#include "translators/core/shader/shader.h"

#include "translators/core/analysis/bounds.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/updates.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/model/inputs.h"
#include "translators/core/passes/pipelines.h"

/* What every OpenGL 4.5 has, of images and of colour attachments; and of samplers. */
#define MAX_WRITTEN 8
#define MAX_VIEWS 16

typedef struct {
    Module *module;
    Shader *shader;
    const GPtrArray *params;
} Maker;

static Stmt *last_parallel_loop(const Block *nest)
{
    Stmt *outer = nest->pdata[0];
    Stmt *first = outer->body->pdata[0];

    return first->is_parallel ? first : outer;
}

/* Gives the nest the bounds of a tile. A nest of one loop is one long row. */
static void cut_tile(const Maker *maker, Block *nest)
{
    Module *module = maker->module;
    Shader *shader = maker->shader;
    Stmt *outer = nest->pdata[0];
    Stmt *inner = last_parallel_loop(nest);
    static const char *const names[] = { "first_row", "end_row", "first_column", "end_column" };

    for (size_t dim = 0; dim < 2; dim++) {
        Stmt *loop = dim == 1 ? inner : inner != outer ? outer : NULL;

        shader->counters[dim] = loop != NULL ? loop->var : var_new(module, "row", TYPE_I32);
        shader->extents[dim] =
            loop != NULL ? expr_cast(module, TYPE_I64, loop->limit) : expr_i64(module, 1);
        for (size_t end = 0; end < 2; end++) {
            shader->tile[2 * dim + end] =
                var_new(module, names[2 * dim + end], shader->counters[dim]->type);
        }
        if (loop != NULL) {
            loop->value = expr_var(module, shader->tile[2 * dim]);
            loop->limit = expr_var(module, shader->tile[2 * dim + 1]);
        }
    }
}

static void describe_tile(const Maker *maker, const HostCode *whole, const Block *nest)
{
    GPtrArray *footprints = footprints_by_rectangle(maker->module, nest);

    for (guint i = 0; i < footprints->len; i++) {
        Footprint *footprint = footprints->pdata[i];
        const Footprint *all = footprint_of(whole->footprints, footprint->array);

        footprint->is_in_bounds = all->is_in_bounds;
        if (!footprint_is_bounded(footprint)) {
            *footprint = *all;
        }
    }
    maker->shader->code = *whole;
    maker->shader->tile_footprints = footprints;
}

/* llvmpipe counts the test that ends a loop as a trip too. Returns NULL if there is no telling. */
static const Expr *count_trips(Bounder *bounder, const Knowledge *known, const Block *block)
{
    Module *module = bounder->module;
    const Expr *one = expr_real(module, TYPE_F64, 1);
    const Expr *total = expr_real(module, TYPE_F64, 0);

    for (guint i = 0; total != NULL && i < block->len; i++) {
        const Stmt *stmt = block->pdata[i];
        const Expr *inside = count_trips(bounder, knowing_loop(bounder, known, stmt), stmt->body);
        const Expr *otherwise = count_trips(bounder, known, stmt->otherwise);
        const Expr *trips =
            stmt->kind == STMT_FOR
                ? bounds_of(bounder, known, bounder_widen(bounder, stmt->limit)).high
                : one;

        if (stmt->kind == STMT_WHILE || inside == NULL || otherwise == NULL || trips == NULL) {
            total = NULL;
        } else if (stmt->kind == STMT_FOR && !stmt->is_parallel) {
            trips = expr_binary(module, OP_ADD,
                                expr_binary(module, OP_MAX, trips, expr_i64(module, 0)), one);
            total = expr_binary(
                module, OP_ADD, total,
                expr_binary(module, OP_MUL, trips, expr_binary(module, OP_ADD, inside, one)));
        } else if (!block_is_loop_free(block_of(module, stmt))) {
            total =
                expr_binary(module, OP_ADD, total, expr_binary(module, OP_ADD, inside, otherwise));
        }
    }
    return expr_fold(module, total, NULL);
}

static bool varies(const Expr *expr, void *params)
{
    return expr->var != NULL && (expr->var->rank > 0 || !g_ptr_array_find(params, expr->var, NULL));
}

static const Expr *uniform_for(const Maker *maker, const Expr *value)
{
    Block *uniforms = maker->shader->uniforms;

    for (guint i = 0; i < uniforms->len; i++) {
        if (expr_equal(((const Stmt *)uniforms->pdata[i])->value, value)) {
            return expr_var(maker->module, ((const Stmt *)uniforms->pdata[i])->var);
        }
    }
    const Expr *named = value;

    while (named->n_operands > 0) {
        named = named->operands[0];
    }
    return block_let(maker->module, uniforms, named->var != NULL ? named->var->name : "fixed",
                     value);
}

/* Sums and products wrap in GLSL, so their low 32 bits are right, and a tile needs no more. */
static const Expr *low_half(const Maker *maker, const Expr *expr)
{
    Module *module = maker->module;
    Op op = expr->kind == EXPR_OP ? expr->op : N_OPS;

    if (type_size(expr->type) < 8 ||
        (op != OP_ADD && op != OP_SUB && op != OP_MUL && op != OP_SELECT)) {
        return expr_cast(module, TYPE_I32, expr);
    }
    return op == OP_SELECT
               ? expr_op(module, op, expr->operands[0], low_half(maker, expr->operands[1]),
                         low_half(maker, expr->operands[2]))
               : expr_op(module, op, low_half(maker, expr->operands[0]),
                         low_half(maker, expr->operands[1]), NULL);
}

static bool fits_int(Module *module, const Expr *expr)
{
    return expr_equal(expr_cast(module, expr->type, expr_cast(module, TYPE_I32, expr)), expr);
}

static const Expr *narrow(Module *module, const Expr *expr, void *context)
{
    const Maker *maker = context;

    if (expr->kind == EXPR_ELEMENT) {
        Expr *copy = expr_clone(module, expr);

        copy->operands[0] = low_half(maker, expr->operands[0]);
        return copy;
    }
    if (expr->kind == EXPR_CAST && expr->type == TYPE_I32 &&
        type_is_integer(expr->operands[0]->type)) {
        return low_half(maker, expr->operands[0]);
    }
    if (expr->kind == EXPR_OP && op_info(expr->op)->sort == SORT_COMPARISON &&
        expr->operands[0]->type == TYPE_I64 && fits_int(module, expr->operands[0]) &&
        fits_int(module, expr->operands[1])) {
        return expr_op(module, expr->op, low_half(maker, expr->operands[0]),
                       low_half(maker, expr->operands[1]), NULL);
    }
    return expr;
}

/* What no invocation changes is the host's to work out, which spares most shaders 64-bit numbers.
 */
static const Expr *with_uniforms(const Maker *maker, const Expr *expr)
{
    /* However `precise` it is, Mesa takes `x * 0` for 0 and `x + 0` for `x` if it sees the 0. */
    if (expr == NULL ||
        (expr->kind == EXPR_CONSTANT && !(type_is_real(expr->type) && expr->real == 0))) {
        return expr;
    }
    if (expr_is_plain(expr) && !walk_expr(expr, varies, (GPtrArray *)maker->params) &&
        !expr_may_trap(expr)) {
        return uniform_for(maker, expr);
    }
    Expr *copy = expr_clone(maker->module, expr);

    for (int i = 0; i < expr->n_operands; i++) {
        copy->operands[i] = with_uniforms(maker, expr->operands[i]);
    }
    return copy;
}

static bool use_uniforms(Stmt *stmt, void *maker)
{
    stmt->target = with_uniforms(maker, stmt->target);
    stmt->value = with_uniforms(maker, stmt->value);
    stmt->limit = with_uniforms(maker, stmt->limit);
    return false;
}

static bool find_texel(const Expr *expr, void *found)
{
    bool is = expr->kind == EXPR_ELEMENT && expr->n_operands == 2 &&
              expr->operands[0]->n_operands > 0 && expr_is_plain(expr->operands[0]);

    *(const Expr **)found = is ? expr->operands[0] : NULL;
    return is;
}

static bool is_assigned_in(const Expr *expr, void *block)
{
    return expr->var != NULL && block_assigns(block, expr->var);
}

/* A driver fetches a texel once for all its components only if it sees one variable for its place.
 */
static void name_texels(Module *module, Block *block)
{
    const Expr *texel = NULL;

    for (guint i = 0; i < block->len; i++) {
        Stmt *stmt = block->pdata[i];
        Block *rest = module_list(module);

        if (!walk_own_exprs(stmt, find_texel, (void *)&texel)) {
            name_texels(module, stmt->body);
            name_texels(module, stmt->otherwise);
            continue;
        }
        for (guint k = i; k < (walk_expr(texel, is_assigned_in, block) ? i + 1 : block->len); k++) {
            g_ptr_array_add(rest, block->pdata[k]);
        }
        Block *named = module_list(module);

        if (stmt->kind == STMT_ASSIGN || stmt->kind == STMT_DECLARE ||
            !walk_expr(texel, is_assigned_in, block)) {
            block_replace_expr(module, rest, texel, block_let(module, named, "at", texel));
            g_ptr_array_insert(block, (gint)i, named->pdata[0]);
        }
    }
}

/* The passes work on a module's functions. */
static bool clean_up(const Maker *maker, const char **flaw)
{
    Module *module = maker->module;
    Function *function = function_new(module, FUNCTION_HOST, "shader", TYPE_VOID);
    GPtrArray *functions = module->functions;
    g_autoptr(GError) error = NULL;

    function->body = maker->shader->body;
    module->has_implicit_vars = true; /* the counters, and the parameters */
    module->functions = module_list(module);
    g_ptr_array_add(module->functions, function);
    if (!passes_run(module, (Pass[]){ CLEAN_UP, PASS(sink), END_OF_PASSES }, NULL, &error)) {
        *flaw = module_printf(module, "a fault in the translator: %s", error->message);
    }
    module->functions = functions;
    return error == NULL;
}

static void narrow_counters(const Maker *maker)
{
    Module *module = maker->module;

    for (int dim = 0; dim < 2; dim++) {
        const Expr *counter = expr_var(module, maker->shader->counters[dim]);

        maker->shader->counters[dim] = var_new(module, counter->var->name, TYPE_I32);
        block_replace_expr(
            module, maker->shader->body, counter,
            expr_cast(module, counter->type, expr_var(module, maker->shader->counters[dim])));
    }
}

static bool is_double(const Expr *expr, void *unused G_GNUC_UNUSED)
{
    return expr->type == TYPE_F64;
}

static bool has_room(const Shader *shader)
{
    guint n_written = 0;

    for (guint i = 0; i < shader->views->len; i++) {
        const View *view = shader->views->pdata[i];

        n_written += view->is_stored || view->n_parts > 0;
    }
    return n_written <= MAX_WRITTEN && shader->views->len <= MAX_VIEWS;
}

Shader *shader_new(const HostCode *code, bool is_fragment, const char **flaw)
{
    Module *module = code->module;
    Shader *shader = module_allocate(module, sizeof *shader);
    Maker maker = { module, shader, code->function->params };
    Block *nest = module_list(module);

    *shader = (Shader){ .is_fragment = is_fragment,
                        .views = module_list(module),
                        .uniforms = module_list(module) };
    block_add_copy(module, nest, code->function->body->pdata[0]);
    shader->body = last_parallel_loop(nest)->body;
    shader->trips = count_trips(&(Bounder){ module, nest, false }, NULL, nest);
    if (shader->trips == NULL) {
        *flaw = "a loop in it may pass the limit of trips that a GLSL driver silently stops at";
        return NULL;
    }
    cut_tile(&maker, nest);
    describe_tile(&maker, code, nest);
    if (block_leaves_by(shader->body, STMT_CONTINUE)) {
        *flaw = "it skips the rest of an iteration in a way that a shader cannot";
        return NULL;
    }
    for (guint i = 0; i < ((const Stmt *)nest->pdata[0])->reductions->len; i++) {
        const Reduction *counts = ((const Stmt *)nest->pdata[0])->reductions->pdata[i];

        block_make_atomic(module, shader->body, counts->array);
    }
    narrow_counters(&maker);
    if (!clean_up(&maker, flaw)) {
        return NULL;
    }
    shader->has_doubles = walk_exprs(shader->body, is_double, NULL);
    if (shader->is_fragment && shader->has_doubles) {
        shader->is_fragment = false;
        shader->note = "a fragment's doubles may lose their denormals";
    }
    shader_choose_views(module, shader);
    if (!has_room(shader)) {
        *flaw = "it uses more arrays than a shader can";
        return NULL;
    }
    rewrite_exprs(module, shader->body, narrow, &maker);
    walk_stmts(shader->body, use_uniforms, &maker);
    name_texels(module, shader->body);
    g_autofree char *source = emit_glsl(module, shader, flaw);

    shader->source = source != NULL ? module_printf(module, "%s", source) : NULL;
    return source != NULL ? shader : NULL;
}
