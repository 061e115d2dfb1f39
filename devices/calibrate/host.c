/* Measures the host on loops like those that people write, which run well below its peak. */
#include "devices/base/clock.h"
#include "devices/calibrate/calibrate.h"
#include "devices/model/predict.h"

#include <math.h>
#include <pthread.h>
#include <unistd.h>

#define CACHED_VECTORS 256
#define MEMORY_BYTES ((size_t)128 << 20)
#define EMPTY_TRIES 50

/* Other work on the machine must not leave a lasting verdict that threads are useless. */
#define LEAST_SPEEDUP 1.5

typedef float Vector __attribute__((vector_size(16)));

typedef struct Team Team;

/* One thread's part of a try. It returns its operations or its bytes. */
typedef double (*Loop)(const Team *team, unsigned member);

struct Team {
    unsigned size;
    pthread_barrier_t barrier;
    gint n_joined;
    Loop loop; /* NULL sends the members home */
    size_t repeats;
    Vector *memory;
};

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
    Vector *values = team->memory + member * count;
    float scale = factor;

    for (size_t repeat = 0; repeat < team->repeats; repeat++) {
        for (size_t i = 0; i < count; i++) {
            values[i] += scale;
        }
    }
    return (double)(count * sizeof(Vector) * team->repeats);
}

static void *serve(void *data)
{
    Team *team = data;
    unsigned member = (unsigned)g_atomic_int_add(&team->n_joined, 1) + 1;

    for (pthread_barrier_wait(&team->barrier); team->loop != NULL;
         pthread_barrier_wait(&team->barrier)) {
        team->loop(team, member);
        pthread_barrier_wait(&team->barrier);
    }
    return NULL;
}

/* Returns the shortest time, and sets `done` to what all members did in it. */
static double best_ns(Team *team, Loop loop, int tries, double *done)
{
    double shortest_ns = INFINITY;

    team->loop = loop;
    for (int i = 0; i < tries; i++) {
        int64_t start_ns = clock_ns();

        pthread_barrier_wait(&team->barrier);
        *done = team->size * loop(team, 0);
        pthread_barrier_wait(&team->barrier);
        shortest_ns = fmin(shortest_ns, clock_since_ns(start_ns));
    }
    return fmax(shortest_ns, 1);
}

static double rate(Team *team, Loop loop)
{
    double done = 0;

    for (team->repeats = 1; best_ns(team, loop, 2, &done) < LEAST_NS;) {
        team->repeats *= 4;
    }
    double elapsed_ns = best_ns(team, loop, TRIES, &done);
    return done / elapsed_ns;
}

static void measure(Rates *rates, unsigned size, Vector *memory)
{
    Team team = { .size = size, .memory = memory };
    g_autoptr(GPtrArray) members = g_ptr_array_new();

    pthread_barrier_init(&team.barrier, NULL, size);
    rates->cache_bytes = size * fmax((double)sysconf(_SC_LEVEL2_CACHE_SIZE), 0);
    while (members->len + 1 < size) {
        g_ptr_array_add(members, g_thread_new("calibrate", serve, &team));
    }
    rates->operations_per_ns = rate(&team, multiply_add);
    rates->slow_operations_per_ns = rate(&team, divide_and_exp);
    rates->bytes_per_ns = memory != NULL ? rate(&team, stream) : rates->bytes_per_ns;
    rates->start_ns = size > 1 ? best_ns(&team, idle, EMPTY_TRIES, &(double){ 0 }) : 0;
    team.loop = NULL;
    pthread_barrier_wait(&team.barrier);
    for (guint i = 0; i < members->len; i++) {
        g_thread_join(members->pdata[i]);
    }
    pthread_barrier_destroy(&team.barrier);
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
