/* Loads and stores: of arguments, locals, fields and elements, and through pointers to them. */
#include "translators/cil/decompiler/lift.h"

#include "translators/core/ir/effects.h"

static const Value *unknown(Lifter *lifter)
{
    return value_keep(lifter, (Value){ .kind = VALUE_UNKNOWN });
}

static bool is_place(const Value *value)
{
    return value->kind >= VALUE_TO_CELL;
}

const Value *place_new(Lifter *lifter, const CilType *type, const char *hint)
{
    const Value *place = value_keep(
        lifter, (Value){ .kind = VALUE_TO_CELL, .type = type, .place = (int)lifter->cells->len });

    lifter->n_instructions += (guint)type->n_leaves - 1;
    for (int i = 0; i < type->n_leaves; i++) {
        Cell *cell = module_allocate(lifter->module, sizeof *cell);

        cell->hint = hint;
        g_ptr_array_add(lifter->cells, cell);
    }
    return place;
}

static const Expr *cell_part(const Lifter *lifter, const Value *place, int part, Type type)
{
    Cell *cell = lifter->cells->pdata[place->place];
    Var **var = &cell->vars[part][type];

    if (cell->constant != NULL) {
        return cell->constant;
    }

    *var = *var != NULL ? *var : var_new(lifter->module, cell->hint, type);
    return expr_var(lifter->module, *var);
}

/* `holder` is a reference to an object, or the place of a struct. */
const Value *place_of_field(Lifter *lifter, const Value *holder, const CilField *field)
{
    Value member = *holder;
    guint index = 0;

    if (is_place(holder) && holder->type->kind == KIND_NUMBER && field->owner == holder->type) {
        return holder; /* as a number's own methods name it */
    }
    if (field->carrier != NULL) {
        member = *place_of_field(lifter, holder, field->carrier);
        member.type = field->type;
        member.field = field;
        return value_keep(lifter, member);
    }

    if (!is_place(holder)) {
        input_follow(lifter, holder);
    }
    if (value_is_instance(holder) && !g_ptr_array_find(holder->type->fields, field, NULL)) {
        refuse(lifter, "it uses the field '%s' of an element of '%s', which holds references",
               field->name, holder->input->label);
    }
    if (is_place(holder)
            ? holder->type->kind != KIND_STRUCT ||
                  !g_ptr_array_find(holder->type->fields, field, &index)
            : lifter->refusal != NULL || holder->input->kind != INPUT_HOLDER || field->is_static) {
        refuse(lifter, "it uses the field '%s' of %s, which is no plain struct or class here",
               field->name, field->owner->name);
        return unknown(lifter);
    }
    if (holder->kind == VALUE_REFERENCE || holder->kind == VALUE_TO_INPUT) {
        return input_place(lifter, input_find(lifter, INPUT_HOLDER, holder->input, field, 0),
                           field->type, field->name);
    }
    member.type = field->type;
    member.place += holder->kind == VALUE_TO_ELEMENT ? MIN(field->offset_bytes, G_MAXINT16) : 0;
    for (guint i = 0; holder->kind == VALUE_TO_CELL && i < index; i++) {
        member.place += ((const CilField *)holder->type->fields->pdata[i])->type->n_leaves;
    }
    return value_keep(lifter, member);
}

const Value *place_of_element(Lifter *lifter, const Value *array, int rank,
                              const Expr *const *subscripts)
{
    input_follow(lifter, array);
    if (lifter->refusal != NULL || array->input->kind != INPUT_ARRAY || array->type->rank != rank) {
        refuse(lifter, "it subscripts what is not known to be an array of this rank");
        return unknown(lifter);
    }
    Value element = *array;

    element.kind = VALUE_TO_ELEMENT;
    element.type = array->type->element;
    for (int dim = 0; dim < rank; dim++) {
        const Expr *index = lift_fit(lifter, subscripts[dim],
                                     type_size(subscripts[dim]->type) == 8 ? TYPE_I64 : TYPE_I32);

        element.parts[element.n_parts++] =
            check_within(lifter->module, index, input_length(lifter, array, dim));
    }
    return value_keep(lifter, element);
}

