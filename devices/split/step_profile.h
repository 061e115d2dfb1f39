/* step_profile.h: what has been measured of one step, on each side, and the shares that it has had.
 */
#pragma once

#include "devices/include/breakeven-steps.h"
#include "devices/split/balance.h"

/* Sums in which each turn halves all before it. */
typedef struct {
    double elapsed_ns;
    double operations;
} Rate;

typedef struct {
    Rate rate;            /* of its kernels, beyond their launch */
    double launch_ns;     /* 0 until it is known */
    double recurring;     /* the part of its bytes that crosses again in each turn of a run */
    double last_ns;       /* that it last took */
    double idle_ns;       /* that the host has worked since */
    unsigned n_turns;     /* in which it had iterations */
    unsigned n_run_turns; /* of those, in this run */
    bool has_failed;
} DeviceMeasures;

/* A run is the life of a BeCall. */
typedef struct {
    Rate host;          /* of one worker */
    Rate alone;         /* of all the host's workers, in rounds without a device */
    Rate together;      /* of whole rounds that it shared, transfers included */
    int n_shared_turns; /* towards the next trial */
    bool is_on_trial;   /* the last turn was the host's alone, to compare */
    double backoff_ns;  /* for which the host is still to work alone */
    DeviceMeasures devices[MAX_DEVICES];
    unsigned n_run_turns;
    unsigned n_last_run_turns;
    unsigned n_fitted_turns;
    Fit fits[MAX_DEVICES]; /* of each device's share, by iterations */
    bool is_fitted;        /* those come from runs that have ended, and are enough */
} Measures;

typedef struct StepProfile StepProfile;

/* Returns the step's, which starts with the curves that an earlier process has left. */
StepProfile *step_profile_of(BeStep *step);

/* Threads that run one step at once may lose one another's measurements. */
Measures step_profile_read(StepProfile *profile);
void step_profile_write(StepProfile *profile, const Measures *measures);

void step_profile_end_run(StepProfile *profile);

void rate_add(Rate *rate, double elapsed_ns, double operations);

/* Returns 0 if nothing has been measured. */
double rate_ns(const Rate *rate, double operations);
