/*
 * Inlines a method: cuts it into basic blocks, lifts each after those that lead to it, and
 * structures the graph. Where paths meet, stack values that differ get a variable.
 */
#include "translators/cil/decompiler/lift.h"

#include "translators/core/cfg/graph.h"
#include "translators/core/ir/effects.h"
#include "translators/core/ir/fold.h"

#include <string.h>

#define MAX_CALL_DEPTH 32
#define MAX_BLOCKS 4000

/* The state in which control takes an edge. */
typedef struct {
    Block *code; /* of that edge alone */
    GPtrArray *stack;
    const GPtrArray *bindings;
} Arrival;

/* A basic block. It is a Vertex's data. */
typedef struct {
    guint first; /* instruction */
    guint end;
    guint number;        /* among all that have been lifted; 0 until it is */
    GPtrArray *arrivals; /* once it is lifted, just the state in which it starts */
    bool is_doomed;      /* every path from it throws, so what it does on the way is of no matter */
} Basic;

typedef struct {
    Lifter *lifter;
    const CilMethod *method;
    const GPtrArray *instructions;
    const Value *result; /* the place that each `ret` stores to, or NULL */
} Inlining;

static void go_to(const Inlining *inlining, unsigned offset)
{
    inlining->lifter->module->position =
        (Position){ (unsigned)inlining->method->index + 1, offset };
}

static Vertex *block_at(Module *module, Vertex **starts, guint index)
{
    if (starts[index] == NULL) {
        Basic *basic = module_allocate(module, sizeof *basic);

        *basic = (Basic){ index, index, 0, module_list(module), false };
        starts[index] = vertex_new(module, NULL);
        starts[index]->data = basic;
    }
    return starts[index];
}

/* After the last instruction stands an empty block, which is where `ret` leads. */
static Vertex *cut_into_blocks(Module *module, const GPtrArray *instructions)
{
    guint count = instructions->len;
    g_autofree Vertex **starts = g_new0(Vertex *, count + 1);
    Vertex *entry = block_at(module, starts, 0);
    Vertex *current = entry;

    block_at(module, starts, count);
    for (guint i = 0; i < count; i++) {
        const Instruction *instruction = instructions->pdata[i];

        for (guint k = 0; k < instruction->n_targets; k++) {
            block_at(module, starts, instruction->targets[k]);
        }
    }
    for (guint i = 0; i < count; i++) {
        const Instruction *last = instructions->pdata[i];

        if (last->action < DO_RETURN && starts[i + 1] == NULL) {
            continue;
        }
        ((Basic *)current->data)->end = i + 1;
        for (guint k = 0; k < last->n_targets; k++) {
            g_ptr_array_add(current->next, starts[last->targets[k]]);
        }
        if (last->action != DO_JUMP && last->action != DO_THROW) {
            g_ptr_array_add(current->next,
                            block_at(module, starts, last->action == DO_RETURN ? count : i + 1));
        }
        current = block_at(module, starts, i + 1);
    }
    return entry;
}

static bool throws(const Inlining *inlining, const Basic *basic)
{
    for (guint i = basic->first; i < basic->end; i++) {
        const Instruction *instruction = inlining->instructions->pdata[i];
        const CilMethod *callee = instruction_callee(inlining->method, instruction);

        if ((instruction->action == DO_THROW && instruction->refusal == NULL) ||
            (callee != NULL && callee->only_throws && !callee->is_virtual)) {
            return true;
        }
    }
    return false;
}

static bool is_doomed(const Vertex *vertex)
{
    return ((const Basic *)vertex->data)->is_doomed;
}

static void find_doomed(const Inlining *inlining, const GPtrArray *order)
{
    for (guint i = order->len; i-- > 0;) {
        const Vertex *vertex = order->pdata[i];
        bool all_next = vertex->next->len > 0;

        for (guint edge = 0; edge < vertex->next->len; edge++) {
            all_next &= is_doomed(vertex->next->pdata[edge]);
        }
        ((Basic *)vertex->data)->is_doomed = all_next || throws(inlining, vertex->data);
    }
}

static bool is_truth(const Expr *expr)
{
    return expr->type == TYPE_BOOL ||
           (expr->type == TYPE_I32 && (expr_is_integer(expr, 0) || expr_is_integer(expr, 1)));
}

