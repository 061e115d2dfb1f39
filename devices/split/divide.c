/* Decides, turn by turn, how many of a step's iterations each side gets. */
#include "devices/split/turn.h"

#include "devices/offload/resident.h"
#include "devices/split/link.h"

#include <math.h>

/* Work below these is done before a device has heard of it. The first counts until it is timed. */
#define LEAST_OPERATIONS 3e4
#define LEAST_NS 3e4

/* A smaller share gains less than the noise in what it rests on. */
#define LEAST_SHARE 0.05

/* A fitted share this near to the last one is not worth moving rows for. */
#define FITTED_SLACK 0.02

/* A curve is trusted this far beyond the most iterations that it was fitted to. */
#define FITTED_REACH 1.1

/* A probe is this part of the iterations. */
#define PROBE_DIVISOR 16

/* A device that has been passed over is tried again once the host has worked so many times as long.
 */
#define RETRY_FACTOR 50

/* Where the sides may be fighting for cores, the host works alone after so many shared turns. */
#define TURNS_BETWEEN_TRIALS 4

/* A step that writes this many times less than another leaves the boundary to that one. */
#define LIGHT_FACTOR 8

typedef struct {
    double fixed; /* that any iteration needs */
    double in;    /* more, for each iteration */
    double out;
} Bytes;

static long long count_left(const StepTurn *turn)
{
    return turn->left.end - turn->left.first;
}

static void run_on(StepTurn *turn, size_t side, long long count)
{
    long long counts[MAX_SIDES] = { 0 };

    counts[side] = MIN(count, count_left(turn));
    if (counts[side] > 0) {
        turn_run(turn, counts);
    }
}

static double sum_bytes(const StepTurn *turn, const BeArray *arrays, bool of_written)
{
    double sum = 0;

    for (size_t i = 0; i < turn->step->n_arrays; i++) {
        double spacing = arrays[i].place.space == BE_COMPACT ? (double)arrays[i].place.pitch : 1;

        sum += arrays[i].reduction.op == BE_NO_REDUCTION
                   ? footprint_count_bytes(&arrays[i], of_written) / spacing
                   : 0;
    }
    return sum;
}

static Bytes count_bytes(const StepTurn *turn)
{
    long long middle = turn->iterations / 2;
    g_autofree BeArray *one =
        step_describe(turn->step, (BeSlice){ turn->left.context, middle, middle + 1 });
    double own = sum_bytes(turn, one, false);
    double each =
        fmax(sum_bytes(turn, turn->arrays, false) - own, 0) / (double)MAX(turn->iterations - 1, 1);

    return (Bytes){ fmax(own - each, 0), each,
                    sum_bytes(turn, turn->arrays, true) / (double)turn->iterations };
}

/* What crosses once in a run is spread over its turns. Results come down while the host waits. */
static DeviceCost cost_of(const StepTurn *turn, size_t index, Bytes bytes, double host_ns)
{
    const DeviceMeasures *profile = &turn->measures.devices[index];
    const Runtime *runtime = profile->has_failed ? NULL : runtime_at(index, NULL);

    if (runtime == NULL) {
        return (DeviceCost){ 0, INFINITY };
    }
    Link link = link_to(runtime);
    double crossing = fmax(1.0 / MAX(turn->measures.n_run_turns, turn->measures.n_last_run_turns),
                           profile->recurring);
    double ns_per_byte = crossing * link.ns_per_byte;

    if (!(bytes.out * ns_per_byte < host_ns)) {
        return (DeviceCost){ 0, INFINITY };
    }
    return (DeviceCost){
        profile->launch_ns + 2 * link.latency_ns + bytes.fixed * ns_per_byte,
        fmax(rate_ns(&profile->rate, turn->operations) + (bytes.in + bytes.out) * ns_per_byte, 1e-6)
    };
}

