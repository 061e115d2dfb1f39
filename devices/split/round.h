/* round.h: runs parts of a step at the same time, and keeps all sides coherent. */
#pragma once

#include "devices/split/part.h"

/* The host is side 0, and the team's devices follow. The host's slice comes last. */
enum { HOST = 0, MAX_SIDES = MAX_DEVICES + 1 };

typedef struct {
    BeCall *call;
    BeStep *step;
    int workers;
    Part parts[MAX_SIDES]; /* some are empty */

    /* What each uses. */
    Grain grain;
    Ranges *needed[MAX_SIDES];
    Ranges *written[MAX_SIDES];
} Round;

/*
 * Gives each side so many iterations from `slice.first` on, which are all of them. Each device that
 * gets any has built the step's program. Returns whether they can run at the same time, which one
 * part always can.
 */
bool round_plan(Round *round, BeSlice slice, const long long counts[MAX_SIDES]);

/*
 * Runs it. What a device leaves undone the host does, if the step can. Returns false if not, or if
 * results are lost: the call has then failed.
 */
bool round_run(Round *round);

void round_clear(Round *round);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Round, round_clear)