static Type meeting_type(const Value *const *values, guint count, int part)
{
    Type type = values[0]->parts[part]->type;
    bool is_bool = true;

    for (guint i = 0; i < count; i++) {
        const Expr *own = values[i]->parts[part];

        is_bool &= is_truth(own);
        type = type == own->type ? type : type_common(type, own->type);
    }
    return is_bool ? TYPE_BOOL : type;
}

static const Value *meet(Lifter *lifter, const GPtrArray *arrivals, const Value *const *values);

static const Value *meet_members(Lifter *lifter, const GPtrArray *arrivals,
                                 const Value *const *values)
{
    guint n_members = values[0]->type->fields->len;
    g_autofree const Value **members = g_new(const Value *, arrivals->len);
    Value met = *values[0];

    met.members = module_allocate(lifter->module, (n_members + 1) * sizeof(Value *));
    for (guint member = 0; member < n_members; member++) {
        for (guint i = 0; i < arrivals->len; i++) {
            members[i] = values[i]->members[member];
        }
        met.members[member] = meet(lifter, arrivals, members);
    }
    return value_keep(lifter, met);
}

/* Returns the value that stands for one from each arrival. */
static const Value *meet(Lifter *lifter, const GPtrArray *arrivals, const Value *const *values)
{
    Value met = *values[0];
    bool are_equal = true;

    for (guint i = 1; i < arrivals->len; i++) {
        const Value *own = values[i];

        if (own->kind != met.kind || own->type != met.type || own->input != met.input ||
            own->place != met.place || own->field != met.field || own->n_parts != met.n_parts) {
            return value_keep(lifter, (Value){ .kind = VALUE_UNKNOWN });
        }
        are_equal &= value_equal(own, &met);
    }
    if (are_equal || met.kind == VALUE_STRUCT) {
        return are_equal ? values[0] : meet_members(lifter, arrivals, values);
    }
    for (int part = 0; part < met.n_parts; part++) {
        Var *var = var_new(lifter->module, "s", meeting_type(values, arrivals->len, part));

        met.parts[part] = expr_var(lifter->module, var);
        g_hash_table_add(lifter->steady, var);
        for (guint i = 0; i < arrivals->len; i++) {
            block_assign(lifter->module, ((const Arrival *)arrivals->pdata[i])->code,
                         met.parts[part], lift_fit(lifter, values[i]->parts[part], var->type));
        }
    }
    return value_keep(lifter, met);
}

static const Value *binding_in(const GPtrArray *bindings, guint cell)
{
    return cell < bindings->len ? bindings->pdata[cell] : NULL;
}

static void *varying_key(const Basic *basic, guint cell)
{
    return GSIZE_TO_POINTER((gsize)basic->number << 32 | cell);
}

/* A reference that is not the same on all paths cannot be used. */
static const GPtrArray *meet_bindings(const Lifter *lifter, const Basic *basic)
{
    const GPtrArray *first = ((const Arrival *)basic->arrivals->pdata[0])->bindings;
    GPtrArray *met = NULL;

    for (guint cell = 0; cell < first->len; cell++) {
        bool agrees = first->pdata[cell] == NULL ||
                      !g_hash_table_contains(lifter->varying, varying_key(basic, cell));

        for (guint i = 1; agrees && first->pdata[cell] != NULL && i < basic->arrivals->len; i++) {
            agrees = value_equal(
                first->pdata[cell],
                binding_in(((const Arrival *)basic->arrivals->pdata[i])->bindings, cell));
        }
        if (!agrees && met == NULL) {
            met = module_list(lifter->module);
            g_ptr_array_extend(met, (GPtrArray *)first, NULL, NULL);
        }
        if (!agrees) {
            met->pdata[cell] = NULL;
        }
    }
    return met != NULL ? met : first;
}

static Arrival *new_arrival(const Lifter *lifter, Block *code)
{
    Arrival *arrival = module_allocate(lifter->module, sizeof *arrival);

    *arrival = (Arrival){ code, module_list(lifter->module), lifter->bindings };
    g_ptr_array_extend(arrival->stack, lifter->stack, NULL, NULL);
    return arrival;
}

static bool check_heights(Lifter *lifter, const Basic *basic, guint height)
{
    for (guint i = 0; i < basic->arrivals->len; i++) {
        if (((const Arrival *)basic->arrivals->pdata[i])->stack->len != height) {
            refuse_as_invalid(lifter, "paths meet with stacks of different heights");
        }
    }
    return lifter->refusal == NULL;
}

