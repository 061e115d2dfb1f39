/* Turns one number into a workload's valid sizes. */
#include "harness/sweep/ladder.h"

#include "harness/base/error.h"
#include "harness/plan/sizes.h"
#include "signature/search.h"

#include <math.h>

static bool is_sweepable(const Signature *signature, const Param *param)
{
    return param->role == ROLE_SCALAR && !scalar_is_real(param->element.fields[0].type) &&
           notes_find(signature->notes, NOTE_LET, param->name, NULL) == NULL;
}

static bool fail_unknown(const Signature *signature, const char *name, GError **error)
{
    g_autoptr(GPtrArray) known = g_ptr_array_new();

    if (signature_find(signature, name) != NULL) {
        return harness_fail(
            error, "'%s' cannot be swept: --param takes an integer scalar that no 'let' defines",
            name);
    }
    for (guint i = 0; i < signature->params->len; i++) {
        const Param *param = signature->params->pdata[i];

        if (is_sweepable(signature, param)) {
            g_ptr_array_add(known, param->name);
        }
    }
    return harness_fail_unknown(error, "parameter", name, known);
}

bool ladder_init(Ladder *ladder, const Signature *signature, const Options *options,
                 const char *param, GError **error)
{
    *ladder = (Ladder){ .signature = signature };
    if (!sizes_read_choice(signature, options->sizes != NULL ? options->sizes[0] : "medium", true,
                           &ladder->rest, error)) {
        return false;
    }
    for (guint i = signature->params->len; i-- > 0;) {
        const Param *each = signature->params->pdata[i];

        ladder->is_swept[i] = param != NULL
                                  ? g_str_equal(each->name, param) && is_sweepable(signature, each)
                                  : size_is_free(signature, each);
        if (ladder->is_swept[i]) {
            ladder->lead = i;
            ladder->name = each->name;
        }
    }
    if (ladder->name == NULL && param != NULL) {
        return fail_unknown(signature, param, error);
    }
    return ladder->name != NULL ||
           harness_fail(error, "there is nothing to sweep: its extents are fixed, or given by "
                               "--set; name a scalar with --param");
}

static SizeChoice choice_at(const Ladder *ladder, int64_t n)
{
    SizeChoice choice = ladder->rest;

    for (guint i = 0; i < ladder->signature->params->len; i++) {
        choice.overrides[i] |= ladder->is_swept[i];
        choice.values[i] = ladder->is_swept[i] ? n : choice.values[i];
        choice.is_pinned[i] = !ladder->is_swept[i];
    }
    return choice;
}

/* The nearest valid size may lie outside the bounds, so the search starts again further in. */
int64_t ladder_snap(const Ladder *ladder, double n, int64_t least, int64_t most)
{
    int64_t start = n >= (double)most ? most : MAX((int64_t)round(n), least);

    for (int64_t step = 1; start >= least && start <= most; step += step / 4 + 1) {
        SizeChoice choice = choice_at(ladder, start);

        if (!search_valid_size(ladder->signature, &choice)) {
            return 0;
        }
        int64_t found = choice.values[ladder->lead];
        if (found >= least && found <= most) {
            return found;
        }
        if (step > most - least) {
            return 0;
        }
        start += found < least ? step : -step;
    }
    return 0;
}

Size *ladder_size(const Ladder *ladder, int64_t n, GError **error)
{
    SizeChoice choice = choice_at(ladder, n);

    choice.is_pinned[ladder->lead] = true;
    search_valid_size(ladder->signature, &choice);
    g_autofree Size *size = size_resolve(ladder->signature, &choice, error);
    return size != NULL && sizes_check_memory(size, error) ? g_steal_pointer(&size) : NULL;
}

bool ladder_check(const Ladder *ladder, int64_t from, int64_t to, GError **error)
{
    int64_t first = ladder_snap(ladder, (double)from, from, to);
    g_autofree Size *size = ladder_size(ladder, first > 0 ? first : from, error);

    if (size == NULL && first == 0) {
        g_prefix_error(error,
                       "no size from %" G_GINT64_FORMAT " to %" G_GINT64_FORMAT " is valid: ", from,
                       to);
    }
    return size != NULL;
}

json_t *ladder_names(const Ladder *ladder)
{
    json_t *names = json_array();

    for (guint i = 0; i < ladder->signature->params->len; i++) {
        if (ladder->is_swept[i]) {
            json_array_append_new(
                names, json_from_text(((const Param *)ladder->signature->params->pdata[i])->name));
        }
    }
    return names;
}
