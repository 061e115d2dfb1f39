/*
 * Follows control flow with the set of iterations that get to each point. Variables that are
 * assigned once are replaced by their values, and helpers are followed as if they were inlined.
 */
#include "translators/core/model/visits.h"

#include "translators/core/analysis/intervals.h"
#include "translators/core/analysis/loops.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/walk.h"

/* A subscript that may go further is as good as unbounded. */
#define MAX_TABLE (1 << 20)

typedef struct {
    Affine *affine;
    GArray *visits;
    GHashTable
        *values; /* by Var: a scalar's value, or the slice that a helper's array stands for */
    GHashTable *assigned; /* the scalars that are, after their declaration */
    GHashTable *hidden;   /* the arrays that are declared inside, or being reduced */
    GHashTable *domains;
    const Stmt *stmt; /* of the block's own */
    int n_calls;      /* that have been followed to get here */
} Walker;

typedef struct {
    isl_set *domain; /* NULL if isl has given up */
    bool is_certain; /* all those iterations get here */
} Reach;

static void reach_clear(Reach *reach)
{
    isl_set_free(reach->domain);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reach, reach_clear)

static void follow_block(Walker *walker, const Block *block, Reach *reach);
static void follow_expr(Walker *walker, const Expr *expr, const Reach *reach);

static Reach reach_copy(const Reach *reach)
{
    return (Reach){ isl_set_copy(reach->domain), reach->is_certain };
}

static const Expr *put_argument(Module *module G_GNUC_UNUSED, const Expr *expr, void *context)
{
    const Expr *call = context;
    guint index = 0;

    return expr->kind == EXPR_VAR && g_ptr_array_find(call->callee->params, expr->var, &index)
               ? call->operands[index]
               : expr;
}

static const Expr *put_value(Module *module, const Expr *expr, void *context)
{
    const Walker *walker = context;
    const Expr *value =
        expr->kind == EXPR_VAR ? g_hash_table_lookup(walker->values, expr->var) : NULL;
    const Block *body = expr->kind == EXPR_CALL ? expr->callee->body : NULL;
    const Stmt *only = body != NULL && body->len == 1 ? body->pdata[0] : NULL;

    if (only != NULL && only->kind == STMT_RETURN && only->value != NULL &&
        expr_is_plain(only->value)) {
        return rewrite_expr(module, only->value, put_argument, (Expr *)expr);
    }
    return value != NULL ? value : expr;
}

static const Expr *resolve(Walker *walker, const Expr *expr)
{
    return rewrite_expr(walker->affine->module, expr, put_value, walker);
}

static bool has_same_rows(Walker *walker, const Var *own, const Var *given)
{
    bool is_same = own->rank == given->rank;

    for (int dim = 1; is_same && dim < own->rank; dim++) {
        is_same = expr_equal(resolve(walker, own->extents[dim]), given->extents[dim]);
    }
    return is_same;
}

static const Expr *offset_of(Walker *walker, const Expr *access)
{
    const Expr *extents[IR_MAX_RANK] = { NULL };

    for (int dim = 1; dim < access->var->rank; dim++) {
        extents[dim] = resolve(walker, access->var->extents[dim]);
    }
    return access->n_operands == 1
               ? expr_cast(walker->affine->module, TYPE_I64, access->operands[0])
               : expr_offset(walker->affine->module, access->var->rank, extents, access->n_operands,
                             access->operands);
}

/* Returns an element or a slice in terms of the block's own arrays. */
static const Expr *resolve_access(Walker *walker, const Expr *access)
{
    Module *module = walker->affine->module;
    const Expr *slice = g_hash_table_lookup(walker->values, access->var);

    access = resolve(walker, access);
    if (slice == NULL) {
        return access;
    }
    const Expr *start = offset_of(walker, slice);

    if (access->n_operands > 1 && expr_is_integer(start, 0) &&
        has_same_rows(walker, access->var, slice->var)) {
        return expr_access(module, access->kind, slice->var, access->n_operands, access->operands);
    }
    const Expr *offset = expr_binary(module, OP_ADD, start, offset_of(walker, access));

    return expr_access(module, access->kind, slice->var, 1, &offset);
}

bool visits_declared_strides(Affine *affine, const Var *array, Stride *strides)
{
    Stride stride = { .coefficient = 1 };

    for (int dim = array->rank; dim-- > 0;) {
        strides[dim] = stride;
        if (dim > 0 && !stride_multiply(affine, &stride, array->extents[dim])) {
            return false;
        }
    }
    return true;
}

