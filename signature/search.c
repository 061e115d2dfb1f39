/* Looks for sizes: ones that satisfy a workload's `require`, and awkward ones. */
#include "signature/search.h"

#define MAX_DISTANCE 20000

/* Adds the operands of the outermost `&&`s, so that each can be satisfied in its turn. */
static void add_conditions(GPtrArray *conditions, Formula *formula)
{
    if (formula->kind == FORMULA_AND) {
        add_conditions(conditions, formula->operands[0]);
        add_conditions(conditions, formula->operands[1]);
    } else {
        g_ptr_array_add(conditions, formula);
    }
}

static bool holds(const Signature *signature, const SizeChoice *choice, const GPtrArray *conditions,
                  guint count)
{
    for (guint i = 0; i < count; i++) {
        Number value;

        if (!size_evaluate(signature, choice, conditions->pdata[i], &value, NULL) ||
            number_as_real(value) == 0) {
            return false;
        }
    }
    return true;
}

/* Moves parameter `moved` by `step`, or all of them if it is the number of parameters. */
static bool move(SizeChoice *choice, guint n_params, guint moved, int64_t step)
{
    bool any = false;

    for (guint i = 0; i < n_params; i++) {
        if (choice->overrides[i] && !choice->is_pinned[i] && (i == moved || moved == n_params)) {
            if (__builtin_add_overflow(choice->values[i], step, &choice->values[i]) ||
                choice->values[i] < 1) {
                return false;
            }
            any = true;
        }
    }
    return any;
}

/* Finds the least move after which the first `count` conditions hold. */
static bool satisfy(const Signature *signature, SizeChoice *choice, const GPtrArray *conditions,
                    guint count)
{
    guint n_params = signature->params->len;

    for (int64_t step = 1; step <= MAX_DISTANCE; step = step > 0 ? -step : 1 - step) {
        for (guint moved = 0; moved <= n_params; moved++) {
            SizeChoice trial = *choice;

            if (move(&trial, n_params, moved, step) &&
                holds(signature, &trial, conditions, count)) {
                *choice = trial;
                return true;
            }
        }
    }
    return false;
}

bool search_valid_size(const Signature *signature, SizeChoice *choice)
{
    g_autoptr(GPtrArray) conditions = g_ptr_array_new();

    for (guint i = 0; i < signature->notes->len; i++) {
        const Note *note = signature->notes->pdata[i];

        if (note->kind == NOTE_REQUIRE) {
            add_conditions(conditions, note->formulas[0]);
        }
    }
    for (guint count = 1; count <= conditions->len; count++) {
        if (!holds(signature, choice, conditions, count) &&
            !satisfy(signature, choice, conditions, count)) {
            return false;
        }
    }
    return true;
}

static bool is_prime(int64_t n)
{
    for (int64_t divisor = 2; divisor <= n / divisor; divisor++) {
        if (n % divisor == 0) {
            return false;
        }
    }
    return n >= 2;
}

static bool is_taken(const SizeChoice *choice, guint count, int64_t value)
{
    for (guint i = 0; i < count; i++) {
        if (choice->overrides[i] && choice->values[i] == value) {
            return true;
        }
    }
    return false;
}

/* Where the search starts without a preset: lower for more dimensions, to keep the data small. */
static int64_t default_start(const Signature *signature, Awkward which)
{
    static const int64_t starts[][N_AWKWARD] = { { 36, 1030 }, { 16, 130 }, { 6, 34 }, { 2, 10 } };
    int rank = 1;

    for (guint i = 0; i < signature->params->len; i++) {
        const Param *param = signature->params->pdata[i];

        rank = MAX(rank, param->rank);
    }
    return starts[MIN((size_t)rank, G_N_ELEMENTS(starts)) - 1][which];
}

static void move_to_prime(SizeChoice *choice, guint index, guint count)
{
    int64_t value = choice->values[index];

    choice->values[index] = 0;
    while (!is_prime(value) || is_taken(choice, count, value)) {
        value++;
    }
    choice->values[index] = value;
}

static bool resolves(const Signature *signature, SizeChoice *choice)
{
    g_autofree Size *size =
        search_valid_size(signature, choice) ? size_resolve(signature, choice, NULL) : NULL;

    return size != NULL;
}

/* An extent such as `n - taps + 1` is negative unless the right parameter is the larger. */
static SizeChoice with_valid_extents(const Signature *signature, SizeChoice choice)
{
    for (guint i = 0; i < signature->params->len && !resolves(signature, &choice); i++) {
        SizeChoice trial = choice;

        if (trial.overrides[i]) {
            trial.values[i] *= 3;
            move_to_prime(&trial, i, signature->params->len);
            choice = resolves(signature, &trial) ? trial : choice;
        }
    }
    return choice;
}

SizeChoice search_awkward_size(const Signature *signature, Awkward which)
{
    const char *preset = which == AWKWARD_TINY ? "mini" : "small";
    bool has_preset = size_has_preset(signature, preset);
    const SizeChoice plain = { .preset = has_preset ? preset : "medium" };
    SizeChoice choice = plain;

    for (guint i = 0; i < signature->params->len; i++) {
        const Param *param = signature->params->pdata[i];
        const Formula name = { .kind = FORMULA_NAME, .name = param->name };
        Number start;

        choice.overrides[i] = size_is_free(signature, param);
        if (!has_preset || !size_evaluate(signature, &plain, &name, &start, NULL) ||
            !scalar_convert(SCALAR_U32, &start)) {
            start = number_integer(default_start(signature, which));
        }
        choice.values[i] = start.integer;
        if (choice.overrides[i]) {
            move_to_prime(&choice, i, i);
        }
    }
    return search_valid_size(signature, &choice) ? with_valid_extents(signature, choice) : plain;
}
