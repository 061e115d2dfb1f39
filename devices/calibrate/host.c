/* Measures the host on loops like those that people write, which run well below its peak. */
#include "devices/benchmark/team.h"
#include "devices/calibrate/calibrate.h"
#include "devices/model/predict.h"

#include <math.h>
#include <unistd.h>

#define CACHED_VECTORS 256
#define MEMORY_BYTES ((size_t)128 << 20)
#define EMPTY_TRIES 50

/* Other work on the machine must not leave a lasting verdict that threads are useless. */
#define LEAST_SPEEDUP 1.5

typedef float Vector __attribute__((vector_size(16)));

/* Keeps the compiler from knowing the factors. */
static volatile float factor = 0.5F;

static double idle(const Team *team G_GNUC_UNUSED, unsigned member G_GNUC_UNUSED)
{
    return 0;
}

static double multiply_add(const Team *team, unsigned member G_GNUC_UNUSED)
{
    Vector values[CACHED_VECTORS] = { 0 };
    float scale = factor;

    for (size_t repeat = 0; repeat < team->repeats; repeat++) {
        for (size_t i = 0; i < CACHED_VECTORS; i++) {
            values[i] = values[i] * scale + scale;
        }
        __asm__ volatile("" : : "r"(values) : "memory");
    }
    /* Each of four elements has two operations and a step of the loop, a load and a store. */
    return 4 * (3 + 2.0 * sizeof(float) / BYTES_AN_OPERATION) * CACHED_VECTORS *
           (double)team->repeats;
}

static double divide_and_exp(const Team *team, unsigned member G_GNUC_UNUSED)
{
    float values[CACHED_VECTORS] = { 0 };
    float scale = factor;

    for (size_t repeat = 0; repeat < team->repeats; repeat++) {
        for (size_t i = 0; i < CACHED_VECTORS; i++) {
            values[i] = scale / expf(values[i]);
        }
        __asm__ volatile("" : : "r"(values) : "memory");
    }
    return 2.0 * CACHED_VECTORS * (double)team->repeats;
}

static double stream(const Team *team, unsigned member)
{
    size_t count = MEMORY_BYTES / sizeof(Vector) / team->size;
    Vector *values = (Vector *)team->memory + member * count;
    float scale = factor;

    for (size_t repeat = 0; repeat < team->repeats; repeat++) {
        for (size_t i = 0; i < count; i++) {
            values[i] += scale;
        }
    }
    return (double)(count * sizeof(Vector) * team->repeats);
}

static void measure(Rates *rates, unsigned size, Vector *memory)
{
    g_autoptr(Team) team = team_new(size, memory);

    rates->cache_bytes = size * fmax((double)sysconf(_SC_LEVEL2_CACHE_SIZE), 0);
    rates->operations_per_ns = team_rate(team, multiply_add, TRIES, LEAST_NS);
    rates->slow_operations_per_ns = team_rate(team, divide_and_exp, TRIES, LEAST_NS);
    rates->bytes_per_ns =
        memory != NULL ? team_rate(team, stream, TRIES, LEAST_NS) : rates->bytes_per_ns;
    rates->start_ns = size > 1 ? team_best_ns(team, idle, EMPTY_TRIES, &(double){ 0 }) : 0;
}

void calibrate_host(Calibration *calibration, unsigned threads)
{
    g_autofree Vector *memory = g_try_malloc0(MEMORY_BYTES);
    const Rates *one = &calibration->one_core;
    Rates *all = &calibration->threads;

    measure(&calibration->one_core, 1, memory);
    if (threads == 1) {
        *all = *one;
        return;
    }
    measure(all, threads, memory);
    all->operations_per_ns = fmax(all->operations_per_ns, LEAST_SPEEDUP * one->operations_per_ns);
    all->slow_operations_per_ns =
        fmax(all->slow_operations_per_ns, LEAST_SPEEDUP * one->slow_operations_per_ns);
    all->bytes_per_ns = fmax(all->bytes_per_ns, LEAST_SPEEDUP * one->bytes_per_ns);
}
