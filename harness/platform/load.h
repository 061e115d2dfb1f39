/* load.h: how much of the machine other work takes. */
#pragma once

#include <stdbool.h>

/* Times since some fixed moment. The last two are summed over the cores that we may run on. */
typedef struct {
    double wall_s;
    double idle_s; /* NAN if the system does not say */
    double own_s;  /* of this process, and of its children that have ended */
    int n_cores;
} LoadReading;

LoadReading load_read(void);

/* Returns the cores that others took between two readings, on average; NAN if that is too short to
 * tell. */
double load_between(LoadReading start, LoadReading end);

/* Whether that is enough to disturb a timing. */
bool load_is_heavy(LoadReading start, LoadReading end);
