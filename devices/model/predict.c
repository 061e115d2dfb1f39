/* Predicts the time of some work on one core, on threads and on the device, and picks one. */
#include "devices/model/predict.h"

#include <math.h>
#include <string.h>

/* The estimates are rough, and the host is the safer mistake. */
#define MARGIN 1.25

/* Bytecode has no vectors, and checks every subscript. */
#define MANAGED_COST 6

/* On a GPU, neighbours wait for both sides of a branch, and fewer run at once if each needs many
 * registers. */
#define DIVERGENCE_COST 8
#define REGISTER_BYTES 1024
#define MAX_CROWDING 8

#define CPU_LAUNCH_NS 5e4

/* How many times as long things take in one place as its rates say. */
typedef struct {
    double arithmetic;
    double branch;
    double all;
} Costs;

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

/* Arithmetic and memory overlap, and each byte comes from memory once, unless a cache holds all. */
static double running_ns(const Rates *rates, Costs costs, const BeWork *work,
                         const Traffic *traffic)
{
    double arithmetic_ns = (costs.arithmetic * work->operations + costs.branch * work->branches +
                            work->accessed_bytes / BYTES_AN_OPERATION) /
                               rates->operations_per_ns +
                           costs.arithmetic * work->slow_operations / rates->slow_operations_per_ns;
    double memory_ns = traffic->used_bytes > rates->cache_bytes
                           ? MIN(traffic->used_bytes, work->accessed_bytes) / rates->bytes_per_ns
                           : 0;
    double idleness = MAX(rates->width / MAX(work->iterations, 1), 1);

    return work->launches * rates->start_ns + idleness * MAX(costs.all * arithmetic_ns, memory_ns);
}

static bool is_of_kind(const Calibration *calibration, const char *kind)
{
    return strcmp(calibration->kind, kind) == 0;
}

static double transfer_ns(const Calibration *calibration, double size_bytes)
{
    double bytes_per_ns = is_of_kind(calibration, "cpu") ? calibration->threads.bytes_per_ns / 2
                                                         : calibration->transfer_bytes_per_ns;

    return size_bytes > 0 && !calibration->shares_memory
               ? calibration->transfer_start_ns + size_bytes / bytes_per_ns
               : 0;
}

static double device_ns(const Calibration *calibration, const BeWork *work, const Traffic *traffic)
{
    Costs costs = { work->needs & BE_NEEDS_FP64 ? calibration->fp64_cost : 1, DIVERGENCE_COST,
                    CLAMP(work->private_bytes / REGISTER_BYTES, 1, MAX_CROWDING) };

    if (is_of_kind(calibration, "none") || !device_is_able(calibration, work, traffic)) {
        return INFINITY;
    }
    return is_of_kind(calibration, "cpu")
               ? work->launches * CPU_LAUNCH_NS +
                     running_ns(&calibration->threads, (Costs){ 1, 1, 1 }, work, traffic)
               : running_ns(&calibration->device, costs, work, traffic);
}

Prediction predict_times(const Calibration *calibration, const BeWork *work, const Traffic *traffic)
{
    bool has_threads = calibration->threads.width > 1 && work->iterations > 1 &&
                       !(work->needs & BE_WITHOUT_THREADS);
    Costs on_host = { 1, 1, work->needs & BE_MANAGED_HOST ? MANAGED_COST : 1 };

    return (Prediction){
        .one_core_ns = running_ns(&calibration->one_core, on_host, work, traffic),
        .threads_ns =
            has_threads ? running_ns(&calibration->threads, on_host, work, traffic) : INFINITY,
        .device_ns = device_ns(calibration, work, traffic),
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
    double gain_ns = host_ns - (prediction->is_measured ? 1 : MARGIN) * prediction->device_ns;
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
