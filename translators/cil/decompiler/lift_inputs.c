/* Turns the fields and arrays that a method reaches into parameters. */
#include "translators/cil/decompiler/lift.h"

#include "translators/core/emit/cfamily.h"

#include <string.h>

#define MAX_INPUTS 1024

Input *input_find(Lifter *lifter, InputKind kind, const Input *parent, const CilField *field,
                  int number)
{
    GPtrArray *inputs = lifter->result->inputs;

    for (guint i = 0; i < inputs->len; i++) {
        Input *input = inputs->pdata[i];
        bool is_reached = kind <= INPUT_ARRAY && input->kind <= INPUT_ARRAY;

        if ((is_reached || input->kind == kind) && input->parent == parent &&
            input->field == field && input->number == number) {
            return input;
        }
    }
    Input *input = module_allocate(lifter->result->memory, sizeof *input);

    if (inputs->len == MAX_INPUTS) {
        refuse(lifter, "it reaches over " G_STRINGIFY(MAX_INPUTS) " fields");
    }
    *input = (Input){ .index = (int)inputs->len,
                      .kind = kind,
                      .parent = parent,
                      .field = field,
                      .number = number,
                      .label = parent != NULL ? parent->label : "" };
    g_ptr_array_add(inputs, input);
    return input;
}

static InputVars *vars_of(Lifter *lifter, const Input *input)
{
    if (input->own_vars != NULL) {
        return input->own_vars;
    }
    while (lifter->input_vars->len <= (guint)input->index) {
        g_ptr_array_add(lifter->input_vars, module_allocate(lifter->module, sizeof(InputVars)));
    }
    return lifter->input_vars->pdata[input->index];
}

/* The names that compilers make up, such as "CS$<>8__locals1" and "$this", say nothing. */
static const char *label_for(Lifter *lifter, const Input *parent, const char *name)
{
    const char *property = strstr(name, ">k__BackingField") != NULL ? name + 1 : NULL;
    bool is_made_up = property == NULL && strpbrk(name, "<$") != NULL;
    const char *before = parent != NULL ? parent->label : "";
    g_autofree char *own = property != NULL ? g_strndup(property, strcspn(property, ">"))
                                            : g_strdup(is_made_up ? "" : name);
    g_autofree char *label =
        g_strconcat(before, *before != '\0' && *own != '\0' ? "." : "", own, NULL);

    return module_keep_name(lifter->result->memory, label);
}

/* The rank stays 0 for an array that cannot be one dense array of values. */
static void infer_shape(Input *input)
{
    const CilType *type = input->type;
    int rank = 0;

    for (; type->kind == KIND_ARRAY && rank < IR_MAX_RANK && (type->rank == 1 || rank == 0);
         type = type->element) {
        rank += MIN(type->rank, IR_MAX_RANK + 1);
    }
    bool is_mixed = input->type->rank > 1 && input->type->element != type;

    input->element = type;
    input->rank = !is_mixed && (type->kind == KIND_NUMBER || type->kind == KIND_STRUCT) &&
                          (rank == 1 || !type->is_instance) &&
                          rank + (type->kind == KIND_STRUCT) <= IR_MAX_RANK
                      ? rank
                      : 0;
}

const Value *input_place(Lifter *lifter, Input *input, const CilType *type, const char *label)
{
    if (input->type == NULL) {
        input->type = type;
        input->label = label_for(lifter, input->parent, label);
        input->kind = input->kind > INPUT_ARRAY   ? input->kind
                      : type->kind == KIND_NUMBER ? INPUT_SCALAR
                      : type->kind == KIND_ARRAY  ? INPUT_ARRAY
                                                  : INPUT_HOLDER;
    }
    if (input->kind == INPUT_ARRAY) {
        infer_shape(input);
    }
    return value_keep(lifter,
                      (Value){ .kind = VALUE_TO_INPUT, .type = input->type, .input = input });
}

void input_mark(Lifter *lifter, bool *flag)
{
    lifter->has_learnt |= !*flag;
    *flag = true;
}

static Var *new_param(Lifter *lifter, Param param, const char *suffix, Type type)
{
    const char *label = *param.input->label != '\0' ? param.input->label : "value";
    g_autofree char *hint = g_strconcat(label, suffix, NULL);
    Var *var = var_new(lifter->module, hint, type);

    if (param.input->own_vars != NULL) {
        return var;
    }
    g_ptr_array_add(lifter->function->params, var);
    g_ptr_array_add(
        lifter->result->params,
        memcpy(module_allocate(lifter->result->memory, sizeof param), &param, sizeof param));
    g_hash_table_add(lifter->steady, var);
    return var;
}

const Expr *input_is_null(Lifter *lifter, const Value *reference)
{
    if (value_is_instance(reference)) {
        return expr_integer(lifter->module, TYPE_BOOL, false);
    }
    /* A row is never null, nor is an array that has just been made. */
    if (reference->kind != VALUE_REFERENCE || reference->n_parts > 0 ||
        reference->input->own_vars != NULL) {
        if (reference->kind != VALUE_REFERENCE && reference->kind != VALUE_NULL) {
            refuse(lifter, "it tests a reference that depends on the path taken");
        }
        return expr_integer(lifter->module, TYPE_BOOL, reference->kind == VALUE_NULL);
    }
    InputVars *vars = vars_of(lifter, reference->input);

    input_mark(lifter, &reference->input->is_null_tested);
    if (vars->is_null == NULL) {
        vars->is_null =
            new_param(lifter, (Param){ PARAM_IS_NULL, reference->input, 0 }, "_is_null", TYPE_BOOL);
    }
    return expr_var(lifter->module, vars->is_null);
}

