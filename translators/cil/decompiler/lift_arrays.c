/* Arrays that a body makes for itself: by `new`, by `stackalloc`, or from constants. */
#include "translators/cil/decompiler/lift.h"

#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/walk.h"

#include <string.h>

#define MAX_ELEMENTS 4096

static const Value *element_at(Lifter *lifter, const Value *array, const Expr *index)
{
    Module *module = lifter->module;
    Value element = *array;

    element.kind = VALUE_TO_ELEMENT;
    element.type = array->input->element;
    element.n_parts = array->input->rank;
    for (int dim = element.n_parts; dim-- > 0;) {
        const Expr *length = expr_cast(module, TYPE_I64, array->input->lengths[dim]);

        element.parts[dim] =
            expr_fold(module, dim > 0 ? expr_binary(module, OP_REM, index, length) : index, NULL);
        index = expr_binary(module, OP_DIV, index, length);
    }
    return value_keep(lifter, element);
}

static const Expr *count_elements(Module *module, const Input *array)
{
    const Expr *count = expr_i64(module, 1);

    for (int dim = 0; dim < array->rank; dim++) {
        count = expr_binary(module, OP_MUL, count, array->lengths[dim]);
    }
    return expr_fold(module, count, NULL);
}

static bool is_no_parameter(const Expr *expr, void *function)
{
    return expr->var != NULL &&
           !g_ptr_array_find(((const Function *)function)->params, expr->var, NULL);
}

/* Returns NULL unless it is known before the loop. The host runs a call for which it is too long.
 */
static const Expr *fix_length(Lifter *lifter, const Expr *length, bool may_vary)
{
    Module *module = lifter->module;

    length = expr_has_call(length) ? length : expr_fold(module, length, NULL);
    if (length->kind == EXPR_CONSTANT && !type_is_real(length->type)) {
        return length->integer > 0 && length->integer <= MAX_ELEMENTS
                   ? expr_cast(module, TYPE_I32, length)
                   : NULL;
    }
    if (!may_vary || length->type != TYPE_I32 || !expr_is_plain(length) ||
        walk_expr(length, is_no_parameter, lifter->function)) {
        return NULL;
    }
    const Expr *fitted = expr_binary(
        module, OP_MIN, expr_binary(module, OP_MAX, length, expr_integer(module, TYPE_I32, 1)),
        expr_integer(module, TYPE_I32, MAX_ELEMENTS));

    lift_hold(lifter, check_require(module, expr_i64(module, 0),
                                    expr_binary(module, OP_EQ, fitted, length), FAULT_THROW));
    return fitted;
}

static void clear(Lifter *lifter, const Value *array)
{
    Module *module = lifter->module;
    Block *outside = lift_flush(lifter);
    Stmt *loop = block_count(module, outside, "element", expr_i64(module, 0),
                             count_elements(module, array->input));

    g_hash_table_add(lifter->steady, loop->var);
    lifter->block = loop->body;
    place_store(lifter, element_at(lifter, array, expr_var(module, loop->var)),
                value_zero(lifter, array->input->element));
    lifter->block = outside;
}

const Value *array_new(Lifter *lifter, const CilType *element, int rank, const Expr *const *lengths)
{
    Module *module = lifter->module;
    CilType *type = module_allocate(module, sizeof *type);
    Input *input = module_allocate(module, sizeof *input);
    bool suits = (element->kind == KIND_NUMBER || element->kind == KIND_STRUCT) &&
                 !element->is_instance && rank < IR_MAX_RANK;

    int64_t count = 1;

    *type = (CilType){ .name = "array", .kind = KIND_ARRAY, .element = element, .rank = rank };
    *input = (Input){ .kind = INPUT_ARRAY,
                      .type = type,
                      .label = "local",
                      .rank = rank,
                      .element = element,
                      .own_vars = module_allocate(module, sizeof(InputVars)) };
    for (int dim = 0; suits && dim < rank; dim++) {
        input->lengths[dim] = fix_length(lifter, lengths[dim], rank == 1);
        suits = input->lengths[dim] != NULL &&
                (dim == 0 ||
                 input->lengths[dim]->integer * (count *= input->lengths[dim - 1]->integer) <=
                     MAX_ELEMENTS);
    }
    if (!suits) {
        refuse(lifter,
               "it allocates an array that is not known before the loop to hold from 1 to %d "
               "numbers or plain structs",
               MAX_ELEMENTS);
        return value_keep(lifter, (Value){ .kind = VALUE_UNKNOWN });
    }
    const Value *array =
        value_keep(lifter, (Value){ .kind = VALUE_REFERENCE, .type = type, .input = input });

    clear(lifter, array);
    return array;
}

/* The data is little-endian, as is the host. */
static const Expr *read_number(Module *module, Type type, const guint8 *data)
{
    union {
        int64_t integer;
        float single;
        double real;
    } as = { 0 };

    memcpy(&as, data, type_size(type));
    return type_is_real(type) ? expr_real(module, type, type == TYPE_F32 ? as.single : as.real)
                              : expr_integer(module, type, as.integer);
}

bool array_initialise(Lifter *lifter, const Value *array, const Value *token)
{
    Module *module = lifter->module;

    if (array->kind != VALUE_REFERENCE || array->input->own_vars == NULL ||
        array->input->element->kind != KIND_NUMBER || token->kind != VALUE_TOKEN ||
        token->field == NULL) {
        return false;
    }
    Type type = array->input->element->scalar;
    const Expr *count = count_elements(module, array->input);

    if (count->kind != EXPR_CONSTANT ||
        (size_t)count->integer * type_size(type) > token->field->data_bytes) {
        return false;
    }
    for (size_t i = 0; i < (size_t)count->integer; i++) {
        place_store(
            lifter, element_at(lifter, array, expr_i64(module, (int64_t)i)),
            value_of(lifter, read_number(module, type, token->field->data + i * type_size(type))));
    }
    return true;
}

const Value *array_of_constants(Lifter *lifter, const CilType *element, const Value *token)
{
    if (element->kind != KIND_NUMBER || token->kind != VALUE_TOKEN || token->field == NULL) {
        return NULL;
    }
    const Expr *length =
        expr_i64(lifter->module, (int64_t)(token->field->data_bytes / type_size(element->scalar)));
    const Value *array = array_new(lifter, element, 1, &length);

    return array_initialise(lifter, array, token) ? array : NULL;
}