static Costs costs_of(const StepTurn *turn, Bytes bytes)
{
    long long all_busy[MAX_SIDES] = { 0 };
    Costs costs = { .iterations = (double)count_left(turn),
                    .iteration_ns = fmax(rate_ns(&turn->measures.host, turn->operations), 1e-6),
                    .n_devices = runtime_count() };

    for (size_t i = 0; i < costs.n_devices; i++) {
        all_busy[i + 1] = 1;
    }
    costs.workers = step_workers(all_busy);
    for (size_t i = 0; i < costs.n_devices; i++) {
        costs.devices[i] = cost_of(turn, i, bytes, costs.iteration_ns / costs.workers);
    }
    return costs;
}

static bool is_timed(const DeviceMeasures *profile)
{
    return profile->rate.operations > 0;
}

/* Whether a device would be worth its transfers, if its kernels took no time. */
static bool may_pay(const StepTurn *turn, size_t index, Bytes bytes)
{
    StepTurn hopeful = *turn;
    double alphas[MAX_DEVICES];

    hopeful.measures.devices[index].rate = (Rate){ 0, 0 };
    Costs costs = costs_of(&hopeful, bytes);

    costs.devices[0] = costs.devices[index];
    costs.n_devices = 1;
    balance_divide(&costs, alphas);
    return alphas[0] > LEAST_SHARE * costs.iterations ||
           costs.devices[0].fixed_ns + costs.iterations * costs.devices[0].iteration_ns <
               costs.iterations * costs.iteration_ns / costs.workers;
}

/* Each side is probed alone, and on real iterations. After that, every turn is the next one's
 * probe. */
static void probe(StepTurn *turn, Bytes bytes)
{
    long long size = MAX(turn->iterations / PROBE_DIVISOR, 1);

    if (turn->measures.host.operations == 0) {
        int workers = step_workers((long long[MAX_SIDES]){ 0 });

        run_on(turn, HOST, MIN(workers, size)); /* this starts the threads */
        turn->measures.host = count_left(turn) > 0 ? (Rate){ 0, 0 } : turn->measures.host;
        run_on(turn, HOST, MAX(size, workers));
    }
    for (size_t i = 0; count_left(turn) > 0 && i < runtime_count(); i++) {
        DeviceMeasures *profile = &turn->measures.devices[i];
        bool is_due = !is_timed(profile) || profile->idle_ns > RETRY_FACTOR * profile->last_ns;

        if (is_due && may_pay(turn, i, bytes) && turn_prepare_device(turn, i) != NULL) {
            run_on(turn, i + 1, profile->n_turns == 0);
            profile->rate =
                count_left(turn) > 0 && !profile->has_failed ? (Rate){ 0, 0 } : profile->rate;
            run_on(turn, i + 1, profile->has_failed ? 0 : size);
        }
    }
}

static double sum_of(const double values[MAX_DEVICES])
{
    double sum = 0;

    for (size_t i = 0; i < MAX_DEVICES; i++) {
        sum += values[i];
    }
    return sum;
}

/*
 * Rows that change sides have to cross, so the boundary stays until it has cost more than moving it
 * would. Steps that pull it opposite ways then leave it in peace.
 */
static void hold_boundary(const StepTurn *turn, const Costs *costs, Bytes bytes,
                          double shares[MAX_DEVICES])
{
    Boundary *boundary = &turn->call->boundary;
    double wanted[MAX_DEVICES];
    double held[MAX_DEVICES];
    double moving_ns = 0;

    if (bytes.out * LIGHT_FACTOR < boundary->iteration_bytes) {
        return;
    }
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        wanted[i] = shares[i] * costs->iterations;
        held[i] = i < costs->n_devices && isfinite(costs->devices[i].iteration_ns)
                      ? boundary->shares[i] * costs->iterations
                      : 0;
        if (wanted[i] != held[i]) {
            moving_ns += fabs(wanted[i] - held[i]) * (bytes.in + bytes.out) *
                         link_to(runtime_at(i, NULL)).ns_per_byte;
        }
    }
    boundary->regret_ns +=
        copysign(fmax(balance_time_ns(costs, held) - balance_time_ns(costs, wanted), 0),
                 sum_of(wanted) - sum_of(held));
    bool stays = boundary->iteration_bytes > 0 && sum_of(held) > 0 &&
                 fabs(boundary->regret_ns) < 2 * moving_ns;

    for (size_t i = 0; i < MAX_DEVICES; i++) {
        boundary->shares[i] = shares[i] = stays ? held[i] / costs->iterations : shares[i];
    }
    boundary->regret_ns = stays ? boundary->regret_ns : 0;
    boundary->iteration_bytes = bytes.out;
}

