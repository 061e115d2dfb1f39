/* turn.h: one turn of a step, from be_step() to its end. */
#pragma once

#include "devices/split/round.h"
#include "devices/split/step_profile.h"

typedef struct {
    BeCall *call;
    BeStep *step;
    BeSlice left;         /* what no side has run yet */
    long long iterations; /* of the whole turn */
    double operations;    /* of one iteration */
    long long offloaded;
    const BeArray *arrays; /* as the whole turn uses them */
    Measures measures;
    bool has_failed;
} StepTurn;

/* step.c */

/* Returns the call for a device, with the step's program built; or NULL if that cannot be had. */
BeCall *turn_prepare_device(StepTurn *turn, size_t index);

/* How many threads the host has, if these devices are at work too. */
int step_workers(const long long counts[MAX_SIDES]);

/*
 * Runs so many of the iterations that are left on each side, and measures that. Returns false, and
 * does nothing, if they cannot run at the same time.
 */
bool turn_run(StepTurn *turn, const long long counts[MAX_SIDES]);

/* divide.c: runs all that are left, as the step's `balance` says. */
void turn_divide(StepTurn *turn);
