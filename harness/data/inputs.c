/* Ties data files to a workload's arrays, and takes its sizes from them. */
#include "harness/data/inputs.h"

#include "harness/data/format.h"

#include <string.h>

static void named_file_clear(void *named)
{
    g_free(((NamedFile *)named)->name);
}

GArray *named_files_parse(const char *flag, char *const *texts, GError **error)
{
    g_autoptr(GArray) files = g_array_new(FALSE, FALSE, sizeof(NamedFile));

    g_array_set_clear_func(files, named_file_clear);
    for (; texts != NULL && *texts != NULL; texts++) {
        const char *rest = *texts;
        NamedFile file = { formula_scan_name(&rest), NULL };
        bool ok = file.name != NULL && formula_scan_symbol(&rest, "=") && *rest != '\0';

        file.path = rest;
        g_array_append_val(files, file);
        if (!ok) {
            harness_fail(error, "%s takes NAME=FILE, where NAME is an array, not '%s'", flag,
                         *texts);
            return NULL;
        }
    }
    return g_steal_pointer(&files);
}

GPtrArray *inputs_open(const Signature *signature, const GArray *named, GError **error)
{
    g_autoptr(GPtrArray) inputs = g_ptr_array_new_with_free_func((GDestroyNotify)datafile_free);

    for (guint i = 0; i < named->len; i++) {
        const NamedFile *input = &g_array_index(named, NamedFile, i);
        const Param *param = signature_find(signature, input->name);

        if (param != NULL && param->rank > 0) {
            DataFile *file = datafile_open(input->path, param, error);

            if (file == NULL) {
                return NULL;
            }
            g_ptr_array_add(inputs, file);
        }
    }
    return g_steal_pointer(&inputs);
}

/* Finds the least value of parameter `index` at which `extent` reaches `wanted`. Extents only grow.
 */
static void solve(const Signature *signature, SizeChoice *choice, guint index,
                  const Formula *extent, size_t wanted)
{
    int64_t low = 0;
    int64_t high = INT64_C(1) << 48;

    choice->overrides[index] = true;
    while (low < high) {
        Number value;

        choice->values[index] = low + (high - low) / 2;
        if (size_evaluate(signature, choice, extent, &value, NULL) &&
            number_as_real(value) < (double)wanted) {
            low = choice->values[index] + 1;
        } else {
            high = choice->values[index];
        }
    }
    choice->values[index] = low;
}

/* Returns whether `extent` depended on exactly one parameter that was still open, and so decided
 * it. */
static bool decide(const Signature *signature, SizeChoice *choice, bool *decided,
                   const Formula *extent, size_t wanted)
{
    guint n_open = 0;
    guint open = 0;

    for (guint i = 0; i < signature->params->len; i++) {
        const Param *param = signature->params->pdata[i];

        if (!decided[i] && size_is_free(signature, param) &&
            size_depends_on(signature, extent, param->name)) {
            n_open++;
            open = i;
        }
    }
    if (n_open == 1) {
        solve(signature, choice, open, extent, wanted);
        decided[open] = true;
    }
    return n_open == 1;
}

void inputs_choose(const GPtrArray *inputs, const Signature *signature, SizeChoice *choice)
{
    bool decided[MAX_PARAMS] = { false };

    /* One file may decide `n`, and so leave only `m` open in another's `n * m`. */
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (guint i = 0; i < inputs->len; i++) {
            const DataFile *file = inputs->pdata[i];
            const Param *param = signature_find(signature, file->name);

            for (int dim = 0; dim < param->rank; dim++) {
                has_changed |=
                    decide(signature, choice, decided, param->extents[dim], file->shape[dim]);
            }
        }
    }
}

int size_find_argument(const Size *size, const char *name)
{
    for (int i = 0; i < size->n_arguments; i++) {
        if (strncmp(size->arguments[i].name, name, sizeof size->arguments[i].name - 1) == 0) {
            return i;
        }
    }
    return -1;
}

bool inputs_apply(const GPtrArray *inputs, Size *size, GError **error)
{
    for (guint i = 0; i < inputs->len; i++) {
        const DataFile *file = inputs->pdata[i];
        Argument *argument = &size->arguments[size_find_argument(size, file->name)];

        if (memcmp(argument->extents, file->shape, (size_t)argument->rank * sizeof(size_t)) != 0) {
            g_autofree char *found = shape_to_text(argument->rank, file->shape);
            g_autofree char *wanted = shape_to_text(argument->rank, argument->extents);
            g_autofree char *values = size_to_text(size);

            return harness_fail(error,
                                "'%s' is %s in '%s', but the signature makes it %s (%s); give "
                                "data of that shape, or change --set or the other inputs",
                                file->name, found, file->path, wanted, values);
        }
        argument->is_from_file = true;
    }
    return true;
}
