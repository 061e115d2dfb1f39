/* contest.h: chooses between two ways of doing a thing, by timing each in turn. */
#pragma once

#include <stdbool.h>

/* It starts as zeros. */
typedef struct {
    int n_turns;
    double least[2]; /* the usual way's cost, and the challenger's */
} Contest;

bool contest_is_over(const Contest *contest);

/* Whether it is the challenger's turn or, once it is over, whether that has clearly won. */
bool contest_takes_challenger(const Contest *contest);

/* Ends a turn. `cost` is INFINITY if that way could not be had. */
void contest_record(Contest *contest, double cost);
