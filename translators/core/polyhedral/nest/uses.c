/* Gives each statement its accesses from the model, and finds the dependences among them. */
#include "translators/core/analysis/updates.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"
#include "translators/core/polyhedral/nest/nest.h"

/* How the model's coordinates are made to name each element of an array once. */
typedef enum { NAMING_AS_GIVEN, NAMING_BY_OFFSET, NAMING_NONE } Naming;

static bool strides_are_known(const Nest *nest, const ArrayModel *array)
{
    bool are_known = true;

    for (int dim = 0; are_known && dim < array->rank; dim++) {
        are_known =
            expr_fold(nest->module, stride_value(&nest->model->affine, &array->strides[dim]),
                      nest->goal.is_specialised ? nest->goal.values : NULL)
                ->kind == EXPR_CONSTANT;
    }
    return are_known;
}

/* Code for any sizes may take for granted what holds for these ones, if it is guarded. */
static bool guard_against(Nest *nest, isl_set *ambiguities)
{
    g_autoptr(isl_set) now =
        sizes_guess_set(nest->module, &nest->goal, isl_set_from_params(isl_set_copy(ambiguities)));

    if (isl_set_is_empty(now) != isl_bool_true) {
        return false;
    }
    g_autoptr(isl_ast_build) build =
        isl_ast_build_from_context(isl_set_universe(isl_set_get_space(ambiguities)));
    const Expr *test = expr_from_isl(
        nest->module,
        isl_ast_build_expr_from_set(build, isl_set_coalesce(isl_set_copy(ambiguities))));

    if (test != NULL) {
        test = expr_op(nest->module, OP_NOT, expr_cast(nest->module, TYPE_BOOL, test), NULL, NULL);
        nest->guard =
            nest->guard != NULL ? expr_binary(nest->module, OP_AND, nest->guard, test) : test;
    }
    return test != NULL;
}

static Naming choose_naming(Nest *nest, const ArrayModel *array)
{
    isl_set *found = array_ambiguities(nest->model, array);
    g_autoptr(isl_set) ambiguities =
        isl_set_params(sizes_fix_set(nest->module, &nest->goal, isl_set_from_params(found)));

    if (!affine_may_hold(&nest->model->affine, isl_set_copy(ambiguities))) {
        return NAMING_AS_GIVEN;
    }
    if (strides_are_known(nest, array)) {
        return NAMING_BY_OFFSET;
    }
    return ambiguities != NULL && guard_against(nest, ambiguities) ? NAMING_AS_GIVEN : NAMING_NONE;
}

static isl_map *to_offsets(const Nest *nest, const ArrayModel *array, isl_map *relation)
{
    isl_aff *offset = isl_aff_zero_on_domain_space(isl_space_range(isl_map_get_space(relation)));

    for (int dim = 0; dim < array->rank; dim++) {
        const Expr *stride =
            expr_fold(nest->module, stride_value(&nest->model->affine, &array->strides[dim]),
                      nest->goal.values);

        offset = isl_aff_set_coefficient_val(offset, isl_dim_in, dim,
                                             isl_val_int_from_si(nest->isl, stride->integer));
    }
    return isl_map_apply_range(relation, isl_map_from_aff(offset));
}

/* Returns the elements that each iteration of the statement may use. */
static isl_map *relate(const Nest *nest, const Statement *statement, const ArrayModel *array,
                       Naming naming, const Access *access)
{
    if (naming == NAMING_NONE || access->relation == NULL) {
        unsigned rank = naming == NAMING_NONE        ? 0
                        : naming == NAMING_BY_OFFSET ? 1
                                                     : (unsigned)array->rank;

        return isl_map_add_dims(isl_map_from_domain(isl_set_copy(statement->domain)), isl_dim_out,
                                rank);
    }
    isl_map *relation = sizes_fix_map(nest->module, &nest->goal, isl_map_copy(access->relation));

    relation = isl_map_project_out(relation, isl_dim_in, (unsigned)statement->depth,
                                   (unsigned)(access->depth - statement->depth));
    relation = isl_map_set_tuple_id(relation, isl_dim_in, isl_set_get_tuple_id(statement->domain));
    return naming == NAMING_BY_OFFSET ? to_offsets(nest, array, relation) : relation;
}

static bool may_reorder(const Nest *nest, Type type, Op op)
{
    if (op == OP_AND || op == OP_OR) { /* combining makes any other value 0 or 1, updated or not */
        return type == TYPE_BOOL;
    }
    /* Which of two reals is less depends on their order, if one is a NaN or both are zeros. */
    return !type_is_real(type) ||
           (nest->goal.may[MAY_REASSOCIATE] && (op == OP_ADD || op == OP_MUL));
}

static Use describe_use(const Nest *nest, const Statement *statement, const Var *array,
                        const Access *access)
{
    const Stmt *last = statement->code->pdata[statement->code->len - 1];
    bool is_target = last->kind == STMT_ASSIGN && access->stmt == last && access->element != NULL &&
                     expr_equal(last->target, access->element);
    Op op = N_OPS;
    bool updates = block_writes(statement->code, array) &&
                   (block_only_updates(statement->code, array, &op) ||
                    (is_target && stmt_only_updates(nest->module, last, last->target, &op)));

    return (Use){ .array = array,
                  .is_write = access->is_write,
                  .is_own = is_target || updates,
                  .op = updates && may_reorder(nest, array->type, op) ? op : N_OPS,
                  .element = access->element != NULL && access->element->var == array
                                 ? access->element
                                 : NULL };
}