static void enter(Lifter *lifter, Basic *basic)
{
    const GPtrArray *arrivals = basic->arrivals;
    guint height = ((const Arrival *)arrivals->pdata[0])->stack->len;
    g_autofree const Value **values = g_new(const Value *, arrivals->len);

    basic->number = ++lifter->n_blocks;
    if (!check_heights(lifter, basic, height)) {
        return;
    }
    g_ptr_array_set_size(lifter->stack, (gint)height);
    for (guint slot = 0; slot < height; slot++) {
        for (guint i = 0; i < arrivals->len; i++) {
            values[i] = ((const Arrival *)arrivals->pdata[i])->stack->pdata[slot];
        }
        lifter->stack->pdata[slot] = (Value *)meet(lifter, arrivals, values);
    }
    lifter->bindings = meet_bindings(lifter, basic);
    basic->arrivals = module_list(lifter->module);
    g_ptr_array_add(basic->arrivals, new_arrival(lifter, NULL));
}

/* The block has been lifted already, so what it assumed has to hold. */
static void come_back(Lifter *lifter, const Basic *basic)
{
    const Arrival *start = basic->arrivals->pdata[0];

    for (guint slot = 0;
         check_heights(lifter, basic, lifter->stack->len) && slot < start->stack->len; slot++) {
        if (!value_equal(start->stack->pdata[slot], lifter->stack->pdata[slot])) {
            refuse(lifter, "a loop changes a value that it keeps on the stack");
        }
    }
    for (guint cell = 0; cell < start->bindings->len; cell++) {
        if (start->bindings->pdata[cell] != NULL &&
            !value_equal(start->bindings->pdata[cell], binding_in(lifter->bindings, cell))) {
            g_hash_table_add(lifter->varying, varying_key(basic, cell));
            lifter->has_learnt = true;
        }
    }
}

static void leave(Lifter *lifter, Vertex *vertex)
{
    lift_flush(lifter);
    for (guint edge = 0; lifter->refusal == NULL && edge < vertex->next->len; edge++) {
        const Vertex *target = vertex->next->pdata[edge];
        const Basic *basic = target->data;

        if (basic->number > 0) {
            come_back(lifter, basic);
        } else {
            /* The edges of a switch to one block have to stay one case. */
            Block *code = lifter->stack->len > lifter->frame->base
                              ? vertex_split_edge(lifter->module, vertex, edge)->code
                              : vertex->code;

            g_ptr_array_add(basic->arrivals, new_arrival(lifter, code));
        }
    }
}

/* Returns the value, or NULL for none. */
static const Value *pop_result(const Inlining *inlining)
{
    Lifter *lifter = inlining->lifter;
    const CilType *type = inlining->method->result;
    const Value *value = type->kind != KIND_VOID ? stack_pop(lifter) : NULL;

    if (lifter->stack->len > lifter->frame->base) {
        refuse_as_invalid(lifter, "values are left on the stack");
    }
    return value != NULL && type->kind == KIND_NUMBER
               ? value_of(lifter, lift_fit(lifter, value_number(lifter, value), type->scalar))
               : value;
}

/* Returns the test that the instruction chooses by, or NULL. */
static const Expr *lift_ending(const Inlining *inlining, const Instruction *last)
{
    Lifter *lifter = inlining->lifter;
    const Value *value = last->action == DO_RETURN ? pop_result(inlining) : NULL;

    switch (last->action) {
    case DO_JUMP_IF:
        return lift_comparison(lifter, last);
    case DO_JUMP_IF_TRUE:
        return lift_truth(lifter, stack_pop(lifter));
    case DO_JUMP_IF_FALSE:
        return expr_not(lifter->module, lift_truth(lifter, stack_pop(lifter)));
    case DO_SWITCH:
        return lift_hold(lifter,
                         lift_fit(lifter, value_number(lifter, stack_pop(lifter)), TYPE_I32));
    default:
        if (value != NULL) {
            place_store(lifter, inlining->result, value);
        }
        lift_instruction(lifter, last);
        return NULL;
    }
}

/* Lifts the instructions up to `end`, and returns the one there. */
static const Instruction *lift_straight(const Inlining *inlining, guint first, guint end)
{
    Lifter *lifter = inlining->lifter;

    for (guint i = first;; i++) {
        const Instruction *instruction = inlining->instructions->pdata[i];

        go_to(inlining, instruction->offset);
        if (++lifter->n_instructions > MAX_INSTRUCTIONS || lifter->n_blocks > MAX_BLOCKS) {
            refuse(lifter, "with all that it calls, it has over %d instructions or %d blocks",
                   MAX_INSTRUCTIONS, MAX_BLOCKS);
        }
        if (i == end || lifter->refusal != NULL) {
            return instruction;
        }
        lift_instruction(lifter, instruction);
    }
}

