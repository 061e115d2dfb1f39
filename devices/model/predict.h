/* predict.h: where work ends soonest. All of this is arithmetic on its arguments. */
#pragma once

#include "devices/include/breakeven.h"
#include "devices/model/calibration.h"

/* A load or a store that a cache serves costs one operation for so many bytes. */
#define BYTES_AN_OPERATION 8

/* The memory that some work uses, and where it is. */
typedef struct {
    double used_bytes;
    double largest_bytes;   /* of one array */
    double to_device_bytes; /* what running there adds to the transfers, up and later down */
    double to_host_bytes;   /* what only the device has */
} Traffic;

typedef struct {
    double one_core_ns;
    double threads_ns;
    double device_ns; /* like `threads_ns`, INFINITY if the work cannot run there */
    double to_device_ns;
    double to_host_ns;
    double setup_ns;
    bool is_measured; /* the device's time is, so it needs no margin */
} Prediction;

/* What the device would have gained so far, had it been ready. All of it starts as 0. */
typedef struct {
    double in_process_ns; /* had OpenCL been set up */
    double in_call_ns;    /* had the data been there */
    double allowance_ns;  /* what loops may still lose in following the last one that moved */
    int n_moves;          /* that were made for the sake of later gains */
} Regret;

/* Whether the device beats the host's threads at anything. */
bool predict_device_may_pay(const Calibration *calibration);

Prediction predict_times(const Calibration *calibration, const BeWork *work,
                         const Traffic *traffic);

/* Makes the choice, and brings `regret` up to date. */
BeTarget predict_target(const Prediction *prediction, Regret *regret);