/* A subscript that is not affine is any from `first` up to `end`, and takes a dimension of the
 * domain. */
static isl_pw_aff *any_subscript(Walker *walker, Visit *visit, int64_t first, const Expr *end)
{
    int dim = isl_set_dim(visit->domain, isl_dim_set);

    visit->access.is_certain = false;
    visit->domain = isl_set_add_dims(visit->domain, isl_dim_set, 1);
    for (int i = 0; i < visit->terms.count; i++) {
        visit->terms.parts[i] = isl_pw_aff_add_dims(visit->terms.parts[i], isl_dim_in, 1);
    }
    if (end == NULL || visit->domain == NULL) {
        return NULL;
    }
    isl_pw_aff *any = set_coordinate(visit->domain, dim);
    isl_set *below =
        isl_pw_aff_lt_set(isl_pw_aff_copy(any), affine_value(walker->affine, visit->domain, end));

    visit->domain = isl_set_lower_bound_si(isl_set_intersect(visit->domain, below), isl_dim_set,
                                           (unsigned)dim, (int)first);
    return any;
}

/* Its types and operators may bound it, as in `table[bytes[i]]` and `table[hash & 1023]`. */
static isl_pw_aff *any_by_form(Walker *walker, Visit *visit, const Expr *subscript)
{
    Interval values = interval_of_expr(subscript);
    bool is_narrow = interval_is_within(values, (Interval){ -MAX_TABLE, MAX_TABLE });

    return any_subscript(walker, visit, (int64_t)values.low,
                         is_narrow ? expr_i64(walker->affine->module, (int64_t)values.high + 1)
                                   : NULL);
}

static bool read_offset(Walker *walker, Visit *visit, const Expr *offset)
{
    g_auto(Terms) terms = { 0 };
    bool ok = affine_terms(walker->affine, visit->domain, offset, &terms);

    if (!ok && visit->array->extents[0] == NULL) {
        return offset->kind == EXPR_OP && offset->op == OP_ADD
                   ? read_offset(walker, visit, offset->operands[0]) &&
                         read_offset(walker, visit, offset->operands[1])
                   : terms_add(&visit->terms, &(Stride){ .coefficient = 1 },
                               any_by_form(walker, visit, offset));
    }
    for (int i = 0; ok && i < terms.count; i++) {
        ok = terms_add(&visit->terms, &terms.strides[i], isl_pw_aff_copy(terms.parts[i]));
    }
    return ok;
}

static bool read_subscripts(Walker *walker, Visit *visit, const Expr *element)
{
    Module *module = walker->affine->module;
    Stride strides[IR_MAX_RANK];

    if (element->n_operands == 1) {
        return read_offset(walker, visit, expr_cast(module, TYPE_I64, element->operands[0]));
    }
    bool ok = visits_declared_strides(walker->affine, element->var, strides);

    for (int dim = 0; ok && dim < element->n_operands; dim++) {
        const Expr *subscript = expr_cast(module, TYPE_I64, element->operands[dim]);
        const Expr *extent = element->var->extents[dim];
        isl_pw_aff *part = affine_value(walker->affine, visit->domain, subscript);

        part = part != NULL     ? part
               : extent != NULL ? any_subscript(walker, visit, 0, extent)
                                : any_by_form(walker, visit, subscript);
        ok = terms_add(&visit->terms, &strides[dim], part);
    }
    return ok;
}

static void record(Walker *walker, const Expr *written, bool is_write, const Reach *reach)
{
    const Expr *element = resolve_access(walker, written);

    if (g_hash_table_contains(walker->hidden, element->var)) {
        return;
    }
    Visit visit = { .array = element->var,
                    .access = { .is_write = is_write,
                                .is_certain = reach->is_certain,
                                .is_subscripted = element->n_operands == element->var->rank,
                                .depth = walker->affine->depth,
                                .stmt = walker->stmt,
                                .element = written },
                    .domain = isl_set_copy(reach->domain) };

    for (int dim = 0; dim < walker->affine->depth; dim++) {
        visit.access.loops[dim] = walker->affine->loops[dim];
    }
    if (!read_subscripts(walker, &visit, element)) {
        visit.domain = isl_set_free(visit.domain);
    }
    g_array_append_val(walker->visits, visit);
}

/*
 * Sets where the condition holds, and where it does not unless `no` is NULL. Returns whether that
 * is known exactly.
 */
