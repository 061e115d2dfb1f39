/* Finds the facts of a call, from the intervals that its values give. */
#include "translators/cil/facts.h"

#include "translators/cil/decompiler/checks.h"
#include "translators/core/analysis/intervals.h"
#include "translators/core/ir/build.h"
#include "translators/core/ir/walk.h"
#include "translators/core/passes/pipelines.h"

#include <string.h>

/* Threads seldom meet in a larger table, and each would need a copy of it. */
#define MAX_TABLE 2048

struct Prover {
    const Decompiled *code;
    const Function *function;
    Intervals *intervals;
    GHashTable *numbers; /* of each claim */
    GPtrArray *claims;
    bool *is_table;    /* for each input */
    Interval *assumed; /* for each parameter, in the last run */
    bool has_run;
    Facts facts;
};

bool facts_is_claim(const Expr *expr)
{
    return expr->kind == EXPR_CALL ||
           (expr->kind == EXPR_OP && type_is_integer(expr->type) && type_is_signed(expr->type) &&
            (expr->op == OP_NEG || expr->op == OP_ADD || expr->op == OP_SUB || expr->op == OP_MUL ||
             expr->op == OP_SHL));
}

static const Expr *number_claim(Module *module G_GNUC_UNUSED, const Expr *expr, void *context)
{
    const Prover *prover = context;

    if (facts_is_claim(expr)) {
        g_hash_table_insert(prover->numbers, (Expr *)expr, GUINT_TO_POINTER(prover->claims->len));
        g_ptr_array_add(prover->claims, (Expr *)expr);
    }
    return expr;
}

static const Param *param_at(const Decompiled *code, guint index)
{
    return code->params->pdata[index];
}

static bool note_table(Stmt *stmt, void *context)
{
    const Prover *prover = context;
    guint index = 0;

    if (stmt->kind == STMT_ATOMIC &&
        g_ptr_array_find(prover->function->params, stmt->target->var, &index)) {
        prover->is_table[param_at(prover->code, index)->input->index] = true;
    }
    return false;
}

static Facts facts_new(const Prover *prover, Module *module)
{
    return (Facts){ module_allocate(module, prover->claims->len + 1),
                    module_allocate(module, (prover->code->inputs->len + 1) * sizeof(InputFacts)) };
}

Prover *prover_new(const Decompiled *code)
{
    Module *memory = code->memory;
    const Function *function = module_entry(code->module);
    Prover *prover = module_allocate(memory, sizeof *prover);

    *prover =
        (Prover){ .code = code,
                  .function = function,
                  .intervals = intervals_new(function),
                  .numbers = g_hash_table_new(NULL, NULL),
                  .claims = module_list(memory),
                  .is_table = module_allocate(memory, code->inputs->len + 1),
                  .assumed = module_allocate(memory, (code->params->len + 1) * sizeof(Interval)) };
    rewrite_exprs(code->module, function->body, number_claim, prover);
    walk_stmts(function->body, note_table, prover);
    prover->facts = facts_new(prover, memory);
    return prover;
}

void prover_clear(Prover *prover)
{
    intervals_free(prover->intervals);
    g_hash_table_unref(prover->numbers);
}

/* The module only lends its memory. */
static const Expr *value_of_scalar(const Param *param, Type type, const BeCilValue *values,
                                   Module *module)
{
    const BeCilValue *value = &values[param->input->index];
    union {
        int64_t bits;
        float single;
        double real;
    } as = { param->kind == PARAM_EXTENT    ? value->extents[param->dim]
             : param->kind == PARAM_IS_NULL ? value->is_null
                                            : value->bits };

    return type_is_real(type) ? expr_real(module, type, type == TYPE_F32 ? as.single : as.real)
                              : expr_integer(module, type, as.bits);
}

GHashTable *facts_bind(const Decompiled *code, const Function *function, const BeCilValue *values,
                       Module *module)
{
    GHashTable *bound = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < code->params->len; i++) {
        Var *var = function->params->pdata[i];

        if (var->rank == 0) {
            g_hash_table_insert(
                bound, var, (Expr *)value_of_scalar(param_at(code, i), var->type, values, module));
        }
    }
    return bound;
}

/* The library widens an integer to 64 bits as its own type does. */
static Interval interval_of(const Param *param, const Var *var, const BeCilValue *values)
{
    const BeCilValue *value = &values[param->input->index];
    __int128 exact = param->kind == PARAM_EXTENT    ? value->extents[param->dim]
                     : param->kind == PARAM_IS_NULL ? value->is_null
                     : var->type == TYPE_U64        ? (__int128)(uint64_t)value->bits
                                                    : value->bits;

    if (param->input->kind == INPUT_LENGTHS) {
        return (Interval){ exact,
                           values[param->input->parent->index].extents[param->input->number] };
    }
    return var->rank > 0 || type_is_real(var->type) ? interval_of_type(var->type)
                                                    : (Interval){ exact, exact };
}

