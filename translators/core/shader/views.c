/*
 * Decides how a shader sees each array. Where subscripts go by whole pixels, one fetch gets all the
 * components of one. Where an invocation stores to one pixel only, that is kept in variables, and
 * stored or drawn at the end; what it does not store to keeps its old value.
 *
 *     before:  set b[4 * x + 1] = a[4 * x + 2]
 *     after:   let g = b[x][1]; set g = a[x][2]; set b[x][1] = g; and so on for each component
 */
#include "translators/core/shader/shader.h"

#include "translators/core/analysis/linear.h"
#include "translators/core/analysis/simplify.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

typedef struct {
    Module *module;
    Shader *shader;
    View *view;
    GPtrArray *subscripts;
} Chooser;

View *shader_view(const Shader *shader, const Var *array)
{
    for (guint i = 0; i < shader->views->len; i++) {
        if (((const View *)shader->views->pdata[i])->array == array) {
            return shader->views->pdata[i];
        }
    }
    return NULL;
}

static bool add_subscript(const Expr *expr, void *context)
{
    const Chooser *chooser = context;

    if (expr->var == chooser->view->array) {
        g_ptr_array_add(chooser->subscripts,
                        (Expr *)expr_cast(chooser->module, TYPE_I64, expr->operands[0]));
    }
    return false;
}

/* Returns the texel that `subscript` lies in, and sets `component`; or NULL if that varies. */
static const Expr *texel_of(Module *module, const Expr *subscript, int components, int *component)
{
    Linear sum = linear_of(module, expr_cast(module, TYPE_I64, subscript));

    *component = (int)((sum.constant % components + components) % components);
    sum.constant -= *component;
    return expr_divided(module, linear_to_expr(module, &sum), components, NULL, NULL);
}

static int widest_texel(const Chooser *chooser)
{
    for (int components = MAX_COMPONENTS;
         components > 1 && type_size(chooser->view->array->type) < 8; components /= 2) {
        unsigned seen = 0;
        bool fits = true;

        for (guint i = 0; fits && i < chooser->subscripts->len; i++) {
            int component = 0;

            fits = texel_of(chooser->module, chooser->subscripts->pdata[i], components,
                            &component) != NULL;
            seen |= 1U << component;
        }
        if (fits && (seen & (seen - 1)) != 0) {
            return components;
        }
    }
    return 1;
}

static bool is_made_inside(const Expr *expr, void *body)
{
    return expr->kind == EXPR_ELEMENT || (expr->var != NULL && block_declares(body, expr->var));
}

/* Returns what `subscript` gains from one row or column to the next, or NULL if that varies. */
static const Expr *step_along(const Chooser *chooser, const Expr *subscript, int dim)
{
    const Expr *step = expr_slope(chooser->module, subscript, chooser->shader->counters[dim]);

    return step != NULL && !expr_uses(step, chooser->shader->counters[1 - dim]) ? step : NULL;
}

/* Whether all subscripts lie in one pixel, and the pixels of a row follow one another. */
static bool find_pixel(const Chooser *chooser)
{
    Module *module = chooser->module;
    View *view = chooser->view;
    const Expr *first = chooser->subscripts->pdata[0];
    const Expr *step = walk_expr(first, is_made_inside, chooser->shader->body)
                           ? NULL
                           : step_along(chooser, first, 1);
    int64_t ends[2] = { 0, 0 };

    view->stride = step != NULL ? step_along(chooser, first, 0) : NULL;
    for (guint i = 1; view->stride != NULL && i < chooser->subscripts->len; i++) {
        const Expr *gap = expr_difference(module, chooser->subscripts->pdata[i], first);

        view->stride = gap->kind == EXPR_CONSTANT ? view->stride : NULL;
        ends[0] = MIN(ends[0], gap->integer);
        ends[1] = MAX(ends[1], gap->integer);
    }
    if (view->stride == NULL || step->kind != EXPR_CONSTANT || step->integer > MAX_COMPONENTS ||
        ends[1] - ends[0] >= step->integer) {
        return false;
    }
    view->n_parts = (int)step->integer;
    view->origin = view->pixel = expr_difference(module, first, expr_i64(module, -ends[0]));
    for (int dim = 0; dim < 2; dim++) {
        view->origin =
            expr_replace(module, view->origin, expr_var(module, chooser->shader->counters[dim]),
                         expr_integer(module, TYPE_I32, 0));
    }
    view->origin = expr_simplified(module, view->origin);
    return true;
}