static const Expr *place_number(Lifter *lifter, const Value *place)
{
    return place->kind == VALUE_TO_CELL    ? cell_part(lifter, place, 0, place->type->scalar)
           : place->kind == VALUE_TO_INPUT ? input_scalar(lifter, place->input, place->type->scalar)
                                           : input_element(lifter, place);
}

const Expr *place_target(Lifter *lifter, const Value *place)
{
    if (place->field != NULL) {
        refuse(lifter, "it updates '%s' atomically, which overlaps another field",
               place->field->name);
    } else if (place->kind == VALUE_TO_INPUT) {
        input_mark(lifter, &place->input->is_written);
    } else if (place->kind == VALUE_TO_ELEMENT) {
        place->input->is_written = true;
    }
    return place_number(lifter, place);
}

static const Value *load_struct(Lifter *lifter, const Value *place)
{
    const GPtrArray *fields = place->type->fields;
    Value loaded = { .kind = VALUE_STRUCT,
                     .type = place->type,
                     .members =
                         module_allocate(lifter->module, (fields->len + 1) * sizeof(Value *)) };

    place = place->n_parts > 0 ? lift_hold_value(lifter, place) : place;
    lifter->n_instructions += fields->len / 4;
    for (guint i = 0; i < fields->len; i++) {
        loaded.members[i] = place_load(lifter, place_of_field(lifter, place, fields->pdata[i]));
    }
    return value_keep(lifter, loaded);
}

static const Value *place_of_carrier(Lifter *lifter, const Value *place)
{
    Value carrier = *place;

    carrier.type = place->field->carrier->type;
    carrier.field = NULL;
    return value_keep(lifter, carrier);
}

static const Expr *shift_in_carrier(Module *module, const CilField *field)
{
    return expr_integer(module, TYPE_I32,
                        8 * (int64_t)(field->offset_bytes - field->carrier->offset_bytes));
}

static Type bits_of(const CilType *number)
{
    return type_is_real(number->scalar) ? (type_size(number->scalar) == 8 ? TYPE_U64 : TYPE_U32)
                                        : type_with_sign(number->scalar, false);
}

static const Expr *load_overlaid(Lifter *lifter, const Value *place)
{
    Module *module = lifter->module;
    const Expr *whole =
        expr_cast(module, TYPE_U64, place_number(lifter, place_of_carrier(lifter, place)));
    const Expr *own = expr_binary(module, OP_SHR, whole, shift_in_carrier(module, place->field));

    return lift_reinterpretation(lifter, expr_cast(module, bits_of(place->type), own),
                                 place->type->scalar);
}

/* The rest of the carrier is stored again, which another iteration might be changing. */
static void store_overlaid(Lifter *lifter, const Value *place, const Expr *number)
{
    Module *module = lifter->module;
    const Value *carrier = place_of_carrier(lifter, place);
    const Expr *shift = shift_in_carrier(module, place->field);
    size_t size_bytes = type_size(place->type->scalar);
    const Expr *bits =
        expr_cast(module, TYPE_U64,
                  lift_reinterpretation(lifter, lift_fit(lifter, number, place->type->scalar),
                                        bits_of(place->type)));

    if (size_bytes < type_size(carrier->type->scalar)) {
        uint64_t others = ~(((UINT64_C(1) << 8 * size_bytes) - 1) << shift->integer);

        if (place->kind != VALUE_TO_CELL) {
            refuse(lifter, "it stores '%s', which is a part of '%s', in a struct that is no local",
                   place->field->name, place->field->carrier->name);
        }
        bits = expr_binary(module, OP_BIT_OR, expr_binary(module, OP_SHL, bits, shift),
                           expr_binary(module, OP_BIT_AND,
                                       expr_cast(module, TYPE_U64, place_number(lifter, carrier)),
                                       expr_integer(module, TYPE_U64, (int64_t)others)));
    }
    place_store(lifter, carrier, value_of(lifter, expr_cast(module, carrier->type->scalar, bits)));
}