static bool split(Walker *walker, const Expr *condition, const Reach *reach, Reach *yes, Reach *no)
{
    g_autoptr(isl_set) holds =
        affine_condition(walker->affine, reach->domain, resolve(walker, condition));
    g_auto(Reach) unwanted = { NULL, false };
    bool wants_no = no != NULL;

    no = wants_no ? no : &unwanted;
    *yes = reach_copy(reach);
    *no = reach_copy(reach);
    if (holds != NULL) {
        yes->domain = isl_set_intersect(yes->domain, isl_set_copy(holds));
        no->domain = wants_no ? isl_set_subtract(no->domain, isl_set_copy(holds)) : no->domain;
        return true;
    }
    /* In `i < n && a[i] > 0`, the first half still narrows where it holds. */
    if (condition->kind == EXPR_OP && (condition->op == OP_AND || condition->op == OP_OR)) {
        g_auto(Reach) other = { NULL, false };
        Reach *narrowed = condition->op == OP_AND ? yes : no;

        reach_clear(narrowed);
        split(walker, condition->operands[0], reach, narrowed == yes ? yes : &other,
              narrowed == yes ? &other : no);
    }
    yes->is_certain = no->is_certain = false;
    return false;
}

static void bind(Walker *walker, Var *var, const Expr *value)
{
    if (value != NULL && !g_hash_table_contains(walker->assigned, var)) {
        g_hash_table_insert(walker->values, var, (Expr *)value);
    } else {
        g_hash_table_remove(walker->values, var);
    }
}

static bool note_assignment(Stmt *stmt, void *assigned)
{
    if (stmt->kind == STMT_FOR && !stmt->declares) {
        g_hash_table_add(assigned, stmt->var);
    } else if (stmt->target != NULL && stmt->target->kind == EXPR_VAR) {
        g_hash_table_add(assigned, stmt->target->var);
    }
    return false;
}

static void follow_call(Walker *walker, const Expr *call, const Reach *reach)
{
    g_auto(Reach) inside = reach_copy(reach);

    walk_stmts(call->callee->body, note_assignment, walker->assigned);
    for (int i = 0; i < call->n_operands; i++) {
        const Expr *argument = call->operands[i];

        bind(walker, call->callee->params->pdata[i],
             (argument->kind == EXPR_SLICE ? resolve_access : resolve)(walker, argument));
    }
    walker->n_calls++;
    follow_block(walker, call->callee->body, &inside);
    walker->n_calls--;
}

static void follow_expr(Walker *walker, const Expr *expr, const Reach *reach)
{
    if (expr == NULL || --walker->affine->budget <= 0 || expr_is_plain(expr)) {
        return;
    }
    if (expr->kind == EXPR_OP &&
        (expr->op == OP_SELECT || expr->op == OP_AND || expr->op == OP_OR)) {
        g_auto(Reach) yes = { NULL, false };
        g_auto(Reach) no = { NULL, false };

        follow_expr(walker, expr->operands[0], reach);
        split(walker, expr->operands[0], reach, &yes, &no);
        follow_expr(walker, expr->operands[1], expr->op == OP_OR ? &no : &yes);
        follow_expr(walker, expr->op == OP_SELECT ? expr->operands[2] : NULL, &no);
        return;
    }
    for (int i = 0; i < expr->n_operands; i++) {
        follow_expr(walker, expr->operands[i], reach);
    }
    if (expr->kind == EXPR_ELEMENT) {
        record(walker, expr, false, reach);
    } else if (expr->kind == EXPR_CALL) {
        follow_call(walker, expr, reach);
    }
}

static void follow_store(Walker *walker, const Stmt *store, const Reach *reach)
{
    const Expr *target = store->target;

    follow_expr(walker, store->value, reach);
    for (int i = 0; i < target->n_operands; i++) {
        follow_expr(walker, target->operands[i], reach);
    }
    if (store->kind == STMT_ATOMIC) {
        record(walker, target, false, reach);
    }
    if (target->kind == EXPR_ELEMENT) {
        record(walker, target, true, reach);
    }
}

/* What both sides of a branch store is stored, whichever is taken. */
static void record_common_stores(Walker *walker, const Stmt *branch, const Reach *reach)
{
    for (guint i = 0; i < branch->body->len; i++) {
        const Expr *target = ((const Stmt *)branch->body->pdata[i])->target;

        for (guint k = 0;
             target != NULL && target->kind == EXPR_ELEMENT && k < branch->otherwise->len; k++) {
            const Expr *other = ((const Stmt *)branch->otherwise->pdata[k])->target;

            if (other != NULL && expr_equal(target, other)) {
                record(walker, target, true, reach);
            }
        }
    }
}

