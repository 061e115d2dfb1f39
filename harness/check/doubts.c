/* Tries on the reference's own answers the shortcuts that a wrong variant might take. */
#include "harness/check/doubts.h"

static bool has_set(const Reference *reference, DataSet set)
{
    return set < N_STANDING_SETS || (set == SET_MIXED && reference->has_mixed);
}

/* Whether the argument `from` starts, in every data set, as the output `to` should end. */
static bool starts_as_answer(const Reference *reference, int from, int to)
{
    const Argument *source = &reference->size->arguments[from];
    const Argument *output = &reference->size->arguments[to];
    bool is_same = source->size_bytes == output->size_bytes &&
                   source->element.fields[0].type == output->element.fields[0].type;

    for (DataSet set = SET_FIRST; is_same && set < N_DATA_SETS; set++) {
        is_same =
            !has_set(reference, set) || compare_are_near(output, reference->data.inputs[set][from],
                                                         reference->data.answers[set][to]);
    }
    return is_same;
}

static bool is_written(const Reference *reference, int index)
{
    const Argument *argument = &reference->size->arguments[index];

    return role_is_checked(argument->role) && !starts_as_answer(reference, index, index);
}

/* Returns the argument that the output is a copy of, or -1. */
static int find_original(const Reference *reference, int output)
{
    int index = reference->size->n_arguments - 1;

    while (index >= 0 && !starts_as_answer(reference, index, output)) {
        index--;
    }
    return index;
}

static bool is_constant(const Reference *reference, int index)
{
    return reference_repeats(reference, SET_FIRST, SET_SECOND, index) &&
           (!reference->has_mixed || reference_repeats(reference, SET_FIRST, SET_MIXED, index));
}

static void doubt_finiteness(Reference *reference, int index)
{
    const Argument *argument = &reference->size->arguments[index];
    g_autofree char *name = compare_name(argument);
    const Data *data = &reference->data;
    size_t counts[2] = { 0, 0 }; /* of the values written that are not finite, and that are */

    for (DataSet set = SET_FIRST; set < N_STANDING_SETS; set++) {
        FOR_PLACES (place, argument, 0, argument->count) {
            if (compare_distance(place, data->answers[set][index], data->inputs[set][index]) > 0) {
                counts[isfinite(place_load(place, data->answers[set][index])) != 0]++;
            }
        }
    }
    if (counts[0] > 0 && reference->size->is_captured) {
        reference_warn(reference,
                       "%sthe call leaves NaN or infinity in %s, where the check proves little",
                       counts[0] >= counts[1] ? MARK_WEAK : "", name);
    } else if (counts[0] > 0) {
        reference_warn(reference,
                       "%sthe reference leaves NaN or infinity in %s, where the check proves "
                       "little; make the inputs valid with --range, --set, or a function '%s' "
                       "(--init)",
                       counts[0] >= counts[1] ? MARK_WEAK : "", name,
                       reference->subject->workload->signature->init);
    }
}

static void doubt_constant(Reference *reference, int index)
{
    const Argument *argument = &reference->size->arguments[index];
    g_autofree char *name = compare_name(argument);
    const Signature *signature = reference->subject->workload->signature;

    if (reference->subject->inputs->len > 0) {
        reference_warn(reference, "with --input every call has the same answer, so a variant that "
                                  "replays it would pass; check once without");
    } else {
        reference_warn(reference,
                       MARK_WEAK "%s does not depend on the inputs: all data sets have the same "
                                 "answer, so a variant that replays it would pass; vary the inputs "
                                 "with --range, or by 'data_set' in '%s'%s",
                       name, signature->init,
                       argument->rank > 0 ? ", or name a temporary with --scratch" : "");
    }
}

/* Returns whether other values in one input change the answers to `set`, or break the call. */
static bool has_effect(Reference *reference, DataSet set, int input)
{
    Task task = { .set = set, .number = (unsigned)input, .change = CHANGE_REPLACE };
    bool differs = !reference_rerun(reference, HELPER_NONE, &task);

    for (int i = 0; !differs && i < reference->size->n_arguments; i++) {
        const Argument *argument = &reference->size->arguments[i];

        differs =
            i != input && role_is_checked(argument->role) &&
            !compare_are_near(argument, reference->data.rerun[i], reference->data.answers[set][i]);
    }
    data_drop_rerun(&reference->data);
    return differs;
}