static bool check_place(Lifter *lifter, const Value *place)
{
    if (!is_place(place)) {
        refuse(lifter, place->kind == VALUE_UNKNOWN
                           ? "what it points to here depends on the path taken"
                           : "it uses an unmanaged pointer");
    } else if (place->type->kind == KIND_OTHER || place->type->kind == KIND_VOID) {
        refuse(lifter, "it uses a %s, which is no number, plain struct, array or object",
               place->type->name);
    } else if (place->kind == VALUE_TO_ELEMENT && place->type->kind > KIND_STRUCT &&
               place->n_parts == place->input->rank) {
        refuse(lifter, "the elements of '%s' hold references", place->input->label);
    }
    return lifter->refusal == NULL;
}

const Value *place_load(Lifter *lifter, const Value *place)
{
    if (!check_place(lifter, place)) {
        return unknown(lifter);
    }
    if (place->type->kind == KIND_NUMBER) {
        return value_of(lifter,
                        (place->field != NULL ? load_overlaid : place_number)(lifter, place));
    }
    if (place->type->kind == KIND_STRUCT) {
        return place->type->is_instance ? lift_hold_value(lifter, place)
                                        : load_struct(lifter, place);
    }
    if (place->kind == VALUE_TO_CELL) {
        const Value *bound = (guint)place->place < lifter->bindings->len
                                 ? lifter->bindings->pdata[place->place]
                                 : NULL;

        return bound != NULL ? bound : unknown(lifter);
    }
    Value reference = *place;

    reference.kind = VALUE_REFERENCE;
    /* A row's subscripts are used twice: for its length, and for its elements. */
    return place->n_parts > 0 ? lift_hold_value(lifter, value_keep(lifter, reference))
                              : value_keep(lifter, reference);
}

/* What a reference leads to is known here and now; only its subscripts are left to run time. */
static void bind(Lifter *lifter, const Value *place, const Value *value)
{
    GPtrArray *bindings = module_list(lifter->module);
    Value bound = *(value->n_parts > 0 ? lift_hold_value(lifter, value) : value);

    for (int i = 0; i < bound.n_parts; i++) {
        const Expr *part = cell_part(lifter, place, i, bound.parts[i]->type);

        block_assign(lifter->module, lifter->block, part, bound.parts[i]);
        bound.parts[i] = part;
    }
    g_ptr_array_extend(bindings, (GPtrArray *)lifter->bindings, NULL, NULL);
    g_ptr_array_set_size(bindings, (gint)MAX(bindings->len, (guint)place->place + 1));
    bindings->pdata[place->place] = (Value *)value_keep(lifter, bound);
    lifter->bindings = bindings;
}

static void store_struct(Lifter *lifter, const Value *place, const Value *value)
{
    if (value->kind != VALUE_STRUCT || value->type != place->type) {
        refuse_as_invalid(lifter, "a struct of another type is needed");
        return;
    }
    value = lift_hold_value(lifter, value);
    place = lift_hold_value(lifter, place);
    lifter->n_instructions += place->type->fields->len / 4;
    for (guint i = 0; i < place->type->fields->len; i++) {
        place_store(lifter, place_of_field(lifter, place, place->type->fields->pdata[i]),
                    value->members[i]);
    }
}

void place_store(Lifter *lifter, const Value *place, const Value *value)
{
    if (!check_place(lifter, place)) {
        return;
    }
    if (place->field != NULL) {
        store_overlaid(lifter, place, value_number(lifter, value));
    } else if (place->type->kind == KIND_NUMBER) {
        const Expr *target = place_target(lifter, place);
        const Expr *number = lift_fit(lifter, value_number(lifter, value), target->type);

        /* .NET works the value out before it checks the subscript. */
        number =
            expr_has_call(target) && expr_has_call(number) ? lift_hold(lifter, number) : number;
        block_assign(lifter->module, lift_flush(lifter), target, number);
    } else if (place->type->kind == KIND_STRUCT && !place->type->is_instance) {
        store_struct(lifter, place, value);
    } else if (place->kind != VALUE_TO_CELL) {
        refuse(lifter, "it changes which object or array '%s' holds", place->input->label);
    } else if (value->kind == VALUE_NUMBER || value->kind == VALUE_STRUCT) {
        refuse(lifter, "it uses an unmanaged pointer");
    } else {
        bind(lifter, place, value);
    }
}

