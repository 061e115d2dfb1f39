/* Finds the most varied inputs on which the reference still has an answer. */
#include "harness/check/mixed.h"

#include "devices/base/clock.h"
#include "harness/base/process.h"
#include "harness/job/fill.h"

#include <fenv.h>

#define ALL_ARGUMENTS (-1)

static bool is_open(const Argument *argument)
{
    return !argument->has_range && !argument->is_from_file && argument->role != ROLE_RESULT &&
           argument->role != ROLE_SCRATCH;
}

bool mixed_applies(const Reference *reference)
{
    bool has_open = false;

    for (int i = 0; i < reference->size->n_arguments; i++) {
        has_open |= is_open(&reference->size->arguments[i]);
    }
    if (reference->size->is_captured) {
        return reference->size->total_bytes <= MIXED_MAX_BYTES;
    }
    return has_open && reference->subject->workload->signature->init_kind == INIT_NONE;
}

static Task with_traits(Task task, const Size *size, int argument, unsigned traits)
{
    for (int i = 0; i < size->n_arguments; i++) {
        if (is_open(&size->arguments[i]) && (argument == ALL_ARGUMENTS || i == argument)) {
            task.traits[i] |= (uint8_t)traits;
        }
    }
    return task;
}

static bool has_traits(const Task *task)
{
    return memcmp(task->traits, (const uint8_t[MAX_PARAMS]){ 0 }, sizeof task->traits) != 0;
}

/* A rerun has other fences, so an answer that changes was read from outside an array. */
static bool is_repeatable(Reference *reference)
{
    bool is_same = reference_rerun(reference, HELPER_NONE, &(Task){ .set = SET_MIXED });

    for (int i = 0; is_same && i < reference->size->n_arguments; i++) {
        const Argument *argument = &reference->size->arguments[i];

        is_same = !role_is_checked(argument->role) ||
                  compare_are_near(argument, reference->data.rerun[i],
                                   reference->data.answers[SET_MIXED][i]);
    }
    data_drop_rerun(&reference->data);
    return is_same;
}

/*
 * A NaN that a comparison swallows, an overflow or a shift too far leaves a finite answer that an
 * honest variant need not share. So the call may raise nothing that the standing sets did not.
 */
static bool survives(Reference *reference, Helper helper, const Task *task)
{
    int raised = 0;

    return reference_make_set(reference, helper, task, &raised) &&
           (raised & ~(reference->exceptions | FE_INEXACT)) == 0 && is_repeatable(reference);
}

static bool try_adding(Reference *reference, Helper helper, Task *task, int argument,
                       unsigned traits)
{
    Task more = with_traits(*task, reference->size, argument, traits);
    bool is_added = memcmp(more.traits, task->traits, sizeof more.traits) != 0 &&
                    survives(reference, helper, &more);

    *task = is_added ? more : *task;
    return is_added;
}

/* Adds each trait to all arguments or, failing that, to each that bears it. */
static Task search(Reference *reference, Helper helper)
{
    double end_ns = (double)clock_ns() + reference->plan->site.options->budget_s * 1e9;
    Task task = { .set = SET_MIXED };

    for (unsigned trait = 1; trait < ALL_TRAITS; trait <<= 1) {
        for (int i = ALL_ARGUMENTS; i < reference->size->n_arguments && process_interrupt() == 0 &&
                                    (double)clock_ns() < end_ns;
             i++) {
            try_adding(reference, helper, &task, i, trait);
        }
    }
    return task;
}

/* What holds at a small size may still overflow at this one. */
static bool tame_until_finite(Reference *reference, Helper helper, Task task)
{
    static const unsigned dropped[] = { 0, TRAIT_LARGE, TRAIT_SMALL, TRAIT_ZEROS };

    for (size_t k = 0; k < G_N_ELEMENTS(dropped); k++) {
        for (int i = 0; i < MAX_PARAMS; i++) {
            task.traits[i] &= (uint8_t)~dropped[k];
        }
        if (has_traits(&task) && survives(reference, helper, &task)) {
            return true;
        }
    }
    return false;
}

void mixed_make(Reference *reference)
{
    const Task bare = { .set = SET_MIXED };
    Task task = bare;

    if (reference->size->is_captured) {
        reference->has_mixed = survives(reference, HELPER_GUARDED,
                                        &(Task){ .set = SET_MIXED, .moves_whole_numbers = true }) ||
                               survives(reference, HELPER_GUARDED, &bare);
        return;
    }
    reference->has_mixed = try_adding(reference, HELPER_GUARDED, &task, ALL_ARGUMENTS, ALL_TRAITS);
    if (reference->has_mixed) {
        return;
    }
    Reference *smaller = reference_smaller(reference);
    /* The search would overwrite a mixed set that the smaller size has already. */
    Reference *bench = smaller != NULL && !smaller->has_tried_mixed ? smaller : reference;
    /* A source that overflows on any data, as a hash may, has to do without the guards. */
    Helper helper = survives(bench, HELPER_GUARDED, &bare) ? HELPER_GUARDED : HELPER_NONE;

    reference->has_mixed = tame_until_finite(reference, helper, search(bench, helper));
}
