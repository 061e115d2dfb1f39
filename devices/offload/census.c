/* Decides whether a tiled nest is to run in place of the parallel loops in it. */
#include "devices/offload/call.h"
#include "devices/offload/overlap.h"
#include "devices/process/driver.h"

/* Rough figures for a driver on the host's cores. */
#define LAUNCH_NS 7e3
#define OPERATION_NS 0.05
#define SLOW_OPERATION_NS                                                                          \
    0.1 /* one core is given all the work only if it pays even at this rate                        \
         */
#define GAIN_OF_TILES 1.3
#define GAIN_OF_PRODUCTS 3.0

int be_can_place(size_t n_arrays, const BeArray *arrays)
{
    KEEP_ERRNO;
    return overlap_find_for_device(n_arrays, arrays) == NULL && be_fits(n_arrays, arrays);
}

int be_begin_census(BeCensus *census, const BeProgram *program)
{
    KEEP_ERRNO;
    const Runtime *runtime = process_is_exiting() ? NULL : runtime_get(NULL);

    if (runtime == NULL || !runtime->cpu_shape ||
        !device_meets(runtime->device, program->needs, NULL)) {
        return false;
    }
    census->units = runtime->device->units;
    return true;
}

void be_count_launch(BeCensus *census, long long iterations)
{
    if (iterations > 0) {
        long long turns = (iterations - 1) / census->units + 1;

        census->launches++;
        census->iterations += (double)iterations;
        census->slots += (double)turns * (double)census->units;
    }
}

int be_census_favours_nest(const BeCensus *census)
{
    double work_ns = census->operations * OPERATION_NS / (double)census->units;
    double gain = census->has_product ? GAIN_OF_PRODUCTS : GAIN_OF_TILES;

    if (census->iterations == 1) {
        return census->operations * SLOW_OPERATION_NS * (1 - 1 / (double)census->units) <
               (census->own_launches - 1) * LAUNCH_NS;
    }
    return census->iterations > 0 &&
           work_ns / gain * census->slots / census->iterations + census->launches * LAUNCH_NS <
               work_ns + census->own_launches * LAUNCH_NS;
}