static const CilField *field_of(Lifter *lifter, const Instruction *instruction)
{
    const CilField *field = g_hash_table_lookup(lifter->frame->method->fields,
                                                GUINT_TO_POINTER((guint)instruction->operand));

    if (field == NULL || field->is_static != (instruction->where == IN_STATIC)) {
        refuse_as_invalid(lifter, "there is no such field");
    } else if (field->is_per_thread) {
        refuse(lifter, "each thread has its own '%s'", field->name);
    }
    return lifter->refusal == NULL ? field : NULL;
}

static const Value *place_of_variable(Lifter *lifter, const Instruction *instruction)
{
    const CilMethod *method = lifter->frame->method;
    bool is_local = instruction->where == IN_LOCAL;

    if (instruction->operand >= (is_local ? method->locals : method->params)->len) {
        refuse_as_invalid(lifter, "there is no such argument or local");
        return unknown(lifter);
    }
    return lifter->frame->places
        ->pdata[instruction->operand + (is_local ? method->params->len : 0)];
}

/* Takes from the stack what the instruction needs to find its place. */
static const Value *place_of(Lifter *lifter, const Instruction *instruction)
{
    if (instruction->where == IN_ARGUMENT || instruction->where == IN_LOCAL) {
        return place_of_variable(lifter, instruction);
    }
    if (instruction->where == IN_POINTEE) {
        return stack_pop(lifter);
    }
    if (instruction->where == IN_ELEMENT) {
        const Expr *index = value_number(lifter, stack_pop(lifter));

        return place_of_element(lifter, stack_pop(lifter), 1, &index);
    }
    const CilField *field = field_of(lifter, instruction);

    if (field == NULL) {
        return unknown(lifter);
    }
    if (field->is_static) {
        return input_place(lifter, input_find(lifter, INPUT_HOLDER, NULL, field, 0), field->type,
                           field->name);
    }
    const Value *holder = stack_pop(lifter);

    if (holder->kind == VALUE_STRUCT && instruction->action == DO_LOAD) {
        const Value *copy = place_new(lifter, holder->type, "member");

        place_store(lifter, copy, holder);
        holder = copy;
    }
    return place_of_field(lifter, holder, field);
}

/* An instruction may name another type than the place has, as `ldelem.i4` does for a uint. */
static Type type_seen(Lifter *lifter, const Instruction *instruction, const Value *place)
{
    const CilType *named = instruction->where >= IN_ELEMENT && instruction->has_operand
                               ? g_hash_table_lookup(lifter->frame->method->types,
                                                     GUINT_TO_POINTER((guint)instruction->operand))
                               : NULL;
    Type seen = named != NULL ? named->scalar : instruction->type;
    Type own = is_place(place) ? place->type->scalar : TYPE_VOID;

    if (instruction->where >= IN_ELEMENT && is_place(place) &&
        (type_size(seen) != type_size(own) || type_is_real(seen) != type_is_real(own) ||
         (named != NULL && named->kind == KIND_STRUCT && named != place->type))) {
        refuse(lifter, "it uses a %s as another type", place->type->name);
    }
    return seen != TYPE_VOID && type_size(seen) < 4 && own != TYPE_BOOL ? seen : TYPE_VOID;
}

void lift_access(Lifter *lifter, const Instruction *instruction)
{
    const Value *stored = instruction->action == DO_STORE ? stack_pop(lifter) : NULL;
    const Value *place = place_of(lifter, instruction);
    Type narrow = type_seen(lifter, instruction, place);

    if (instruction->action == DO_STORE) {
        place_store(lifter, place, stored);
    } else if (instruction->action == DO_ADDRESS) {
        stack_push(lifter, place);
    } else {
        const Value *loaded = place_load(lifter, place);

        stack_push(lifter, narrow != TYPE_VOID
                               ? value_of(lifter, expr_cast(lifter->module, narrow,
                                                            value_number(lifter, loaded)))
                               : loaded);
    }
}