static const Expr *use_part(Module *module, const Expr *expr, void *context)
{
    const View *view = context;

    return expr->var == view->array
               ? expr_var(
                     module,
                     view->parts[expr_difference(module, expr->operands[0], view->pixel)->integer])
               : expr;
}

/* Returns a copy of the body that keeps the pixel in variables. */
static Block *with_parts(const Chooser *chooser)
{
    Module *module = chooser->module;
    Block *copy = module_list(module);

    for (int part = 0; part < chooser->view->n_parts; part++) {
        chooser->view->parts[part] =
            var_new(module, chooser->view->array->name, chooser->view->array->type);
    }
    for (guint i = 0; i < chooser->shader->body->len; i++) { /* other views' parts stay theirs */
        block_add_copy(module, copy, chooser->shader->body->pdata[i]);
    }
    rewrite_exprs(module, copy, use_part, chooser->view);
    return copy;
}

static bool is_whole(const View *view, const Block *body)
{
    bool is = true;

    for (int part = 0; part < view->n_parts; part++) {
        is &= block_assigns_surely(body, view->parts[part]);
    }
    return is;
}

static void keep_in_parts(const Chooser *chooser, const Block *body)
{
    Module *module = chooser->module;
    View *view = chooser->view;
    Block *all = module_list(module);

    for (int part = 0; part < view->n_parts; part++) {
        Var *var = view->parts[part];
        bool needs_old = !block_assigns_surely(body, var) || block_reads_first(body, var);

        block_declare(module, all, var,
                      needs_old ? expr_element(module, view->array,
                                               expr_binary(module, OP_ADD, view->pixel,
                                                           expr_i64(module, part)))
                                : NULL);
    }
    g_ptr_array_extend(all, (Block *)body, NULL, NULL);
    chooser->shader->body = all;
}

static const Expr *split_subscript(Module *module, const Expr *expr, void *context)
{
    const View *view = expr->kind == EXPR_ELEMENT ? shader_view(context, expr->var) : NULL;
    int component = 0;

    if (view == NULL) {
        return expr;
    }
    const Expr *texel = texel_of(module, expr->operands[0], view->components, &component);

    return expr_access(module, EXPR_ELEMENT, expr->var, 2,
                       (const Expr *[]){ texel, expr_integer(module, TYPE_I32, component) });
}

static Chooser chooser_for(Module *module, Shader *shader, View *view)
{
    Chooser chooser = { module, shader, view, module_list(module) };

    walk_exprs(shader->body, add_subscript, &chooser);
    return chooser;
}

static void choose_for_written(Module *module, Shader *shader, View *view)
{
    Chooser chooser = chooser_for(module, shader, view);
    const Block *body = find_pixel(&chooser) ? with_parts(&chooser) : NULL;
    int component = 0;
    const Expr *texel = body != NULL && view->n_parts == widest_texel(&chooser)
                            ? texel_of(module, view->pixel, view->n_parts, &component)
                            : NULL;
    bool is_texel = texel != NULL && component == 0;

    view->is_stored = !shader->is_fragment;
    if (body == NULL ||
        (!shader->is_fragment && !(is_texel && view->n_parts > 1 && is_whole(view, body)))) {
        view->n_parts = 0;
        return;
    }
    view->components = is_texel ? view->n_parts : 1;
    keep_in_parts(&chooser, body);
    if (view->is_stored) { /* the emitter stores all parts in the place of this */
        block_assign(module, shader->body, expr_element(module, view->array, view->pixel),
                     expr_var(module, view->parts[0]));
    }
}

void shader_choose_views(Module *module, Shader *shader)
{
    g_autoptr(GPtrArray) used = block_free_vars(shader->body);
    g_autoptr(GPtrArray) written = g_ptr_array_new();

    for (guint i = 0; i < used->len; i++) {
        View *view = module_allocate(module, sizeof *view);

        *view = (View){ .array = used->pdata[i], .components = 1 };
        if (view->array->rank == 0) {
            continue;
        }
        Chooser chooser = chooser_for(module, shader, view);

        g_ptr_array_add(shader->views, view);
        if (!block_writes(shader->body, view->array)) {
            view->components = widest_texel(&chooser);
            continue;
        }
        g_ptr_array_add(written, view);
        if (shader->is_fragment && (view->array->type != TYPE_F32 || !find_pixel(&chooser))) {
            shader->is_fragment = false;
            shader->note = "a fragment draws only its own pixel, of one to four floats";
        }
    }
    for (guint i = 0; i < written->len; i++) {
        choose_for_written(module, shader, written->pdata[i]);
    }
    rewrite_exprs(module, shader->body, split_subscript, shader);
}
