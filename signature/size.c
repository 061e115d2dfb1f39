/* Puts numbers into a signature. */
#include "signature/size.h"

#include "signature/base/error.h"

#define MAX_DEFINITION_DEPTH 32
#define MAX_LOOKUPS 100000

typedef struct {
    const Signature *signature;
    const SizeChoice *choice;
    int depth;
    int lookups;
} Scope;

static bool depends_on(const Signature *signature, const Formula *formula, const char *name,
                       guint n_notes)
{
    if (formula_mentions(formula, name)) {
        return true;
    }
    /* Following only earlier definitions cannot go round in a circle. */
    for (guint i = 0; i < n_notes; i++) {
        const Note *note = signature->notes->pdata[i];

        if (note->kind == NOTE_LET && formula_mentions(formula, note->name) &&
            depends_on(signature, note->formulas[0], name, i)) {
            return true;
        }
    }
    return false;
}

bool size_depends_on(const Signature *signature, const Formula *formula, const char *name)
{
    return depends_on(signature, formula, name, signature->notes->len);
}

bool size_is_extent(const Signature *signature, const Param *param)
{
    if (param->role != ROLE_SCALAR || notes_find(signature->notes, NOTE_LET, param->name, NULL)) {
        return false;
    }
    for (guint i = 0; !param->is_size && i < signature->params->len; i++) {
        const Param *array = signature->params->pdata[i];

        for (int dim = 0; dim < array->rank; dim++) {
            if (size_depends_on(signature, array->extents[dim], param->name)) {
                return true;
            }
        }
    }
    return param->is_size;
}

bool size_is_free(const Signature *signature, const Param *param)
{
    return size_is_extent(signature, param) &&
           notes_find(signature->notes, NOTE_SET, param->name, NULL) == NULL;
}

bool size_has_preset(const Signature *signature, const char *preset)
{
    for (guint i = 0; i < signature->notes->len; i++) {
        if (g_strcmp0(((const Note *)signature->notes->pdata[i])->preset, preset) == 0) {
            return true;
        }
    }
    return false;
}

SizeChoice size_choose_preset(const Signature *signature, const char *preset)
{
    bool means_large = g_str_equal(preset, "bench") && !size_has_preset(signature, preset);

    return (SizeChoice){ .preset = means_large ? "large" : preset };
}

SizeChoice size_choose_number(const Signature *signature, int64_t n)
{
    SizeChoice choice = { .preset = "medium" };

    for (guint i = 0; i < signature->params->len; i++) {
        choice.overrides[i] = size_is_free(signature, signature->params->pdata[i]);
        choice.values[i] = n;
    }
    return choice;
}

static const Note *find_definition(const Scope *scope, const char *name)
{
    const GPtrArray *notes = scope->signature->notes;
    const Note *note = notes_find(notes, NOTE_SET, name, NULL);

    note = note != NULL ? note : notes_find(notes, NOTE_SIZE, name, scope->choice->preset);
    return note != NULL ? note : notes_find(notes, NOTE_LET, name, NULL);
}

static bool fail_without_value(const Scope *scope, const char *name, GError **error)
{
    const Param *param = signature_find(scope->signature, name);

    if (param != NULL && size_is_free(scope->signature, param)) {
        return signature_fail(error, "'%s' has no value at size '%s': give --size N or --set %s=N",
                              name, scope->choice->preset, name);
    }
    return signature_fail(error, "'%s' has no value: give --set %s=N", name, name);
}

static bool look_up(const char *name, void *context, Number *value, GError **error)
{
    Scope *scope = context;
    const Signature *signature = scope->signature;
    const Number *constant = g_hash_table_lookup(signature->constants, name);
    guint index = 0;

    if (g_ptr_array_find(signature->params, signature_find(signature, name), &index) &&
        scope->choice->overrides[index]) {
        *value = number_integer(scope->choice->values[index]);
        return true;
    }
    if (constant != NULL) {
        *value = *constant;
        return true;
    }
    const Note *definition = find_definition(scope, name);
    if (definition == NULL) {
        return fail_without_value(scope, name, error);
    }
    if (scope->depth == MAX_DEFINITION_DEPTH || ++scope->lookups > MAX_LOOKUPS) {
        return signature_fail(error, "'%s' is defined in terms of itself, or too deeply (%s)", name,
                              definition->origin);
    }
    scope->depth++;
    bool ok = formula_evaluate(definition->formulas[0], look_up, scope, value, error);
    scope->depth--;
    return ok;
}

bool size_evaluate(const Signature *signature, const SizeChoice *choice, const Formula *formula,
                   Number *value, GError **error)
{
    Scope scope = { .signature = signature, .choice = choice };

    return formula_evaluate(formula, look_up, &scope, value, error);
}

static bool evaluate_note(Scope *scope, const Note *note, int index, Number *value, GError **error)
{
    if (!formula_evaluate(note->formulas[index], look_up, scope, value, error)) {
        g_prefix_error(error, "in '%s' (%s): ", note->text, note->origin);
        return false;
    }
    return true;
}

static bool check_fits(const Argument *argument, Number value, GError **error)
{
    for (int i = 0; i < argument->element.n_fields; i++) {
        Scalar type = argument->element.fields[i].type;
        Number converted = value;

        if (!scalar_convert(type, &converted)) {
            return signature_fail(error, "%s does not fit '%s', which has type '%s'",
                                  number_to_text(value).text, argument->name, scalar_c_name(type));
        }
    }
    return true;
}