/* Returns the side that would end soonest alone. */
static size_t fastest_side(const Costs *costs)
{
    double least_ns = balance_time_ns(costs, (double[MAX_DEVICES]){ 0 });
    size_t fastest = HOST;

    for (size_t i = 0; i < costs->n_devices; i++) {
        double own_ns =
            costs->devices[i].fixed_ns + costs->iterations * costs->devices[i].iteration_ns;

        fastest = own_ns < least_ns ? i + 1 : fastest;
        least_ns = fmin(least_ns, own_ns);
    }
    return fastest;
}

static bool lacks_cores(void)
{
    size_t busy = (size_t)step_workers((long long[MAX_SIDES]){ 0 });
    size_t on_host = busy;

    for (size_t i = 0; i < runtime_count(); i++) {
        const Runtime *runtime = runtime_at(i, NULL);

        busy += runtime != NULL && g_str_equal(runtime->device->kind, "cpu")
                    ? runtime->device->units
                    : 0;
    }
    return busy > MAX(on_host, g_get_num_processors());
}

/* Neither side's own rate shows that it only takes the other's cores. A turn alone does. */
static bool is_contended(StepTurn *turn)
{
    Measures *measures = &turn->measures;

    if (measures->is_on_trial) {
        bool has_lost = rate_ns(&measures->together, 1) > rate_ns(&measures->alone, 1);

        measures->backoff_ns = has_lost ? RETRY_FACTOR * measures->together.elapsed_ns : 0;
        measures->n_shared_turns = has_lost ? 0 : -RETRY_FACTOR;
        measures->is_on_trial = false;
        if (has_lost) {
            resident_return_all(turn->call); /* or each turn would keep them coherent */
            resident_claim(turn->call, turn->step->n_arrays, turn->arrays);
        }
    } else if (measures->n_shared_turns >= TURNS_BETWEEN_TRIALS && lacks_cores()) {
        measures->alone = (Rate){ 0, 0 };
        measures->is_on_trial = true;
    }
    return measures->is_on_trial || measures->backoff_ns > 0;
}

/* Each of these sets the devices' shares, and returns the side that is to do all if they cannot be
 * had. */
static size_t share_adaptively(StepTurn *turn, double shares[MAX_DEVICES])
{
    if (is_contended(turn)) {
        return HOST;
    }
    Bytes bytes = count_bytes(turn);

    probe(turn, bytes);
    if (count_left(turn) == 0) {
        return HOST;
    }
    Costs costs = costs_of(turn, bytes);

    for (size_t i = 0; i < costs.n_devices; i++) {
        costs.devices[i].iteration_ns =
            is_timed(&turn->measures.devices[i]) ? costs.devices[i].iteration_ns : INFINITY;
    }
    balance_divide(&costs, shares);
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        shares[i] = shares[i] > LEAST_SHARE * costs.iterations ? shares[i] / costs.iterations : 0;
    }
    hold_boundary(turn, &costs, bytes, shares);
    if (turn->iterations == 1 && fastest_side(&costs) != HOST) {
        shares[fastest_side(&costs) - 1] = 1;
    }
    return fastest_side(&costs);
}

static size_t largest_side(const double shares[MAX_DEVICES])
{
    size_t largest = 0;

    for (size_t i = 1; i < MAX_DEVICES; i++) {
        largest = shares[i] > shares[largest] ? i : largest;
    }
    return sum_of(shares) > 0.5 ? largest + 1 : HOST;
}