static void watch(const Expr *expr, const Interval *operands, Interval *exact, void *context)
{
    const Prover *prover = context;

    if (!facts_is_claim(expr)) {
        return;
    }
    bool *holds =
        &prover->facts.holds[GPOINTER_TO_UINT(g_hash_table_lookup(prover->numbers, expr))];

    if (expr->kind == EXPR_OP) {
        *holds &= interval_is_within(*exact, interval_of_type(expr->type)) &&
                  (expr->op != OP_SHL || operands[0].low >= 0);
    } else if (check_is_within(expr)) {
        Interval passed = { MAX(operands[0].low, 0), MIN(operands[0].high, operands[1].high - 1) };

        *holds &= operands[0].low >= 0 && operands[0].high < operands[1].low;
        *exact = passed.low <= passed.high ? passed : operands[0];
    } else {
        *holds &= operands[1].low == 1;
        *exact = operands[0];
    }
}

/* Most calls have the sizes of the one before. */
static void prove_claims(Prover *prover, const BeCilValue *values)
{
    bool is_new = !prover->has_run;

    for (guint i = 0; i < prover->code->params->len; i++) {
        const Var *var = prover->function->params->pdata[i];
        Interval interval = interval_of(param_at(prover->code, i), var, values);

        if (is_new || interval.low != prover->assumed[i].low ||
            interval.high != prover->assumed[i].high) {
            intervals_assume(prover->intervals, var, interval);
            prover->assumed[i] = interval;
            is_new = true;
        }
    }
    if (is_new) {
        memset(prover->facts.holds, true, prover->claims->len);
        if (!intervals_run(prover->intervals, watch, prover)) {
            memset(prover->facts.holds, false, prover->claims->len);
        }
    }
    prover->has_run = true;
}

static int64_t count_elements(const Input *array, const BeCilValue *value)
{
    int64_t count = 1;

    for (int dim = 0; dim < array->rank && count <= MAX_TABLE; dim++) {
        count *= value->extents[dim];
    }
    return count;
}

/* Arrays that are only read may be one and the same unnoticed. */
static int find_same(const GPtrArray *inputs, const BeCilValue *values, const Input *array)
{
    const void *address = values[array->index].address;
    bool is_written = false;
    int first = array->index;

    for (guint i = inputs->len; address != NULL && i-- > 0;) {
        const Input *other = inputs->pdata[i];

        if (other->type == array->type && values[i].address == address) {
            is_written |= other->is_written;
            first = (int)i;
        }
    }
    return is_written && first != array->index ? first + 1 : 0;
}

const Facts *prover_run(Prover *prover, const BeCilValue *values)
{
    const GPtrArray *inputs = prover->code->inputs;

    prove_claims(prover, values);
    for (guint i = 0; i < inputs->len; i++) {
        const Input *input = inputs->pdata[i];
        InputFacts *facts = &prover->facts.inputs[i];

        if (input->kind == INPUT_LENGTHS) {
            facts->is_uniform =
                values[i].bits == values[input->parent->index].extents[input->number];
        } else if (input->kind == INPUT_ARRAY) {
            int64_t count = prover->is_table[i] ? count_elements(input, &values[i]) : 0;

            facts->same_as = find_same(inputs, values, input);
            facts->count = count <= MAX_TABLE ? (int)count : 0;
        }
    }
    return &prover->facts;
}

Facts facts_least(const Prover *prover, const Facts *facts, Module *module)
{
    Facts least = facts_new(prover, module);

    for (guint i = 0; i < prover->code->inputs->len; i++) {
        least.inputs[i].same_as = facts->inputs[i].same_as;
    }
    return least;
}

Facts facts_copy(const Prover *prover, const Facts *facts, Module *module)
{
    Facts copy = facts_new(prover, module);

    memcpy(copy.holds, facts->holds, prover->claims->len);
    memcpy(copy.inputs, facts->inputs, prover->code->inputs->len * sizeof *copy.inputs);
    return copy;
}

bool facts_imply(const Prover *prover, const Facts *found, const Facts *assumed)
{
    bool implies = true;

    for (guint i = 0; implies && i < prover->claims->len; i++) {
        implies = found->holds[i] || !assumed->holds[i];
    }
    for (guint i = 0; implies && i < prover->code->inputs->len; i++) {
        const InputFacts *own = &found->inputs[i];
        const InputFacts *other = &assumed->inputs[i];

        implies = own->same_as == other->same_as && own->is_uniform >= other->is_uniform &&
                  (other->count == 0 || own->count == other->count);
    }
    return implies;
}

bool facts_gain_nothing(const Prover *prover, const Facts *found, const Facts *assumed)
{
    for (guint i = 0; i < prover->claims->len; i++) {
        if (found->holds[i] && !assumed->holds[i] &&
            ((const Expr *)prover->claims->pdata[i])->kind == EXPR_CALL) {
            return false;
        }
    }
    return memcmp(found->inputs, assumed->inputs,
                  prover->code->inputs->len * sizeof *found->inputs) == 0;
}
