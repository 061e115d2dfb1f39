/* learning.h: times what be_choose() has placed, and keeps each kernel's History. */
#pragma once

#include "devices/model/history.h"
#include "devices/offload/call.h"

typedef struct Learner Learner;

/* Returns the kernel's, locked, and numbers the turn; or NULL if nothing is to be learnt. */
Learner *learning_begin(BeKernel *kernel, Turn *turn);

const History *learning_history(const Learner *learner);

/* Unlocks it, and starts the clock that be_chosen_done() stops. */
void learning_end(Learner *learner, const Turn *turn, BeTarget target);

/* Returns where to keep what is learnt of `key`; or NULL if it must not be, as behind an emulated
 * link. */
char *learning_path(const char *kind, const char *key);