static void follow_branch(Walker *walker, const Stmt *branch, Reach *reach)
{
    g_auto(Reach) yes = { NULL, false };
    g_auto(Reach) no = { NULL, false };

    follow_expr(walker, branch->value, reach);
    bool has_else = branch->otherwise->len > 0 || block_may_leave(branch->body);
    bool is_exact = split(walker, branch->value, reach, &yes, has_else ? &no : NULL);
    follow_block(walker, branch->body, &yes);
    follow_block(walker, branch->otherwise, &no);
    if (block_may_leave(branch->body) || block_may_leave(branch->otherwise)) {
        reach_clear(reach);
        *reach = (Reach){ isl_set_coalesce(
                              isl_set_union(isl_set_copy(yes.domain), isl_set_copy(no.domain))),
                          yes.is_certain && no.is_certain };
    } else if (!is_exact) {
        record_common_stores(walker, branch, reach);
    }
}

/* Returns the direction in which the loop's relation lets it count, or 0 if it is not sure. */
static int direction_of(const Stmt *loop, int64_t step)
{
    int by_step = (step > 0) - (step < 0);
    int by_relation = loop->relation == OP_LT || loop->relation == OP_LE ? 1 : -1;

    if (loop->relation == OP_NE) {
        return ABS(step) == 1 && (loop->var->type == TYPE_I32 || loop->var->type >= TYPE_I64)
                   ? by_step
                   : 0;
    }
    return by_step == -by_relation ? 0 : by_relation;
}

/* Narrows a domain, whose last dimension is the loop's counter, to what its head allows. */
static void bound_counter(Walker *walker, const Stmt *loop, Reach *inside)
{
    Affine *affine = walker->affine;
    int64_t step = loop_constant_step(affine->module, loop);
    int direction = direction_of(loop, step);
    const Expr *counter = expr_var(affine->module, loop->var);
    g_autoptr(isl_pw_aff) first =
        direction != 0 ? affine_value(affine, inside->domain, resolve(walker, loop->value)) : NULL;
    g_autoptr(isl_pw_aff) moved =
        isl_pw_aff_sub(affine_value(affine, inside->domain, counter), isl_pw_aff_copy(first));

    if (moved != NULL) {
        isl_pw_aff *gone =
            direction > 0 ? isl_pw_aff_copy(moved) : isl_pw_aff_neg(isl_pw_aff_copy(moved));

        inside->domain = isl_set_intersect(inside->domain, isl_pw_aff_nonneg_set(gone));
    }
    if (moved != NULL && ABS(step) > 1) {
        inside->domain = isl_set_intersect(
            inside->domain,
            isl_pw_aff_zero_set(isl_pw_aff_mod_val(isl_pw_aff_copy(moved),
                                                   isl_val_int_from_si(affine->isl, ABS(step)))));
    }
    Op relation = loop->relation != OP_NE ? loop->relation : direction > 0 ? OP_LT : OP_GT;
    const Expr *limit = resolve(walker, loop->limit);
    /* A counter that goes down to an unsigned limit stops before it is negative. */
    g_autoptr(isl_set) known =
        direction < 0 && !type_is_signed(limit->type)
            ? isl_set_lower_bound_si(isl_set_copy(inside->domain), isl_dim_set,
                                     (unsigned)affine->depth - 1, 0)
            : isl_set_copy(inside->domain);
    isl_set *running =
        direction != 0
            ? affine_condition(affine, known, expr_binary(affine->module, relation, counter, limit))
            : NULL;

    inside->is_certain &= moved != NULL && step != 0 && running != NULL;
    inside->domain = running != NULL ? isl_set_intersect(inside->domain, running) : inside->domain;
}

/* Its body may run any number of times. */
static void follow_repeated(Walker *walker, const Stmt *stmt, const Reach *reach)
{
    follow_expr(walker, stmt->value, reach);
    for (guint i = 0; i < (stmt->kind == STMT_SWITCH ? stmt->body->len : 1); i++) {
        g_auto(Reach) inside = { isl_set_copy(reach->domain), false };

        follow_block(walker,
                     stmt->kind == STMT_SWITCH ? ((const Stmt *)stmt->body->pdata[i])->body
                                               : stmt->body,
                     &inside);
    }
}

