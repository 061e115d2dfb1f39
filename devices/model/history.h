/*
 * history.h: the times that one kernel has taken, by size and place, and what they say against a
 * prediction. All of this is arithmetic on its arguments.
 */
#pragma once

#include "devices/model/predict.h"

#include <stdint.h>

#define N_LEVELS 96 /* each spans a factor of the root of 2 in size */
#define N_KEPT 4

/* A BeTarget, whose time on the device includes the transfers; or this, for the kernels alone. */
enum { PLACE_RESIDENT = BE_ON_DEVICE + 1, N_PLACES };

/* The last few times, each over what the size alone would suggest. */
typedef struct {
    uint32_t count;
    float ratios[N_KEPT];
} Timings;

/* It holds no pointers, and is stored as it is. */
typedef struct {
    Timings levels[N_LEVELS][N_PLACES];
} History;

/* One turn of a kernel. */
typedef struct {
    double size_ns;   /* its time on one core of an ordinary machine */
    bool is_resident; /* its arrays may stay on the device */
    unsigned number;  /* of the turns that it has had before, in this process */
} Turn;

/* Whether a place has been timed often enough at about this size. */
bool history_knows(const History *history, const Turn *turn, BeTarget target);

/* Puts in what has been measured, at this size or else at the nearest. */
void history_correct(const History *history, const Turn *turn, Prediction *prediction);

/* Returns `best`, or another place that may be better and should be timed. */
BeTarget history_explore(const History *history, const Turn *turn, const Prediction *corrected,
                         BeTarget best);

void history_add(History *history, const Turn *turn, BeTarget target, double elapsed_ns);
