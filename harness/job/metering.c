/* Turns the meter's readings into a report's counters and phases. */
#include "harness/job/metering.h"

#include <dlfcn.h>
#include <math.h>

static void read_nothing(MeterReading *reading)
{
    *reading = (MeterReading){ .is_active = false };
}

static void read_no_shares(MeterShares *shares)
{
    shares->n_loops = 0;
}

static void *look_up(const char *path, const char *name)
{
    void *layer = *path != '\0' ? dlopen(path, RTLD_NOW | RTLD_GLOBAL) : NULL;

    return layer != NULL ? dlsym(layer, name) : NULL;
}

MeterRead metering_open(const char *path)
{
    MeterRead read = (MeterRead)look_up(path, METER_READ);

    return read != NULL ? read : read_nothing;
}

MeterReadShares metering_open_shares(const char *path)
{
    MeterReadShares read = (MeterReadShares)look_up(path, METER_READ_SHARES);

    return read != NULL ? read : read_no_shares;
}

Round metering_round(const MeterReading *reading, int64_t elapsed_ns, int calls)
{
    static const Phase phases[N_METER_PHASES] = {
        [METER_SETUP] = PHASE_SETUP,
        [METER_UPLOAD] = PHASE_UPLOAD,
        [METER_KERNEL] = PHASE_KERNEL,
        [METER_DOWNLOAD] = PHASE_DOWNLOAD,
    };
    Round round = { .elapsed_ns = (double)elapsed_ns / calls };
    double rest_ns = round.elapsed_ns;

    for (int i = 0; i < N_METER_PHASES; i++) {
        round.phases_ns[phases[i]] = (double)reading->elapsed_ns[i] / calls;
        rest_ns -= round.phases_ns[phases[i]];
    }
    round.phases_ns[PHASE_HOST] = fmax(rest_ns, 0); /* commands may overlap */
    return round;
}

void metering_count(Report *report, const MeterReading *reading, int calls, bool is_warm)
{
    const int64_t counts[N_COUNTERS] = {
        [COUNTER_BUILDS] = reading->builds,
        [COUNTER_LAUNCHES] = reading->commands[METER_KERNEL],
        [COUNTER_UPLOADS] = reading->commands[METER_UPLOAD],
        [COUNTER_UPLOAD_BYTES] = reading->bytes[METER_UPLOAD],
        [COUNTER_DOWNLOADS] = reading->commands[METER_DOWNLOAD],
        [COUNTER_DOWNLOAD_BYTES] = reading->bytes[METER_DOWNLOAD],
    };

    report->has_launched |= counts[COUNTER_LAUNCHES] > 0;
    report->has_fallen_back |= reading->fallbacks > 0;
    report->has_real_device |= reading->has_real_device;
    report->misses_bytes |= reading->misses_bytes;
    report->device_bytes = (double)reading->peak_bytes;
    report->device = *reading->device.name != '\0' ? reading->device : report->device;
    report->misses_times |= reading->misses_times;
    for (int i = 0; is_warm && i < N_COUNTERS; i++) {
        report->counters[i] = fmax(report->counters[i], ceil((double)counts[i] / calls));
    }
}