static void require_no_throw(Lifter *lifter, const Expr *holds)
{
    lift_hold(lifter,
              check_require(lifter->module, expr_i64(lifter->module, 0), holds, FAULT_THROW));
}

/* Drops the edges that a constant rules out, and turns one that leads to a throw into a check. */
static void prune(Lifter *lifter, Vertex *vertex, const Expr *test)
{
    GPtrArray *next = vertex->next;
    const Expr *known = expr_has_call(test) ? test : expr_fold(lifter->module, test, NULL);
    guint kept = 0;

    if (known->kind == EXPR_CONSTANT) {
        kept = known->type == TYPE_BOOL ? known->integer == 0
                                        : (guint)MIN((uint64_t)known->integer, next->len - 1);
    } else if (test->type == TYPE_BOOL && is_doomed(next->pdata[0]) != is_doomed(next->pdata[1])) {
        kept = is_doomed(next->pdata[0]);
        require_no_throw(lifter, kept == 0 ? test : expr_not(lifter->module, test));
    } else {
        return;
    }
    next->pdata[0] = next->pdata[kept];
    g_ptr_array_set_size(next, 1);
}

static void lift_block(const Inlining *inlining, Vertex *vertex)
{
    Lifter *lifter = inlining->lifter;
    Basic *basic = vertex->data;

    lifter->block = vertex->code;
    enter(lifter, basic);
    if (basic->is_doomed) {
        require_no_throw(lifter, expr_integer(lifter->module, TYPE_BOOL, false));
        g_ptr_array_set_size(vertex->next, 0);
    }
    if (basic->is_doomed || basic->first == basic->end) {
        return;
    }
    const Instruction *last = lift_straight(inlining, basic->first, basic->end - 1);
    const Expr *test = lifter->refusal == NULL ? lift_ending(inlining, last) : NULL;

    if (lifter->refusal == NULL && test != NULL && vertex->next->len > 1) {
        prune(lifter, vertex, test);
    }
    vertex->test = vertex->next->len > 1 ? test : NULL;
    vertex->position = lifter->module->position;
    if (basic->end == inlining->instructions->len && last->action != DO_RETURN &&
        last->action != DO_JUMP) {
        refuse_as_invalid(lifter, "it runs past its end");
    }
    leave(lifter, vertex);
}

/* Returns the first block that has been reached but not lifted, or NULL. */
static Vertex *find_waiting(const GPtrArray *order)
{
    for (guint i = 0; i < order->len; i++) {
        const Basic *basic = ((const Vertex *)order->pdata[i])->data;

        if (basic->number == 0 && basic->arrivals->len > 0) {
            return order->pdata[i];
        }
    }
    return NULL;
}

static const Value *lift_graph(Inlining *inlining, Vertex *entry)
{
    Lifter *lifter = inlining->lifter;
    Block *out = lift_flush(lifter);
    const GPtrArray *order = graph_order(lifter->module, entry);
    const CilType *type = inlining->method->result;
    const GPtrArray *at_end = lifter->bindings;

    inlining->result = type->kind != KIND_VOID ? place_new(lifter, type, "result") : NULL;
    g_ptr_array_add(((Basic *)entry->data)->arrivals, new_arrival(lifter, out));
    find_doomed(inlining, order);
    for (Vertex *vertex = entry; vertex != NULL && lifter->refusal == NULL;
         vertex = find_waiting(order)) {
        lift_block(inlining, vertex);
        at_end = vertex->next->len == 0 && !is_doomed(vertex) ? lifter->bindings : at_end;
    }
    lifter->block = out;
    lifter->bindings = at_end;
    if (lifter->refusal == NULL && !graph_structure(lifter->module, entry, out)) {
        refuse(lifter, "its branches and loops nest over %d deep", GRAPH_MAX_DEPTH);
    }
    g_ptr_array_set_size(lifter->stack, (gint)MIN(lifter->stack->len, lifter->frame->base));
    return inlining->result != NULL ? place_load(lifter, inlining->result) : NULL;
}

