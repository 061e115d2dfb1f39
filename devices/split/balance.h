/*
 * balance.h: how many of a step's iterations each device is to get. All of this is arithmetic on
 * its arguments. The formula is that of Lebedev's paper, for any number of devices.
 */
#pragma once

#include "devices/opencl/device.h"

typedef struct {
    double fixed_ns;     /* the launch, and the inputs that every iteration needs */
    double iteration_ns; /* its communication included; infinite if the device cannot be used */
} DeviceCost;

typedef struct {
    double iterations;   /* that are left after probing */
    double iteration_ns; /* on one of the host's workers */
    int workers;
    size_t n_devices;
    DeviceCost devices[MAX_DEVICES];
} Costs;

/* Of so many threads, one is left to manage a device that is no CPU, if there are more than two. */
int balance_workers(int threads, bool needs_manager);

/* Sets each device's iterations so that all sides end together. One that would get 1 or less gets
 * 0. */
void balance_divide(const Costs *costs, double alphas[MAX_DEVICES]);

/* Returns when the last side would end. */
double balance_time_ns(const Costs *costs, const double alphas[MAX_DEVICES]);

/* Weighted sums, for a least-squares quadratic. It holds no pointers, and starts as zeros. */
typedef struct {
    double x_powers[5];
    double y_times_x_powers[3];
    double least_x; /* with a y above 0; 0 if there is none */
    double most_x;
} Fit;

/* `x` is positive. */
void fit_add(Fit *fit, double x, double y, double weight);

/* Where the points do not determine a quadratic, it is a line or a constant. */
double fit_at(const Fit *fit, double x);