static size_t share_as_fitted(const StepTurn *turn, double shares[MAX_DEVICES])
{
    double *last = turn->call->boundary.shares;

    for (size_t i = 0; i < MAX_DEVICES; i++) {
        const Fit *fit = &turn->measures.fits[i];
        double x = (double)turn->iterations;

        shares[i] = fit->least_x > 0 && x >= fit->least_x ? CLAMP(fit_at(fit, x), 0, 1) : 0;
        shares[i] = shares[i] > LEAST_SHARE && (shares[i] * x > 1 || x == 1) ? shares[i] : 0;
        if (shares[i] > 0) {
            shares[i] = last[i] = fabs(shares[i] - last[i]) < FITTED_SLACK ? last[i] : shares[i];
        }
    }
    return largest_side(shares);
}

static size_t share_as_told(const StepTurn *turn, double shares[MAX_DEVICES])
{
    size_t count =
        turn->step->balance > 0 && be_has_device(turn->step->region.place) ? runtime_count() : 0;

    count = turn->step->balance == BE_ON_FIRST_DEVICE ? MIN(count, 1) : count;
    for (size_t i = 0; i < count; i++) {
        shares[i] = fmin(turn->step->balance, 1) / (double)count;
    }
    return largest_side(shares);
}

/* Rounding the running total keeps the sum right. */
static void count_out(StepTurn *turn, const double shares[MAX_DEVICES], long long counts[MAX_SIDES])
{
    long long all = count_left(turn);
    double total = 0;

    counts[HOST] = all;
    for (size_t i = 0; i < MAX_DEVICES; i++) {
        total += shares[i] > 0 && turn_prepare_device(turn, i) != NULL ? shares[i] : 0;
        counts[i + 1] = MIN(llround(total * (double)all), all) - (all - counts[HOST]);
        counts[HOST] -= counts[i + 1];
    }
}

/* Returns whether that leaves fewer. */
static bool keep_one_device(long long counts[MAX_SIDES])
{
    size_t first = HOST;
    bool has_merged = false;

    for (size_t side = HOST + 1; side < MAX_SIDES; side++) {
        if (counts[side] > 0 && first != HOST) {
            counts[first] += counts[side];
            counts[side] = 0;
            has_merged = true;
        }
        first = first == HOST && counts[side] > 0 ? side : first;
    }
    return has_merged;
}

static void run_shares(StepTurn *turn, const double shares[MAX_DEVICES], size_t alone)
{
    long long counts[MAX_SIDES];

    count_out(turn, shares, counts);
    if (turn_run(turn, counts) || (keep_one_device(counts) && turn_run(turn, counts))) {
        return;
    }
    be_remark(&turn->step->region, "this loop is not divided, but goes to one side as a whole: "
                                   "its slices may write among one another's elements");
    run_on(turn, alone != HOST && turn_prepare_device(turn, alone - 1) != NULL ? alone : HOST,
           count_left(turn));
}

static bool is_small_work(const StepTurn *turn)
{
    double operations = turn->operations * (double)turn->iterations;

    return turn->measures.host.operations > 0 ? rate_ns(&turn->measures.host, operations) < LEAST_NS
                                              : operations < LEAST_OPERATIONS;
}

void turn_divide(StepTurn *turn)
{
    double balance = turn->step->balance;
    Measures *measures = &turn->measures;
    double iterations = (double)turn->iterations;
    double shares[MAX_DEVICES] = { 0 };
    bool is_small = balance < 0 && is_small_work(turn);
    bool is_fitted = balance == BE_FITTED && measures->is_fitted &&
                     iterations <= FITTED_REACH * measures->fits[0].most_x;

    if (is_small || (balance < 0 && !be_has_device(turn->step->region.place))) {
        run_on(turn, HOST, turn->iterations);
        return;
    }
    size_t alone = balance >= 0 ? share_as_told(turn, shares)
                   : is_fitted  ? share_as_fitted(turn, shares)
                                : share_adaptively(turn, shares);

    if (balance < 0 && !is_fitted && count_left(turn) == turn->iterations) {
        for (size_t i = 0; i < MAX_DEVICES; i++) {
            fit_add(&measures->fits[i], iterations, shares[i], turn->operations * iterations);
        }
        measures->n_fitted_turns++;
    }
    if (count_left(turn) > 0) {
        run_shares(turn, shares, alone);
    }
}