/* A method of one block, such as a property, adds no statement that it does not have. */
static const Value *lift_body(Inlining *inlining)
{
    Vertex *entry = cut_into_blocks(inlining->lifter->module, inlining->instructions);
    guint last = ((const Basic *)entry->data)->end - 1;

    if (((const Instruction *)inlining->instructions->pdata[last])->action != DO_RETURN ||
        throws(inlining, entry->data)) {
        return lift_graph(inlining, entry);
    }
    lift_straight(inlining, 0, last);
    return pop_result(inlining);
}

static bool only_loads_argument(const Inlining *inlining, guint index)
{
    for (guint i = 0; i < inlining->instructions->len; i++) {
        const Instruction *instruction = inlining->instructions->pdata[i];

        if ((instruction->action == DO_STORE || instruction->action == DO_ADDRESS) &&
            instruction->where == IN_ARGUMENT && instruction->operand == index) {
            return false;
        }
    }
    return true;
}

/* A constant stays one, so that it can be an array's length, or rule code out. */
static void pass_argument(const Inlining *inlining, guint index, const Value *place,
                          const Value *value)
{
    Lifter *lifter = inlining->lifter;
    const Expr *known =
        value->kind == VALUE_NUMBER && place->type->kind == KIND_NUMBER &&
                !expr_has_call(value->parts[0])
            ? expr_fold(lifter->module, lift_fit(lifter, value->parts[0], place->type->scalar),
                        NULL)
            : NULL;

    if (known != NULL && known->kind == EXPR_CONSTANT && only_loads_argument(inlining, index)) {
        ((Cell *)lifter->cells->pdata[place->place])->constant = known;
    } else {
        place_store(lifter, place, value);
    }
}

/* The arguments go back on the stack, so that all are evaluated in order before any is stored. */
static void add_variables(const Inlining *inlining, Frame *frame, const GPtrArray *arguments)
{
    Lifter *lifter = inlining->lifter;
    const CilMethod *method = frame->method;

    g_ptr_array_extend(lifter->stack, (GPtrArray *)arguments, NULL, NULL);
    g_ptr_array_set_size(frame->places, (gint)arguments->len);
    for (guint i = arguments->len; i-- > 0;) {
        frame->places->pdata[i] =
            (Value *)place_new(lifter, method->params->pdata[i], method->names->pdata[i]);
        pass_argument(inlining, i, frame->places->pdata[i], stack_pop(lifter));
    }
    for (guint i = 0; i < method->locals->len && ++lifter->n_instructions <= MAX_INSTRUCTIONS;
         i++) {
        const CilType *type = method->locals->pdata[i];
        const Value *place = place_new(lifter, type, "v");

        g_ptr_array_add(frame->places, (Value *)place);
        if (type->kind != KIND_OTHER) {
            place_store(lifter, place, value_zero(lifter, type));
        }
    }
}

static void check_call(Lifter *lifter, const CilMethod *method)
{
    int depth = 0;

    for (const Frame *frame = lifter->frame; frame != NULL; frame = frame->caller) {
        if (frame->method == method) {
            refuse(lifter, "it calls %s.%s recursively", method->owner->name, method->name);
        } else if (++depth > MAX_CALL_DEPTH) {
            refuse(lifter, "its calls nest over %d deep", MAX_CALL_DEPTH);
        }
    }
}

const Value *lift_method(Lifter *lifter, const CilMethod *method, const GPtrArray *arguments)
{
    Module *module = lifter->module;
    Position call = module->position;
    unsigned offset = 0;
    const char *flaw = NULL;
    Inlining inlining = { lifter, method, decode_method(module, method, &offset, &flaw), NULL };
    Frame frame = { lifter->frame, method, lifter->stack->len, module_list(module) };
    const Value *result = NULL;

    check_call(lifter, method);
    go_to(&inlining, flaw != NULL ? offset : method->handled_offset);
    if (flaw != NULL || method->has_handlers) {
        refuse(lifter, "%s",
               flaw != NULL ? flaw
                            : "it has an exception handler, as 'try', 'lock' and 'using' do");
    }
    if (!g_ptr_array_find(lifter->result->methods, method, NULL)) {
        g_ptr_array_add(lifter->result->methods, (CilMethod *)method);
    }
    if (lifter->refusal == NULL) {
        lifter->frame = &frame;
        add_variables(&inlining, &frame, arguments);
        result = lift_body(&inlining);
        lifter->frame = frame.caller;
    }
    module->position = call;
    return result;
}