void input_follow(Lifter *lifter, const Value *reference)
{
    Module *module = lifter->module;

    if (reference->kind != VALUE_REFERENCE) {
        refuse(lifter, reference->kind == VALUE_NULL ? "it follows a reference that is null"
                       : reference->kind == VALUE_UNKNOWN
                           ? "which object or array it uses here depends on the path taken"
                           : "it is not valid CIL: an object is needed");
        return;
    }
    reference->input->is_followed = true;
    if (reference->input->kind == INPUT_ARRAY && reference->input->rank == 0) {
        refuse(lifter,
               "'%s' is a %s; an array has to hold numbers or plain structs, in up to %d "
               "dimensions or levels, or objects that have some, in one",
               reference->input->label, reference->input->type->name, IR_MAX_RANK);
    } else if (reference->input->is_null_tested && reference->n_parts == 0) {
        lift_hold(lifter,
                  check_require(module, expr_i64(module, 0),
                                expr_not(module, input_is_null(lifter, reference)), FAULT_NULL));
    }
}

static Type stored(Type type)
{
    return stored_type(&(Var){ .type = type });
}

const Expr *input_scalar(Lifter *lifter, Input *input, Type type)
{
    Module *module = lifter->module;
    InputVars *vars = vars_of(lifter, input);

    if (!input->is_written) {
        vars->value = vars->value != NULL
                          ? vars->value
                          : new_param(lifter, (Param){ PARAM_VALUE, input, 0 }, "", type);
        return expr_var(module, vars->value);
    }
    if (vars->memory[type] == NULL) {
        vars->memory[type] = new_param(lifter, (Param){ PARAM_MEMORY, input, 0 }, "", stored(type));
        vars->memory[type]->rank = 1;
        vars->memory[type]->extents[0] = expr_i64(module, 1);
    }
    return expr_element(module, vars->memory[type], expr_integer(module, TYPE_I32, 0));
}

static const Expr *extent_of(Lifter *lifter, const Input *array, int dim)
{
    if (array->own_vars != NULL) {
        return array->lengths[dim];
    }
    Var **var = &vars_of(lifter, array)->extents[dim];
    g_autofree char *suffix =
        array->rank > 1 ? g_strdup_printf("_length%d", dim) : g_strdup("_length");

    *var = *var != NULL ? *var
                        : new_param(lifter, (Param){ PARAM_EXTENT, array, dim }, suffix, TYPE_I32);
    return expr_var(lifter->module, *var);
}

/* Returns the memory of `input`, as an array of `type` with the first `rank` extents of `array`. */
static Var *memory_of(Lifter *lifter, const Input *input, const Input *array, int rank, Type type)
{
    Var **var = &vars_of(lifter, input)->memory[type];
    const Expr *extents[IR_MAX_RANK] = { NULL };

    if (*var == NULL) {
        for (int dim = 0; dim < rank; dim++) {
            extents[dim] = expr_cast(lifter->module, TYPE_I64, extent_of(lifter, array, dim));
        }
        *var = new_param(lifter, (Param){ PARAM_MEMORY, input, 0 },
                         input != array ? "_lengths" : "", type);
        (*var)->rank = rank;
        memcpy((void *)(*var)->extents, (void *)extents, sizeof extents);
    }
    return *var;
}

const Expr *input_length(Lifter *lifter, const Value *array, int dim)
{
    if (array->n_parts == 0) {
        return extent_of(lifter, array->input, dim);
    }
    Input *lengths = input_find(lifter, INPUT_LENGTHS, array->input, NULL, array->n_parts);

    extent_of(lifter, array->input, array->n_parts); /* which a version may use instead */
    return expr_access(lifter->module, EXPR_ELEMENT,
                       memory_of(lifter, lengths, array->input, array->n_parts, TYPE_I32),
                       array->n_parts, array->parts);
}

const Expr *input_element(Lifter *lifter, const Value *pointer)
{
    Module *module = lifter->module;
    const Input *array = pointer->input;
    Type type = stored(pointer->type->scalar);
    Var *memory = memory_of(lifter, array, array, array->rank, type);
    int size_bytes = (int)type_size(type);
    Value at = *pointer;

    if (array->element->kind == KIND_STRUCT) {
        if (array->element->size_bytes % size_bytes != 0 || pointer->place % size_bytes != 0 ||
            pointer->place + size_bytes > array->element->size_bytes) {
            refuse(lifter, "the members of %s are not aligned", array->element->name);
        }
        memory->rank = array->rank + 1;
        memory->extents[array->rank] = expr_i64(module, array->element->size_bytes / size_bytes);
        at.parts[at.n_parts++] = expr_integer(module, TYPE_I32, pointer->place / size_bytes);
    }
    return expr_access(module, EXPR_ELEMENT, memory, at.n_parts, at.parts);
}