static void follow_loop(Walker *walker, const Stmt *loop, const Reach *reach)
{
    Affine *affine = walker->affine;

    follow_expr(walker, loop->value, reach);
    if (affine->depth == AFFINE_MAX_DEPTH) {
        affine->budget = 0;
        return;
    }
    g_auto(Reach) inside = { isl_set_add_dims(isl_set_copy(reach->domain), isl_dim_set, 1),
                             reach->is_certain && !block_leaves_by(loop->body, STMT_BREAK) &&
                                 !block_leaves_by(loop->body, STMT_RETURN) };

    follow_expr(walker, loop->limit, reach);
    affine->loops[affine->depth++] = loop;
    g_hash_table_remove(walker->values, loop->var);
    bound_counter(walker, loop, &inside);
    follow_expr(walker, loop->step, &inside);
    follow_block(walker, loop->body, &inside);
    affine->depth--;
}

/* The iterations update copies, and then any element of each section may be updated once. */
static void follow_reducing_loop(Walker *walker, const Stmt *loop, const Reach *reach)
{
    Module *module = walker->affine->module;

    for (guint i = 0; i < loop->reductions->len; i++) {
        g_hash_table_add(walker->hidden, ((const Reduction *)loop->reductions->pdata[i])->array);
    }
    follow_loop(walker, loop, reach);
    for (guint i = 0; i < loop->reductions->len; i++) {
        const Reduction *reduction = loop->reductions->pdata[i];
        Stmt *combine =
            block_count(module, module_list(module), "e", reduction->first,
                        expr_binary(module, OP_ADD, reduction->first, reduction->count));
        const Expr *element =
            expr_element(module, reduction->array, expr_var(module, combine->var));

        block_assign(module, combine->body, element, element);
        g_hash_table_remove(walker->hidden, reduction->array);
        follow_loop(walker, combine, &(Reach){ reach->domain, false });
    }
}

static void follow_stmt(Walker *walker, const Stmt *stmt, Reach *reach)
{
    switch (stmt->kind) {
    case STMT_DECLARE:
        follow_expr(walker, stmt->value, reach);
        bind(walker, stmt->var, resolve(walker, stmt->value));
        g_hash_table_add(walker->hidden, stmt->var);
        break;
    case STMT_ASSIGN:
    case STMT_ATOMIC:
        follow_store(walker, stmt, reach);
        break;
    case STMT_IF:
        follow_branch(walker, stmt, reach);
        break;
    case STMT_FOR:
    case STMT_WHILE:
    case STMT_SWITCH:
        (stmt->kind == STMT_FOR ? follow_reducing_loop : follow_repeated)(walker, stmt, reach);
        reach->is_certain &=
            !block_leaves_by(stmt->body, STMT_RETURN) &&
            !(stmt->kind == STMT_SWITCH && block_leaves_by(stmt->body, STMT_CONTINUE));
        break;
    case STMT_BREAK:
    case STMT_CONTINUE:
    case STMT_RETURN:
        follow_expr(walker, stmt->value, reach);
        reach->domain = isl_set_subtract(reach->domain, isl_set_copy(reach->domain));
        break;
    default:
        follow_expr(walker, stmt->value, reach);
        break;
    }
}

static void follow_block(Walker *walker, const Block *block, Reach *reach)
{
    const Stmt *outer = walker->stmt;

    for (guint i = 0; i < block->len && --walker->affine->budget > 0; i++) {
        walker->stmt = walker->n_calls == 0 ? block->pdata[i] : outer;
        if (walker->n_calls == 0 && reach->is_certain && reach->domain != NULL) {
            g_hash_table_insert(walker->domains, block->pdata[i], isl_set_copy(reach->domain));
        }
        follow_stmt(walker, block->pdata[i], reach);
    }
    walker->stmt = outer;
}

static void visit_clear(void *data)
{
    Visit *visit = data;

    isl_set_free(visit->domain);
    terms_clear(&visit->terms);
}

GArray *visits_list(Affine *affine, const Block *block, GHashTable *domains)
{
    g_autoptr(GArray) visits = g_array_new(FALSE, FALSE, sizeof(Visit));
    g_autoptr(GHashTable) values = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) assigned = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) hidden = g_hash_table_new(NULL, NULL);
    Walker walker = { affine, visits, values, assigned, hidden, domains, NULL, 0 };
    g_auto(Reach) reach = { isl_set_universe(isl_space_set_alloc(affine->isl, 0, 0)), true };

    g_array_set_clear_func(visits, visit_clear);
    walk_stmts(block, note_assignment, assigned);
    follow_block(&walker, block, &reach);
    if (affine->budget <= 0) {
        g_hash_table_remove_all(domains);
        return NULL;
    }
    return g_steal_pointer(&visits);
}