static void add_use(Statement *statement, Use use)
{
    g_autoptr(isl_map) bare =
        isl_map_gist_domain(isl_map_copy(use.relation), isl_set_copy(statement->domain));

    for (int dim = 0; dim < statement->depth; dim++) {
        use.dims |=
            (unsigned)(isl_map_involves_dims(bare, isl_dim_in, (unsigned)dim, 1) == isl_bool_true)
            << dim;
    }
    for (guint i = 0; i < statement->uses->len; i++) {
        Use *other = &g_array_index(statement->uses, Use, i);

        if (other->array == use.array && other->is_write == use.is_write &&
            other->is_own == use.is_own && other->op == use.op && other->dims == use.dims) {
            other->relation = isl_map_coalesce(isl_map_union(other->relation, use.relation));
            other->element = other->element != NULL && use.element != NULL &&
                                     expr_equal(other->element, use.element)
                                 ? use.element
                                 : NULL;
            return;
        }
    }
    g_array_append_val(statement->uses, use);
}

typedef struct {
    GHashTable *owners;
    Statement *statement;
} Owning;

static bool note_owner(Stmt *stmt, void *context)
{
    const Owning *owning = context;

    g_hash_table_insert(owning->owners, stmt, owning->statement);
    return false;
}

static void use_clear(void *use)
{
    isl_map_free(((Use *)use)->relation);
}

static bool is_written(const ArrayModel *array)
{
    for (guint i = 0; i < array->accesses->len; i++) {
        if (((const Access *)array->accesses->pdata[i])->is_write) {
            return true;
        }
    }
    return false;
}

void nest_find_uses(Nest *nest)
{
    g_autoptr(GHashTable) owners = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < nest->statements->len; i++) {
        Statement *statement = nest->statements->pdata[i];

        statement->uses = g_array_new(FALSE, FALSE, sizeof(Use));
        g_array_set_clear_func(statement->uses, use_clear);
        walk_stmts(statement->code, note_owner, &(Owning){ owners, statement });
    }
    for (guint i = 0; i < nest->model->arrays->len; i++) {
        const ArrayModel *array = nest->model->arrays->pdata[i];
        Naming naming = is_written(array) ? choose_naming(nest, array) : NAMING_AS_GIVEN;

        for (guint k = 0; k < array->accesses->len && !nest_has_failed(nest); k++) {
            const Access *access = array->accesses->pdata[k];
            Statement *statement = g_hash_table_lookup(owners, access->stmt);

            if (statement != NULL) { /* else it never runs */
                Use use = describe_use(nest, statement, array->array, access);

                use.relation = relate(nest, statement, array, naming, access);
                add_use(statement, use);
            }
        }
    }
}

static void dependence_clear(void *dependence)
{
    isl_map_free(((Dependence *)dependence)->relation);
}

GArray *dependences_new(void)
{
    GArray *dependences = g_array_new(FALSE, FALSE, sizeof(Dependence));

    g_array_set_clear_func(dependences, dependence_clear);
    return dependences;
}

/* Keeps the pairs in which the iteration of `from` is the earlier. */
static isl_map *keep_ordered(const Statement *from, const Statement *to, isl_map *pairs)
{
    isl_map *ordered = isl_map_empty(isl_map_get_space(pairs));

    for (int dim = 0; dim < statements_common_depth(from, to); dim++) {
        ordered = isl_map_union(ordered,
                                (from->directions[dim] > 0 ? isl_map_order_lt : isl_map_order_gt)(
                                    isl_map_copy(pairs), isl_dim_in, dim, isl_dim_out, dim));
        pairs = isl_map_equate(pairs, isl_dim_in, dim, isl_dim_out, dim);
    }
    if (from->index < to->index) {
        return isl_map_union(ordered, pairs);
    }
    isl_map_free(pairs);
    return ordered;
}

static void add_dependence(Nest *nest, const Statement *from, const Use *first, const Statement *to,
                           const Use *second)
{
    bool is_own = first->is_own && second->is_own;

    /* Between two updates, the one from write to write says it all. */
    if (first->array != second->array || !(first->is_write || second->is_write) ||
        (is_own && first->is_write != second->is_write && first->op != N_OPS &&
         second->op != N_OPS)) {
        return;
    }
    Dependence dependence = {
        from,
        to,
        first->array,
        !first->is_write   ? DEPENDENCE_ANTI
        : second->is_write ? DEPENDENCE_OUTPUT
                           : DEPENDENCE_FLOW,
        is_own,
        is_own && first->op == second->op ? first->op : N_OPS,
        keep_ordered(from, to,
                     isl_map_apply_range(isl_map_copy(first->relation),
                                         isl_map_reverse(isl_map_copy(second->relation)))),
    };

    if (isl_map_is_empty(dependence.relation) == isl_bool_true) {
        dependence_clear(&dependence);
    } else {
        g_array_append_val(nest->dependences, dependence);
    }
}

void nest_find_dependences(Nest *nest)
{
    guint count = nest->statements->len;

    for (guint pair = 0; pair < count * count && !nest_has_failed(nest); pair++) {
        const Statement *from = nest->statements->pdata[pair / count];
        const Statement *to = nest->statements->pdata[pair % count];

        for (guint i = 0; (from->index < to->index || statements_common_depth(from, to) > 0) &&
                          i < from->uses->len;
             i++) {
            for (guint k = 0; k < to->uses->len; k++) {
                add_dependence(nest, from, &g_array_index(from->uses, Use, i), to,
                               &g_array_index(to->uses, Use, k));
            }
        }
    }
}
