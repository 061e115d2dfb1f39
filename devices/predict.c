/* Predicts the time of some work on one core, on threads and on the device, and picks one. */
#include "devices/predict.h"

#include <math.h>
#include <string.h>

/* The estimates are rough, and the host is the safer mistake. */
#define MARGIN 1.25

/* Pools, scratch memory and the driver need room too. */
#define USABLE_MEMORY 0.75

/* A device of kind cpu is the host's own cores. */
bool predict_device_may_pay(const Calibration *calibration)
{
    const Rates *device = &calibration->device;
    const Rates *threads = &calibration->threads;

    return strcmp(calibration->kind, "none") != 0 && strcmp(calibration->kind, "cpu") != 0 &&
           (device->operations_per_ns > MARGIN * threads->operations_per_ns ||
            device->slow_operations_per_ns > MARGIN * threads->slow_operations_per_ns ||
            device->bytes_per_ns > MARGIN * threads->bytes_per_ns);
}

static bool device_is_able(const Calibration *calibration, const BeWork *work,
                           const Traffic *traffic)
{
    return (calibration->has_fp64 || !(work->needs & BE_NEEDS_FP64)) &&
           (calibration->has_atomics64 || !(work->needs & BE_NEEDS_ATOMICS64)) &&
           traffic->largest_bytes <= calibration->max_buffer_bytes &&
           traffic->used_bytes <= USABLE_MEMORY * calibration->memory_bytes;
}

/* Arithmetic and memory overlap, and each byte comes from memory once. */
static double running_ns(const Rates *rates, double arithmetic_cost, const BeWork *work,
                         const Traffic *traffic)
{
    double arithmetic_ns =
        (arithmetic_cost * work->operations + work->accessed_bytes / BYTES_AN_OPERATION) /
            rates->operations_per_ns +
        arithmetic_cost * work->slow_operations / rates->slow_operations_per_ns;
    double memory_ns = MIN(traffic->used_bytes, work->accessed_bytes) / rates->bytes_per_ns;
    double stretch = MAX(rates->width / MAX(work->iterations, 1), 1);

    return work->launches * rates->start_ns + stretch * MAX(arithmetic_ns, memory_ns);
}

static double transfer_ns(const Calibration *calibration, double size_bytes)
{
    return size_bytes > 0 && !calibration->shares_memory
               ? calibration->transfer_start_ns + size_bytes / calibration->transfer_bytes_per_ns
               : 0;
}

Prediction predict_times(const Calibration *calibration, const BeWork *work, const Traffic *traffic)
{
    bool has_threads = calibration->threads.width > 1 && work->iterations > 1 &&
                       !(work->needs & BE_WITHOUT_THREADS);
    bool has_device =
        predict_device_may_pay(calibration) && device_is_able(calibration, work, traffic);
    double device_cost = work->needs & BE_NEEDS_FP64 ? calibration->fp64_cost : 1;

    return (Prediction){
        .one_core_ns = running_ns(&calibration->one_core, 1, work, traffic),
        .threads_ns = has_threads ? running_ns(&calibration->threads, 1, work, traffic) : INFINITY,
        .device_ns =
            has_device ? running_ns(&calibration->device, device_cost, work, traffic) : INFINITY,
        .to_device_ns = transfer_ns(calibration, traffic->to_device_bytes),
        .to_host_ns = transfer_ns(calibration, traffic->to_host_bytes),
        .setup_ns = calibration->setup_ns,
    };
}

/*
 * Moving is paid for once, for an unknown number of later gains. As in renting skis, it is time to
 * pay when the gains forgone add up to the loss.
 *
 * The other loops of a time step have to follow, or they would pull the data back; hence the
 * allowance. Host code may undo a move all the same, so each waits four times as long as the last.
 */
static bool bears_loss(Regret *regret, double loss_ns, double moving_ns)
{
    if (loss_ns < regret->allowance_ns) {
        regret->allowance_ns -= loss_ns;
        return true;
    }
    if (ldexp(loss_ns, 2 * regret->n_moves) >= regret->in_call_ns) {
        return false;
    }
    regret->allowance_ns = ldexp(moving_ns, regret->n_moves++);
    regret->in_call_ns = 0;
    return true;
}

BeTarget predict_target(const Prediction *prediction, Regret *regret)
{
    bool threads_win = prediction->threads_ns < prediction->one_core_ns;
    double host_ns = threads_win ? prediction->threads_ns : prediction->one_core_ns;
    double moving_ns = MARGIN * prediction->to_device_ns;
    double gain_ns = host_ns - MARGIN * prediction->device_ns;
    double net_gain_ns = gain_ns - moving_ns + prediction->to_host_ns;
    double loss_ns = prediction->setup_ns - net_gain_ns;

    if ((net_gain_ns > 0 && loss_ns < regret->in_process_ns) ||
        (gain_ns > 0 && bears_loss(regret, loss_ns, moving_ns))) {
        return BE_ON_DEVICE;
    }
    regret->in_call_ns += gain_ns > 0 ? gain_ns : 0;
    regret->in_process_ns += net_gain_ns > 0 ? net_gain_ns : 0;
    return threads_win ? BE_ON_THREADS : BE_ON_ONE_CORE;
}
