/* Turns `--size` into the sizes of one workload, and refuses those that would not fit. */
#include "harness/plan/sizes.h"

#include "harness/base/error.h"
#include "harness/job/data.h"
#include "harness/platform/machine.h"
#include "results/base/columns.h"
#include "signature/search.h"

#include <math.h>

bool sizes_check_memory(const Size *size, GError **error)
{
    g_autofree char *text = size_to_text(size);
    size_t free_bytes = machine_free_bytes();

    return data_peak_bytes(size) <= free_bytes ||
           harness_fail(error,
                        "%s needs %s of memory, for its %s of arrays and the copies that check "
                        "them, but %s is free",
                        text, quantity_bytes((double)data_peak_bytes(size)).text,
                        quantity_bytes((double)size->total_bytes).text,
                        quantity_bytes((double)free_bytes).text);
}

static void suggest_nearest(const Signature *signature, SizeChoice choice, GError **error)
{
    g_autofree Size *nearest =
        search_valid_size(signature, &choice) ? size_resolve(signature, &choice, NULL) : NULL;

    if (nearest != NULL && error != NULL) {
        g_autoptr(GError) cause = g_steal_pointer(error);
        g_autofree char *text = size_to_text(nearest);

        harness_fail(error, "%s; the nearest size that does is %s", cause->message, text);
    }
}

static bool add_size(GPtrArray *sizes, const Signature *signature, const GPtrArray *inputs,
                     SizeChoice choice, GError **error)
{
    inputs_choose(inputs, signature, &choice);
    g_autofree Size *size = size_resolve(signature, &choice, error);
    if (size == NULL) {
        suggest_nearest(signature, choice, error);
        for (guint i = 0; i < inputs->len; i++) {
            const DataFile *file = inputs->pdata[i];

            g_prefix_error(error, "with '%s' from '%s': ", file->name, file->path);
        }
        return false;
    }
    if (!inputs_apply(inputs, size, error)) {
        return false;
    }
    g_autofree char *text = size_to_text(size);
    for (guint i = 0; i < sizes->len; i++) {
        g_autofree char *earlier = size_to_text(sizes->pdata[i]);

        if (g_str_equal(text, earlier)) {
            return true;
        }
    }
    if (!sizes_check_memory(size, error)) {
        g_prefix_error(error, "choose a smaller size: ");
        return false;
    }
    g_ptr_array_add(sizes, g_steal_pointer(&size));
    return true;
}

bool sizes_read_choice(const Signature *signature, const char *word, bool takes_nearest,
                       SizeChoice *choice, GError **error)
{
    g_autoptr(Formula) formula = g_ascii_isalpha(*word) ? NULL : formula_parse(word, NULL);

    if (g_str_equal(word, "auto")) {
        return harness_fail(error, "--size auto cannot be given with other sizes");
    }
    if (g_ascii_isalpha(*word)) {
        *choice = size_choose_preset(signature, g_intern_string(word));
        return harness_check_choice("size", word, size_presets, error);
    }
    if (formula == NULL || formula->kind != FORMULA_NUMBER ||
        !scalar_convert(SCALAR_U64, &formula->number)) {
        return harness_fail(error, "--size takes a preset or a whole number below 2^63, not '%s'",
                            word);
    }
    *choice = size_choose_number(signature, formula->number.integer);
    SizeChoice nearest = *choice;
    if (takes_nearest && search_valid_size(signature, &nearest)) {
        *choice = nearest;
    }
    return true;
}

GPtrArray *sizes_choose(const Workload *workload, const GPtrArray *inputs, const Options *options,
                        GError **error)
{
    g_autoptr(GPtrArray) sizes = g_ptr_array_new_with_free_func(g_free);
    const Signature *signature = workload->signature;
    char **given = options->sizes != NULL ? options->sizes : workload->source->sizes;
    g_autofree char *list =
        given != NULL ? g_strjoinv(",", given)
                      : g_strdup(options->is_timed || inputs->len > 0 || workload_has_main(workload)
                                     ? "medium"
                                     : "");
    g_auto(GStrv) words = g_strsplit(list, ",", -1);
    bool ok = true;

    for (char **word = words; ok && *word != NULL; word++) {
        SizeChoice choice;

        ok = sizes_read_choice(signature, g_strstrip(*word), !options->is_timed, &choice, error) &&
             add_size(sizes, signature, inputs, choice, error);
    }
    /* Oclgrind interprets kernels, and would take hours over the larger size. */
    Awkward end = options->sanitize ? AWKWARD_TINY + 1 : N_AWKWARD;

    for (Awkward which = 0; ok && *words == NULL && which < end; which++) {
        ok = add_size(sizes, signature, inputs, search_awkward_size(signature, which), error);
    }
    return ok ? g_steal_pointer(&sizes) : NULL;
}

/* This overrides even `--set`, which would otherwise leave nothing to shrink. */
Size *sizes_smaller(const Signature *signature, const Size *size)
{
    SizeChoice choice = search_awkward_size(signature, AWKWARD_TINY);

    for (int i = 0; i < size->n_arguments; i++) {
        const Argument *argument = &size->arguments[i];

        if (!choice.overrides[i] && size_is_extent(signature, signature->params->pdata[i])) {
            choice.overrides[i] = true;
            choice.values[i] = MIN(argument->low.integer, 37 + 2 * i);
        }
    }
    g_autofree Size *smaller =
        search_valid_size(signature, &choice) ? size_resolve(signature, &choice, NULL) : NULL;
    return smaller != NULL && smaller->total_bytes < size->total_bytes ? g_steal_pointer(&smaller)
                                                                       : NULL;
}

Size *sizes_scaled(const Signature *signature, const Size *size, double scale)
{
    SizeChoice choice = { .preset = "medium" };

    for (int i = 0; i < size->n_arguments; i++) {
        const Argument *argument = &size->arguments[i];
        bool is_extent = size_is_extent(signature, signature->params->pdata[i]);

        choice.overrides[i] = argument_has_value(argument) && !argument->low.is_real &&
                              notes_find(signature->notes, NOTE_LET, argument->name, NULL) == NULL;
        choice.values[i] = is_extent ? (int64_t)ceil((double)argument->low.integer * scale)
                                     : argument->low.integer;
    }
    return search_valid_size(signature, &choice) ? size_resolve(signature, &choice, NULL) : NULL;
}

json_t *sizes_describe(const Size *size)
{
    json_t *values = json_object();

    for (const Argument *argument = size->arguments; argument < size->arguments + size->n_arguments;
         argument++) {
        if (argument_has_value(argument)) {
            json_object_set_new(values, argument->name,
                                argument->low.is_real ? json_real(argument->low.real)
                                                      : json_integer(argument->low.integer));
        }
    }
    return values;
}
