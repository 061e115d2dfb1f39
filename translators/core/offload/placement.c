/*
 * Chooses a kind of memory for each array, and rewrites the code to find it there:
 *
 *     compacted:  in[8 * i + 1]  becomes  in[i]
 *     image:      in[y][x]       becomes  in[(y << 32) + x]
 */
#include "translators/core/offload/placement.h"

#include "translators/core/analysis/linear.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"

/* A wider halo would leave little of a tile. */
#define MAX_REACH 8

static bool has_halo(const ArrayAccess *access)
{
    bool is_near =
        access->neighbors > 0 && access->rank == access->array->rank && access->rank <= 2;

    for (int dim = 0; is_near && dim < access->rank; dim++) {
        is_near = access->strides[dim] == 1 && access->below[dim] <= MAX_REACH &&
                  access->above[dim] <= MAX_REACH;
    }
    return is_near;
}

static bool has_own_memory(const HostCode *code, guint index)
{
    for (guint i = 0; i < code->function->params->len; i++) {
        if (code->accesses->pdata[i] != NULL &&
            (code->params[i].storage == index) != (i == index)) {
            return false;
        }
    }
    return true;
}

typedef struct {
    const Var *array;
    bool needs_rows;
} Demand;

static bool hides_subscripts(const Expr *expr, void *context)
{
    const Demand *demand = context;

    return expr->var == demand->array &&
           (expr->kind == EXPR_SLICE ||
            (demand->needs_rows && expr->n_operands != demand->array->rank));
}

static bool can_place(const HostCode *code, guint index, Space space)
{
    const ArrayAccess *access = code->accesses->pdata[index];

    if (access == NULL || !(access->reads || access->writes) || !has_own_memory(code, index) ||
        (access->writes && space != SPACE_COMPACT)) {
        return false;
    }
    const Var *array = access->array;
    bool is_in_sight = !walk_exprs(code->function->body, hides_subscripts,
                                   &(Demand){ array, space != SPACE_COMPACT });

    switch (space) {
    case SPACE_LOCAL:
        return is_in_sight && has_halo(access) && !code->runs_blocks && array->extents[0] != NULL;
    case SPACE_IMAGE:
        return is_in_sight && array->rank >= 2;
    case SPACE_COMPACT: /* the host reads the elements, so they have to be there */
        return is_in_sight && footprint_of(code->footprints, array)->is_certain &&
               placement_by_rule(code->module, access) == SPACE_COMPACT;
    default:
        return space != SPACE_GLOBAL;
    }
}

static const Expr *row_length(Module *module, const Var *array)
{
    return expr_offset(module, array->rank, array->extents, 1,
                       (const Expr *[]){ expr_i64(module, 1) });
}

/* An image has to be filled anew after each step of a stencil, and a tile costs no such copy. */
static Space space_to_try(const HostCode *code, guint index)
{
    Space space = placement_by_rule(code->module, code->accesses->pdata[index]);

    return space == SPACE_IMAGE && can_place(code, index, SPACE_LOCAL) ? SPACE_LOCAL : space;
}

typedef enum { WANT_ANY, WANT_SMALL_TABLES, WANT_BY_RULE } Want;

/* Returns whether any has been given `space`. */
static bool place_all(const HostCode *code, ArrayPlace *places, Space space, Want want)
{
    int count = 0;

    for (guint i = 0; i < code->function->params->len; i++) {
        const ArrayAccess *access = code->accesses->pdata[i];

        if (can_place(code, i, space) && (space != SPACE_CONSTANT || count < MAX_CONSTANT_ARRAYS) &&
            (want == WANT_ANY ||
             (want == WANT_BY_RULE ? space_to_try(code, i) == space
                                   : array_is_small_table(code->module, access->array)))) {
            places[i] =
                (ArrayPlace){ space,
                              space == SPACE_IMAGE ? row_length(code->module, access->array)
                                                   : expr_i64(code->module, access->spacing),
                              access->phase, want == WANT_BY_RULE };
            count++;
        }
    }
    return count > 0;
}

/* Host memory is for the memory mode to choose, so `auto` leaves that rule out. */
ArrayPlace *placement_choose(const HostCode *code, const Distribution *distribution)
{
    ArrayPlace *places =
        module_allocate(code->module, (code->function->params->len + 1) * sizeof *places);
    Space wanted = distribution->chooses_places ? SPACE_GLOBAL : distribution->space;
    bool has_any =
        (wanted == SPACE_CONSTANT && place_all(code, places, wanted, WANT_SMALL_TABLES)) ||
        place_all(code, places, wanted, WANT_ANY) ||
        place_all(code, places, SPACE_COMPACT, WANT_ANY);

    if (!has_any && distribution->chooses_places) {
        for (Space space = SPACE_CONSTANT; space <= SPACE_IMAGE; space++) {
            has_any |= place_all(code, places, space, WANT_BY_RULE);
        }
    }
    return has_any ? places : NULL;
}

bool placement_changes_code(const HostCode *code, const ArrayPlace *places)
{
    for (guint i = 0; places != NULL && i < code->function->params->len; i++) {
        if (places[i].space > SPACE_HOST) {
            return true;
        }
    }
    return false;
}

typedef struct {
    const Var *array;
    const ArrayPlace *place;
} Move;

static const Expr *move_element(Module *module, const Expr *expr, void *context)
{
    const Move *move = context;
    const Var *array = move->array;

    if (expr->var != array) {
        return expr;
    }
    if (move->place->space == SPACE_IMAGE) {
        const Expr *row =
            expr_binary(module, OP_MUL, expr_cast(module, TYPE_I64, expr->operands[0]),
                        expr_i64(module, INT64_C(1) << IMAGE_PITCH_BITS));

        return expr_element(module, expr->var,
                            expr_binary(module, OP_ADD, row,
                                        expr_offset(module, array->rank - 1, array->extents + 1,
                                                    array->rank - 1, expr->operands + 1)));
    }
    const Expr *offset = expr->n_operands == 1 ? expr_cast(module, TYPE_I64, expr->operands[0])
                                               : expr_offset(module, array->rank, array->extents,
                                                             array->rank, expr->operands);

    return expr_element(
        module, expr->var,
        expr_divide_exactly(module,
                            expr_difference(module, offset, expr_i64(module, move->place->phase)),
                            move->place->pitch->integer));
}

bool placement_apply(Module *copy, const HostCode *code, const ArrayPlace *places)
{
    const Function *function = module_entry(copy);
    bool has_local = false;

    for (guint i = 0; i < code->function->params->len; i++) {
        Var *param = function->params->pdata[i];

        param->space = places[i].space;
        has_local |= param->space == SPACE_LOCAL;
        if (param->space == SPACE_IMAGE || param->space == SPACE_COMPACT) {
            rewrite_exprs(copy, function->body, move_element, &(Move){ param, &places[i] });
        }
    }
    return !has_local || local_copies_add(copy, code, places);
}

static bool tell_kernel(Stmt *stmt, void *unused G_GNUC_UNUSED)
{
    for (int i = 0; stmt->kind == STMT_LAUNCH && i < stmt->value->n_operands; i++) {
        ((Var *)stmt->value->callee->params->pdata[i])->space =
            stmt->value->operands[i]->var->space;
    }
    return false;
}

void placement_tell_kernels(Module *copy)
{
    walk_stmts(module_entry(copy)->body, tell_kernel, NULL);
}
