/* Cuts a block into statements, at the loops and branches that the model has exactly. */
#include "translators/core/polyhedral/nest/nest.h"

#include "translators/core/analysis/loops.h"
#include "translators/core/analysis/work.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"

#include <math.h>

/* A C compiler unrolls these, and vectorises the loop around them. */
#define MAX_SHORT_TRIPS 7

/* What a core takes for each, when the loop is a vector loop and its data are in a cache. */
#define OPERATION_NS 0.02
#define SLOW_OPERATION_NS 1.0
#define BYTE_NS 0.007

/* A search has no vectors, and sharing out a short one loses less than keeping a long one. */
#define SEARCH_FACTOR 50

typedef struct {
    int depth;
    const Stmt *loops[AFFINE_MAX_DEPTH];
} Place;

void nest_renew(const Nest *nest)
{
    watchdog_renew(nest->watchdog);
    model_renew(nest->model);
}

bool nest_has_failed(const Nest *nest)
{
    return isl_ctx_last_error(nest->isl) != isl_error_none;
}

isl_set *nest_keep(const Nest *nest, isl_set *set)
{
    g_ptr_array_add(nest->sets, set);
    return set;
}

static bool is_followed(const Model *model, const Block *block)
{
    for (guint i = 0; i < block->len; i++) {
        if (!g_hash_table_contains(model->domains, block->pdata[i])) {
            return false;
        }
    }
    return true;
}

bool stmt_is_open(const Model *model, const Stmt *stmt)
{
    if (stmt->kind == STMT_FOR) { /* what a `continue` skips is kept together with it */
        return stmt->declares && stmt->body->len > 0 &&
               g_hash_table_contains(model->domains, stmt->body->pdata[0]);
    }
    return stmt->kind == STMT_IF && is_followed(model, stmt->body) &&
           is_followed(model, stmt->otherwise) && stmt->body->len + stmt->otherwise->len > 0;
}

typedef struct {
    const Model *model;
    const Goal *goal;
} Sizing;

static bool is_long_loop(Stmt *stmt, void *context)
{
    const Sizing *sizing = context;
    Module *module = sizing->model->affine.module;

    if (stmt->kind != STMT_FOR || !stmt_is_open(sizing->model, stmt)) {
        return false;
    }
    return expr_estimate(module, loop_trip_count(module, stmt),
                         sizing->goal->is_specialised ? sizing->goal->values : NULL,
                         INFINITY) > MAX_SHORT_TRIPS;
}

bool stmt_has_long_loop(const Model *model, const Goal *goal, const Stmt *stmt)
{
    return walk_stmts(block_of(model->affine.module, stmt), is_long_loop, &(Sizing){ model, goal });
}

guint block_last_use(const Block *block, guint index)
{
    const Stmt *declaration = block->pdata[index];
    guint last = block->len - 1;

    while (last > index && (declaration->kind != STMT_DECLARE ||
                            !stmt_uses(block->pdata[last], declaration->var))) {
        last--;
    }
    return last;
}

int statements_common_depth(const Statement *a, const Statement *b)
{
    int depth = 0;

    while (depth < MIN(a->depth, b->depth) && a->loops[depth] == b->loops[depth]) {
        depth++;
    }
    return depth;
}

static bool calls_search(const Expr *expr, void *unused);

/* Whether it holds a loop that data ends, and which may so run for long. */
static bool searches(Stmt *stmt, void *unused)
{
    return stmt->kind == STMT_WHILE || walk_own_exprs(stmt, calls_search, unused);
}

static bool calls_search(const Expr *expr, void *unused)
{
    return expr->kind == EXPR_CALL && walk_stmts(expr->callee->body, searches, unused);
}

static void guess_sizes(const Nest *nest, Statement *statement)
{
    Module *module = nest->module;
    g_autoptr(isl_set) whole =
        sizes_guess_set(module, &nest->goal, isl_set_copy(statement->domain));
    g_autoptr(isl_set) middle = isl_set_remove_divs(isl_set_copy(whole));
    g_autoptr(GHashTable) counters = g_hash_table_new(NULL, NULL);
    Work work = work_estimate(module, statement->code);

    for (int dim = 0; dim < statement->depth; dim++) {
        const Stmt *loop = statement->loops[dim];
        double low = 0;
        double high = 0;

        statement->spans[dim] = sizes_range(whole, dim, &low, &high) ? high - low + 1 : 1;
        statement->trips[dim] =
            sizes_range(middle, dim, &low, &high)
                ? ceil((high - low + 1) / fabs((double)loop_constant_step(module, loop)))
                : 1;
        int64_t halfway = (int64_t)floor((low + high) / 2);
        isl_set *there = isl_set_fix_val(isl_set_copy(middle), isl_dim_set, (unsigned)dim,
                                         isl_val_int_from_si(nest->isl, halfway));

        if (isl_set_is_empty(there) == isl_bool_false) {
            middle = isl_set_intersect(middle, isl_set_copy(there));
        }
        isl_set_free(there);
        g_hash_table_insert(counters, loop->var,
                            (Expr *)expr_integer(module, loop->var->type, halfway));
    }
    statement->cost_ns =
        OPERATION_NS *
            sizes_guess(module, &nest->goal, expr_fold(module, work.operations, counters)) +
        SLOW_OPERATION_NS *
            sizes_guess(module, &nest->goal, expr_fold(module, work.slow_operations, counters)) +
        BYTE_NS *
            sizes_guess(module, &nest->goal, expr_fold(module, work.accessed_bytes, counters));
    statement->cost_ns *= walk_stmts(statement->code, searches, NULL) ? SEARCH_FACTOR : 1;
}