/* An array that the call never touches hides no code. */
static bool is_read_in_vain(Reference *reference, int index)
{
    const Data *data = &reference->data;
    Task withheld = { .number = (unsigned)index, .change = CHANGE_WITHHOLD };

    return memcmp(data->inputs[SET_FIRST][index], data->inputs[SET_SECOND][index],
                  reference->size->arguments[index].size_bytes) != 0 &&
           !has_effect(reference, SET_FIRST, index) &&
           !(reference->has_mixed && has_effect(reference, SET_MIXED, index)) &&
           !reference_rerun(reference, HELPER_NONE, &withheld);
}

static void doubt_input(Reference *reference, Reference *bench, int index)
{
    if (is_read_in_vain(bench, index) &&
        (bench == reference || is_read_in_vain(reference, index))) {
        reference_warn(reference,
                       MARK_WEAK "the outputs do not depend on the values in '%s', though it is "
                                 "read, so a variant that ignores it would pass; choose inputs "
                                 "(--range, --init) on which it matters",
                       reference->size->arguments[index].name);
    }
}

/* Returns whether doing nothing, or only copying, gives every answer. */
static bool doubt_work(Reference *reference, const bool *are_written)
{
    const Argument *arguments = reference->size->arguments;
    int copy = -1;

    for (int i = 0; i < reference->size->n_arguments; i++) {
        if (are_written[i]) {
            copy = i;
            if (find_original(reference, i) < 0) {
                return false;
            }
        }
    }
    if (copy < 0) {
        reference_warn(reference,
                       MARK_WEAK "the reference's output equals its input, so a variant that does "
                                 "nothing would pass; choose sizes (--set) and inputs (--range, "
                                 "--init) that make it do its work");
    } else {
        reference_warn(reference,
                       MARK_WEAK
                       "the reference's output '%s' equals its input '%s', so a variant that "
                       "only copies would pass; if it is meant to do more, choose inputs "
                       "(--range, --init) that make it",
                       arguments[copy].name, arguments[find_original(reference, copy)].name);
    }
    return true;
}

/* Its data is the user's own, so the advice for drawn inputs does not apply. */
static void doubt_captured(Reference *reference)
{
    const char *mixed = reference->subject->captured->mixed;
    bool writes = false;

    for (int i = 0; i < reference->size->n_arguments; i++) {
        const Argument *argument = &reference->size->arguments[i];

        if (is_written(reference, i)) {
            writes = true;
            doubt_finiteness(reference, i);
            if (capture_leads_to_new_memory(argument, reference->data.answers[SET_FIRST][i])) {
                reference_warn(reference,
                               MARK_WEAK "the call leaves in '%s' a pointer to memory that it "
                                         "allocates, and what is there is not checked",
                               argument->name);
            }
        }
    }
    if (!writes) {
        reference_warn(reference,
                       MARK_WEAK "this call changes nothing, so a variant that does nothing would "
                                 "pass; capture another, with --invocation or --arguments");
    }
    if (mixed != NULL) {
        reference_warn(reference,
                       MARK_WEAK "the block that '%s' leads to holds numbers of several types, and "
                                 "all are compared as if they were of one",
                       mixed);
    }
}

void doubts_raise(Reference *reference, Reference *bench)
{
    const Size *size = reference->size;
    bool are_written[MAX_PARAMS] = { false };
    bool has_output = false;

    if (size->is_captured) {
        doubt_captured(reference);
        return;
    }
    for (int i = 0; i < size->n_arguments; i++) {
        /* Beside other outputs, which come before it, a status may stay the same. */
        are_written[i] = is_written(reference, i) &&
                         !(size->arguments[i].is_status && has_output && is_constant(reference, i));
        has_output |= size->arguments[i].role == ROLE_OUTPUT;
        if (are_written[i]) {
            doubt_finiteness(reference, i);
        }
    }
    if (doubt_work(reference, are_written)) {
        return;
    }
    for (int i = 0; i < size->n_arguments && !reference->is_weak; i++) {
        if (are_written[i] && is_constant(reference, i)) {
            doubt_constant(reference, i);
        }
    }
    for (int i = 0; i < size->n_arguments && !reference->is_weak; i++) {
        const Argument *argument = &size->arguments[i];

        if (argument->rank > 0 && argument->role != ROLE_SCRATCH && !are_written[i]) {
            doubt_input(reference, bench, i);
        }
    }
}
