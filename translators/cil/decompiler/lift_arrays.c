/* Arrays that a body makes for itself: by `new`, by `stackalloc`, or from constants. */
#include "translators/cil/decompiler/lift.h"

#include "translators/core/ir/fold.h"

#include <string.h>

#define MAX_ELEMENTS 1024

static const Value *element_at(Lifter *lifter, const Value *array, const Expr *index)
{
    Module *module = lifter->module;
    Value element = *array;

    element.kind = VALUE_TO_ELEMENT;
    element.type = array->input->element;
    element.n_parts = array->input->rank;
    for (int dim = element.n_parts; dim-- > 0;) {
        const Expr *length = expr_i64(module, array->input->lengths[dim]);

        element.parts[dim] =
            expr_fold(module, dim > 0 ? expr_binary(module, OP_REM, index, length) : index, NULL);
        index = expr_binary(module, OP_DIV, index, length);
    }
    return value_keep(lifter, element);
}

static int64_t count_elements(const Input *array)
{
    int64_t count = 1;

    for (int dim = 0; dim < array->rank && count <= MAX_ELEMENTS; dim++) {
        count *= array->lengths[dim];
    }
    return count;
}

static void clear(Lifter *lifter, const Value *array)
{
    Module *module = lifter->module;
    Block *outside = lift_flush(lifter);
    Stmt *loop = block_count(module, outside, "element", expr_i64(module, 0),
                             expr_i64(module, count_elements(array->input)));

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
    bool suits =
        (element->kind == KIND_NUMBER || element->kind == KIND_STRUCT) && rank < IR_MAX_RANK;

    *type = (CilType){ .name = "array", .kind = KIND_ARRAY, .element = element, .rank = rank };
    *input = (Input){ .kind = INPUT_ARRAY,
                      .type = type,
                      .label = "local",
                      .rank = rank,
                      .element = element,
                      .own_vars = module_allocate(module, sizeof(InputVars)) };
    for (int dim = 0; suits && dim < rank; dim++) {
        const Expr *length = expr_fold(module, lengths[dim], NULL);

        suits = length->kind == EXPR_CONSTANT && !type_is_real(length->type) &&
                length->integer > 0 && length->integer <= MAX_ELEMENTS;
        input->lengths[dim] = suits ? (int)length->integer : 0;
    }
    if (!suits || count_elements(input) > MAX_ELEMENTS) {
        refuse(lifter,
               "it allocates an array that is not of a constant length, from 1 to %d "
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
    size_t count = (size_t)count_elements(array->input);

    for (size_t i = 0; i < count && count * type_size(type) <= token->field->data_bytes; i++) {
        place_store(
            lifter, element_at(lifter, array, expr_i64(module, (int64_t)i)),
            value_of(lifter, read_number(module, type, token->field->data + i * type_size(type))));
    }
    return count * type_size(type) <= token->field->data_bytes;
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