static void add_statement(Nest *nest, const Place *place, Block *code)
{
    Module *module = nest->module;
    isl_set *domain =
        sizes_fix_set(module, &nest->goal,
                      isl_set_copy(g_hash_table_lookup(nest->model->domains, code->pdata[0])));
    Statement *statement = module_allocate(module, sizeof *statement);
    g_autofree char *name = g_strdup_printf("S%u", nest->statements->len + 1);

    *statement = (Statement){ .index = nest->statements->len, .code = code, .depth = place->depth };
    statement->domain =
        nest_keep(nest, isl_set_set_tuple_id(isl_set_coalesce(domain),
                                             isl_id_alloc(nest->isl, name, statement)));
    for (int dim = 0; dim < place->depth; dim++) {
        statement->loops[dim] = place->loops[dim];
        statement->directions[dim] = loop_constant_step(module, place->loops[dim]) > 0 ? 1 : -1;
    }
    if (isl_set_is_empty(statement->domain) != isl_bool_true) {
        g_ptr_array_add(nest->statements, statement);
    }
}

/* Returns the end of the least run from `first` on that keeps its variables and jumps to itself. */
static guint run_end(const Block *block, guint first)
{
    guint last = block_leaves_by(block, STMT_CONTINUE) ? block->len - 1 : first;

    for (guint i = first; i <= last; i++) {
        guint used = block_last_use(block, i);

        last = MAX(last, used);
    }
    return last + 1;
}

static bool is_moved_apart(const Nest *nest, const Place *place, const Stmt *stmt)
{
    return stmt_is_open(nest->model, stmt) && (stmt->kind == STMT_IF || place->depth == 0 ||
                                               stmt_has_long_loop(nest->model, &nest->goal, stmt));
}

static void cut(Nest *nest, const Block *block, Place place)
{
    for (guint i = 0; i < block->len && nest->statements->len <= MAX_STATEMENTS;) {
        const Stmt *stmt = block->pdata[i];
        guint end = run_end(block, i);
        Block *code = module_list(nest->module);

        while (i < end) {
            g_ptr_array_add(code, block->pdata[i++]);
        }
        if (code->len > 1 || block_may_leave(code) || !is_moved_apart(nest, &place, stmt)) {
            add_statement(nest, &place, code);
            continue;
        }
        Place inside = place;

        if (stmt->kind == STMT_FOR) {
            inside.loops[inside.depth++] = stmt;
        }
        cut(nest, stmt->body, inside);
        cut(nest, stmt->otherwise, inside);
    }
}

static void set_free(void *set)
{
    isl_set_free(set);
}

static const char *analyse(Nest *nest, const Block *block)
{
    if (!is_followed(nest->model, block)) {
        return "isl gave up on following it";
    }
    cut(nest, block, (Place){ 0 });
    if (nest->statements->len > MAX_STATEMENTS) {
        return "it has over " G_STRINGIFY(MAX_STATEMENTS) " statements";
    }
    nest_find_uses(nest);
    for (guint i = 0; i < nest->statements->len && !nest_has_failed(nest); i++) {
        Statement *statement = nest->statements->pdata[i];

        guess_sizes(nest, statement);
        statement->contraction =
            nest->goal.may[MAY_PACK] ? contraction_find(nest, statement) : NULL;
    }
    if (nest_has_failed(nest)) {
        return "isl gave up on its accesses";
    }
    nest_renew(nest);
    nest_find_dependences(nest);
    return nest_has_failed(nest) ? "isl gave up on its dependences" : NULL;
}

Nest *nest_new(Module *module, const Block *block, const Goal *goal, const char **note)
{
    g_autoptr(Nest) nest = g_new(Nest, 1);
    Model *model = model_new(module, block);

    *nest = (Nest){ .module = module,
                    .goal = *goal,
                    .model = model,
                    .isl = model->affine.isl,
                    .watchdog = watchdog_new(model->affine.isl),
                    .statements = module_list(module),
                    .dependences = dependences_new(),
                    .sets = g_ptr_array_new_with_free_func(set_free) };
    isl_ctx_set_max_operations(nest->isl, goal->max_operations);
    nest_renew(nest);
    *note = analyse(nest, block);
    return *note == NULL ? g_steal_pointer(&nest) : NULL;
}

void nest_free(Nest *nest)
{
    if (nest == NULL) {
        return;
    }
    for (guint i = 0; i < nest->statements->len; i++) {
        g_clear_pointer(&((Statement *)nest->statements->pdata[i])->uses, g_array_unref);
    }
    watchdog_free(nest->watchdog);
    g_array_unref(nest->dependences);
    g_ptr_array_unref(nest->sets);
    model_free(nest->model);
    g_free(nest);
}
