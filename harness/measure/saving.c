/* Saves a case's arrays. They are the reference's, which every `ok` variant matches. */
#include "harness/measure/saving.h"

#include "harness/base/error.h"
#include "harness/base/paths.h"
#include "harness/job/data.h"

static bool check_spares_inputs(const Options *options, const NamedFile *save, GError **error)
{
    g_autofree char *target = paths_absolute(save->path);

    for (guint i = 0; i < options->inputs->len; i++) {
        g_autofree char *input = paths_absolute(g_array_index(options->inputs, NamedFile, i).path);

        if (g_str_equal(input, target)) {
            return harness_fail(error, "--save would replace the input '%s'", save->path);
        }
    }
    return true;
}

static bool check_save(const Plan *plan, const NamedFile *save, GError **error)
{
    const Argument *argument = NULL;

    for (guint i = 0; i < plan->cases->len; i++) {
        const Size *size = ((const Case *)plan->cases->pdata[i])->size;
        int index = size_find_argument(size, save->name);

        if (index >= 0 && argument != NULL) {
            return harness_fail(error,
                                "--save %s would be written more than once; give one "
                                "workload and one --size",
                                save->name);
        }
        argument = index >= 0 ? &size->arguments[index] : argument;
    }
    if (argument != NULL && argument->role == ROLE_SCRATCH) {
        return harness_fail(error, "'%s' is scratch, so it has no final contents to save",
                            save->name);
    }
    return argument == NULL || (check_spares_inputs(plan->site.options, save, error) &&
                                datafile_check_writable(save->path, argument, error));
}

bool saving_check(const Plan *plan, GError **error)
{
    const GArray *saves = plan->site.options->saves;
    bool ok = true;

    for (guint i = 0; ok && i < saves->len; i++) {
        ok = check_save(plan, &g_array_index(saves, NamedFile, i), error);
    }
    return ok;
}

bool saving_write(const Reference *reference, GError **error)
{
    const GArray *saves = reference->plan->site.options->saves;
    const Size *size = reference->size;
    const Data *data = &reference->data;
    bool ok = true;

    if (saves->len == 0 || reference->status != STATUS_OK) {
        return true;
    }
    for (guint i = 0; ok && i < saves->len; i++) {
        const NamedFile *save = &g_array_index(saves, NamedFile, i);
        int index = size_find_argument(size, save->name);

        if (index >= 0) {
            const Argument *argument = &size->arguments[index];
            char *const *values =
                (role_is_checked(argument->role) ? data->answers : data->inputs)[SET_FIRST];

            ok = datafile_write(save->path, argument, values[index], error);
        }
    }
    return ok;
}