static bool resolve_range(Scope *scope, const Param *param, Argument *argument, GError **error)
{
    const Note *range = notes_find(scope->signature->notes, NOTE_RANGE, param->name, NULL);
    bool is_real = scalar_is_real(param->element.fields[0].type);

    if (param->role == ROLE_SCALAR && (!is_real || find_definition(scope, param->name) != NULL)) {
        if (!look_up(param->name, scope, &argument->low, error) ||
            !check_fits(argument, argument->low, error)) {
            return false;
        }
        scalar_convert(param->element.fields[0].type, &argument->low);
        argument->high = argument->low;
        argument->has_range = true;
        return true;
    }
    if (range == NULL) {
        return true;
    }
    argument->has_range = true;
    if (!evaluate_note(scope, range, 0, &argument->low, error) ||
        !evaluate_note(scope, range, 1, &argument->high, error)) {
        return false;
    }
    return argument->count == 0 ||
           (check_fits(argument, argument->low, error) &&
            check_fits(argument, argument->high, error) &&
            (number_as_real(argument->low) <= number_as_real(argument->high) ||
             signature_fail(error, "the range '%s' (%s) is empty", range->text, range->origin)));
}

static bool resolve_extents(Scope *scope, const Param *param, Argument *argument, GError **error)
{
    bool overflows = false;

    argument->count = 1;
    for (int dim = 0; dim < param->rank; dim++) {
        Number extent;

        if (!formula_evaluate(param->extents[dim], look_up, scope, &extent, error)) {
            g_prefix_error(error, "in the shape of '%s': ", param->name);
            return false;
        }
        if (!scalar_convert(SCALAR_U64, &extent)) {
            return signature_fail(
                error,
                "'%s' would have an extent of %s; give the sizes their own values with --set",
                param->name, number_to_text(extent).text);
        }
        argument->extents[dim] = (size_t)extent.integer;
        overflows |= __builtin_mul_overflow(argument->count, extent.integer, &argument->count);
    }
    overflows |=
        __builtin_mul_overflow(argument->count, param->element.size_bytes, &argument->size_bytes);
    /* The margin lets callers add and multiply sizes without checks of their own. */
    return (!overflows && argument->size_bytes <= SIZE_MAX >> 12) ||
           signature_fail(error, "the size of '%s' overflows", param->name);
}

static bool resolve_tolerance(Scope *scope, Argument *argument, GError **error)
{
    const GPtrArray *notes = scope->signature->notes;

    argument->tolerance = -1;
    for (guint i = 0; i < notes->len; i++) {
        const Note *note = notes->pdata[i];
        Number value;

        if (note->kind != NOTE_TOLERANCE ||
            (note->name != NULL && !g_str_equal(note->name, argument->name))) {
            continue;
        }
        if (!evaluate_note(scope, note, 0, &value, error)) {
            return false;
        }
        argument->tolerance = number_as_real(value);
        if (argument->tolerance < 0 || argument->tolerance >= 0.5) {
            return signature_fail(error,
                                  "the tolerance '%s' (%s) must be at least 0 and under 0.5, where "
                                  "zeros would pass for any answer",
                                  note->text, note->origin);
        }
    }
    return true;
}

static bool resolve_argument(Scope *scope, const Param *param, Argument *argument, GError **error)
{
    g_strlcpy(argument->name, param->name, sizeof argument->name);
    argument->role = param->role;
    argument->element = param->element;
    argument->rank = param->rank;
    argument->is_status = param->is_status;
    return resolve_extents(scope, param, argument, error) &&
           resolve_range(scope, param, argument, error) &&
           resolve_tolerance(scope, argument, error);
}

static bool resolve_notes(Scope *scope, Size *size, GError **error)
{
    for (guint i = 0; i < scope->signature->notes->len; i++) {
        const Note *note = scope->signature->notes->pdata[i];
        Number value;

        if (note->kind != NOTE_REQUIRE && note->kind != NOTE_FLOPS) {
            continue;
        }
        if (!evaluate_note(scope, note, 0, &value, error)) {
            return false;
        }
        if (note->kind == NOTE_FLOPS) {
            size->flops = number_as_real(value);
        } else if (number_as_real(value) == 0) {
            g_autofree char *text = size_to_text(size);

            return signature_fail(error, "%s does not satisfy 'require %s' (%s)", text, note->text,
                                  note->origin);
        }
    }
    return true;
}

Size *size_resolve(const Signature *signature, const SizeChoice *choice, GError **error)
{
    g_autofree Size *size = g_new0(Size, 1);
    Scope scope = { .signature = signature, .choice = choice };

    size->n_arguments = (int)signature->params->len;
    for (int i = 0; i < size->n_arguments; i++) {
        if (!resolve_argument(&scope, signature->params->pdata[i], &size->arguments[i], error)) {
            return NULL;
        }
        size->total_bytes += size->arguments[i].size_bytes;
    }
    return resolve_notes(&scope, size, error) ? g_steal_pointer(&size) : NULL;
}

bool argument_has_value(const Argument *argument)
{
    return argument->role == ROLE_SCALAR && argument->has_range &&
           number_as_real(argument->low) == number_as_real(argument->high);
}

char *size_to_text(const Size *size)
{
    GString *text = g_string_new(NULL);

    for (int i = 0; i < size->n_arguments; i++) {
        const Argument *argument = &size->arguments[i];

        if (argument_has_value(argument)) {
            g_string_append_printf(text, "%s%s=%s", text->len > 0 ? "," : "", argument->name,
                                   number_to_text(argument->low).text);
        }
    }
    return g_string_free(text, FALSE);
}
