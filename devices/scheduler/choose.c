/* The scheduler: gathers what a prediction needs, at as little cost as the work allows. */
#include "devices/base/protocol.h"
#include "devices/model/machine.h"
#include "devices/model/predict.h"
#include "devices/offload/overlap.h"
#include "devices/scheduler/learning.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

/* No device repays a launch and its transfers on less than this much of one core's time. */
#define SMALL_NS 2e5

/* A kernel that comes back so often is taken to go on, and to be worth setting OpenCL up for. */
#define REGULAR_TURNS 2

/* No driver is set up sooner than the first. The second is ten times what a calibration takes. */
#define LEAST_SETUP_NS 3e7
#define WORTH_CALIBRATING_NS 4e9

static Calibration assumed;
static Calibration measured;
static bool may_pay;

/* Threads may lose one another's additions, which only delays the setting up. */
static _Atomic double forgone_in_process_ns;

static void assume(void)
{
    KEEP_ERRNO;

    assumed = calibration_default(calibration_threads());
}

static void measure(void)
{
    KEEP_ERRNO;

    measured = machine_calibration();
    may_pay = predict_device_may_pay(&measured);
}

int be_device_may_pay(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, measure);
    return may_pay;
}

int be_choice_may_pay(double spent_ns)
{
    static atomic_int is_calibrated = -1;
    const char *given = g_getenv(ENV_CALIBRATION);

    if (spent_ns >= LEAST_SETUP_NS && is_calibrated < 0) {
        KEEP_ERRNO;

        is_calibrated = machine_is_calibrated();
    }
    return (given != NULL && *given != '\0') || is_calibrated > 0 ||
           spent_ns >= WORTH_CALIBRATING_NS;
}

static double bytes_within(const Ranges *ranges, Range range)
{
    size_t size_bytes = 0;

    for (Range part; range_size(part = ranges_first_inside(ranges, range)) > 0;) {
        size_bytes += range_size(part);
        range.start = part.end;
    }
    return (double)size_bytes;
}

static void add_array(Traffic *traffic, const BeCall *call, const BeArray *array,
                      const Footprint *footprint)
{
    Range used = footprint->used;
    Range needed = array->is_filled ? footprint->read : used;
    Range written = footprint->written;

    traffic->used_bytes += (double)range_size(used);
    traffic->largest_bytes = MAX(traffic->largest_bytes, (double)range_size(used));
    traffic->to_device_bytes += (double)range_size(needed) + (double)range_size(written);
    for (guint i = 0; call != NULL && i < call->buffers->len; i++) {
        const Buffer *buffer = call->buffers->pdata[i];

        if (range_overlaps(buffer->host, used)) {
            traffic->to_device_bytes -=
                bytes_within(buffer->current, needed) + bytes_within(buffer->dirty, written);
            traffic->to_host_bytes += bytes_within(buffer->dirty, needed);
        }
    }
}

/* Returns false if the size of an array is not known, so that it cannot be moved. */
static bool count_traffic(const BeCall *call, size_t n_arrays, const BeArray *arrays,
                          Traffic *traffic)
{
    for (size_t i = 0; i < n_arrays; i++) {
        Footprint footprint;

        if (!overlap_footprint(&arrays[i], &footprint)) {
            return false;
        }
        add_array(traffic, call, &arrays[i], &footprint);
    }
    return true;
}

static BeTarget choose_on_host(const Prediction *prediction)
{
    return prediction->threads_ns < prediction->one_core_ns ? BE_ON_THREADS : BE_ON_ONE_CORE;
}

static BeTarget choose_with_device(BeCall *call, Prediction *prediction)
{
    Regret *regret = call != NULL ? &call->regret : &(Regret){ 0 };
    bool is_set_up = runtime_is_set_up();

    prediction->setup_ns = is_set_up ? 0 : prediction->setup_ns;
    regret->in_process_ns = is_set_up ? 0 : forgone_in_process_ns;
    BeTarget target = predict_target(prediction, regret);

    if (!is_set_up) {
        forgone_in_process_ns = regret->in_process_ns;
    }
    return target;
}

/* Where it is no faster by nature, only a measurement can show a device to be better. */
static bool may_use_device(const BeWork *work, bool learns)
{
    bool may_differ = (work->needs & BE_MANAGED_HOST) ||
                      (learns && !(work->needs & (BE_WITHOUT_THREADS | BE_OPTIMISED_HOST)));

    return (be_device_may_pay() || may_differ) && !runtime_has_failed();
}

static Prediction predict(const Calibration *calibration, const BeWork *work,
                          const Traffic *traffic, const Learner *learner, const Turn *turn)
{
    Prediction prediction = predict_times(calibration, work, traffic);

    if (learner == NULL) {
        return prediction;
    }
    if (!(work->needs & BE_MANAGED_HOST)) { /* compiled code has one way to run on the host */
        *(choose_on_host(&prediction) == BE_ON_THREADS ? &prediction.one_core_ns
                                                       : &prediction.threads_ns) = INFINITY;
    }
    history_correct(learning_history(learner), turn, &prediction);
    prediction.setup_ns = turn->number >= REGULAR_TURNS ? 0 : prediction.setup_ns;
    return prediction;
}

BeTarget be_choose(BeCall *call, const BeWork *work, size_t n_arrays, const BeArray *arrays)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    Traffic traffic = { work->used_bytes, 0, work->moved_bytes, 0 };
    bool is_managed = work->needs & BE_MANAGED_HOST;

    pthread_once(&once, assume);
    Prediction prediction = predict_times(&assumed, work, &traffic);
    Turn turn = { prediction.one_core_ns, call != NULL, 0 };
    /* Small work may still be best done where its data is. */
    bool is_small =
        !(prediction.one_core_ns >= SMALL_NS) && !(call != NULL && call->buffers->len > 0);
    bool has_choice = is_managed || (!is_small && may_use_device(work, work->kernel != NULL));
    Learner *learner = learning_begin(has_choice ? work->kernel : NULL, &turn);

    if (is_small && learner != NULL) {
        prediction = predict(&assumed, work, &traffic, learner, &turn);
        is_small = fmin(prediction.one_core_ns, prediction.threads_ns) < SMALL_NS / 2;
    }
    bool has_device = !is_small && may_use_device(work, learner != NULL) &&
                      count_traffic(call, n_arrays, arrays, &traffic);

    if (!is_small) {
        prediction = predict(&measured, work, &traffic, learner, &turn);
        prediction.device_ns = has_device ? prediction.device_ns : INFINITY;
    }
    BeTarget target =
        has_device ? choose_with_device(call, &prediction) : choose_on_host(&prediction);

    if (learner != NULL) {
        target = history_explore(learning_history(learner), &turn, &prediction, target);
        learning_end(learner, &turn, target);
    }
    return target;
}
