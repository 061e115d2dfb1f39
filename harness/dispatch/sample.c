/* Takes a process's timings out of its report. */
#include "harness/dispatch/sample.h"

#include "results/stats/stats.h"

#include <math.h>

#define REPLAY_FACTOR 2

/* Less than this may be what a core saves by having learnt the branches of the usual data. */
#define REPLAY_MARGIN_NS 2e4

/* Of all rounds but `left_out`. */
static GArray *list_times(const Report *report, int left_out)
{
    GArray *times_ns = g_array_new(FALSE, FALSE, sizeof(double));

    for (int i = 0; i < report->schedule.rounds; i++) {
        if (i != left_out) {
            g_array_append_val(times_ns, report->rounds[i].elapsed_ns);
        }
    }
    return times_ns;
}

/* Of the double that lies `offset` bytes into each round's Consumption, where that is known. */
static double mean_consumption(const Report *report, size_t offset)
{
    double sum = 0;
    int count = 0;

    for (int i = 0; i < report->schedule.rounds; i++) {
        double value = G_STRUCT_MEMBER(double, &report->rounds[i].consumption, offset);

        sum += isnan(value) ? 0 : value;
        count += !isnan(value);
    }
    return count > 0 ? sum / count : NAN;
}

Sample sample_take(const Report *report)
{
    Sample sample = { list_times(report, -1), report->first_ns, NAN, report->load_ns,
                      .typical = report->rounds[0] };
    double median_ns = stats_median((const double *)sample.times_ns->data, sample.times_ns->len);

    for (int i = 1; i < report->schedule.rounds; i++) {
        if (fabs(report->rounds[i].elapsed_ns - median_ns) <
            fabs(sample.typical.elapsed_ns - median_ns)) {
            sample.typical = report->rounds[i];
        }
    }
    sample.consumption =
        (Consumption){ mean_consumption(report, offsetof(Consumption, cpu_ns)),
                       mean_consumption(report, offsetof(Consumption, energy_j)),
                       mean_consumption(report, offsetof(Consumption, gpu_energy_j)) };
    sample.fresh = sample.typical;
    if (report->fresh_round >= 0) {
        /* Only the first call of a batch had new data. */
        sample.fresh = report->rounds[report->fresh_round];
        sample.fresh.elapsed_ns +=
            (report->schedule.batch - 1) * fmax(sample.fresh.elapsed_ns - median_ns, 0);
    }
    return sample;
}

bool sample_looks_replayed(const Report *report, double harder)
{
    g_autoptr(GArray) others = list_times(report, report->fresh_round);

    if (report->fresh_round < 0 || others->len == 0) {
        return false;
    }
    double usual_ns = stats_median((const double *)others->data, others->len);
    double extra_ns =
        (report->rounds[report->fresh_round].elapsed_ns - usual_ns) * report->schedule.batch;

    return extra_ns > REPLAY_MARGIN_NS &&
           usual_ns + extra_ns > REPLAY_FACTOR * fmax(harder, 1) * usual_ns;
}

void sample_keep_fresh(Sample *sample)
{
    g_array_set_size(sample->times_ns, 0);
    g_array_append_val(sample->times_ns, sample->fresh.elapsed_ns);
    sample->typical = sample->fresh;
    sample->consumption = sample->fresh.consumption;
}

void sample_clear(void *sample)
{
    g_array_unref(((Sample *)sample)->times_ns);
}
