/* Measures the host's memory bandwidth with a triad, and its peak with chains of multiply-adds. */
#include "devices/base/clock.h"
#include "harness/probe/roof.h"

#include <math.h>

typedef struct Share Share;

/* One thread's part of a try. The work returns its bytes or its operations. */
struct Share {
    double (*work)(const Share *share);
    float *arrays[3];
    size_t count; /* of elements, or of steps */
    double done;
};

/* Keeps the compiler from knowing the factors, and from dropping the results. */
static volatile double factor = 0.5;

// clang-format off
#define DEFINE_PEAK(name, Real, bytes, attributes)                                                 \
    attributes static double name(const Share *share)                                              \
    {                                                                                              \
        typedef Real Vector __attribute__((vector_size(bytes)));                                   \
        Vector scale = (Vector){ 0 } + (Real)factor;                                               \
        Vector chains[ROOF_CHAINS];                                                                \
                                                                                                   \
        for (int k = 0; k < ROOF_CHAINS; k++) {                                                    \
            chains[k] = scale + (Real)k;                                                           \
        }                                                                                          \
        for (size_t step = 0; step < share->count; step++) {                                       \
            _Pragma("GCC unroll 16") for (int k = 0; k < ROOF_CHAINS; k++) {                       \
                chains[k] = chains[k] * scale + scale;                                             \
            }                                                                                      \
        }                                                                                          \
        for (int k = 0; k < ROOF_CHAINS; k++) {                                                    \
            __asm__ volatile("" : : "m"(chains[k]));                                               \
        }                                                                                          \
        return 2.0 * ROOF_CHAINS * (bytes) / sizeof(Real) * (double)share->count;                  \
    }

DEFINE_PEAK(float_peak_16, float, 16, )
DEFINE_PEAK(double_peak_16, double, 16, )
#ifdef __x86_64__
DEFINE_PEAK(float_peak_32, float, 32, __attribute__((target("avx2,fma"))))
DEFINE_PEAK(double_peak_32, double, 32, __attribute__((target("avx2,fma"))))
DEFINE_PEAK(float_peak_64, float, 64, __attribute__((target("avx512f"))))
DEFINE_PEAK(double_peak_64, double, 64, __attribute__((target("avx512f"))))
#endif
// clang-format on

static double triad(const Share *share)
{
    typedef float Vector __attribute__((vector_size(16)));
    Vector *a = (Vector *)share->arrays[0];
    const Vector *b = (const Vector *)share->arrays[1];
    const Vector *c = (const Vector *)share->arrays[2];
    size_t count = share->count / 4;

    for (size_t i = 0; i < count; i++) {
        a[i] = a[i] + b[i] * c[i];
    }
    return 4.0 * sizeof(float) * (double)share->count; /* `a` is read as well as written */
}

static double touch(const Share *share)
{
    for (size_t i = 0; i < share->count; i++) {
        share->arrays[0][i] = share->arrays[1][i] = share->arrays[2][i] = 1;
    }
    return 0;
}

static void *do_share(void *data)
{
    Share *share = data;

    share->done = share->work(share);
    return NULL;
}

/* Each thread gets a copy of `model` with its own part of the arrays. Returns the rate a second. */
static double try_once(Share model, int threads, double *elapsed_ns)
{
    g_autofree Share *shares = g_new(Share, (size_t)threads);
    g_autofree GThread **workers = g_new(GThread *, (size_t)threads);
    int64_t start_ns = clock_ns();
    double done = 0;

    for (int t = 0; t < threads; t++) {
        shares[t] = model;
        for (size_t i = 0; i < G_N_ELEMENTS(model.arrays) && model.arrays[i] != NULL; i++) {
            shares[t].arrays[i] += (size_t)t * model.count;
        }
        workers[t] = g_thread_new("roof", do_share, &shares[t]);
    }
    for (int t = 0; t < threads; t++) {
        g_thread_join(workers[t]);
        done += shares[t].done;
    }
    *elapsed_ns = clock_since_ns(start_ns);
    return done / *elapsed_ns * 1e9;
}

static double best_rate(Share model, int threads)
{
    double best = 0;
    double elapsed_ns = 0;

    for (int i = 0; i < ROOF_TRIES; i++) {
        best = fmax(best, try_once(model, threads, &elapsed_ns));
    }
    return best;
}

static double peak(double (*work)(const Share *share), int threads)
{
    Share model = { .work = work, .count = 1 << 16 };

    for (double elapsed_ns = 0; elapsed_ns < ROOF_LEAST_NS / 2; model.count *= 2) {
        try_once(model, threads, &elapsed_ns);
    }
    return best_rate(model, threads);
}

static double bandwidth(int threads)
{
    size_t count = ROOF_ARRAY_BYTES / sizeof(float);
    g_autofree float *memory = g_try_new(float, 3 * count);
    double elapsed_ns = 0;

    if (memory == NULL) {
        return NAN;
    }
    Share model = {
        touch, { memory, memory + count, memory + 2 * count }, count / (size_t)threads / 16 * 16, 0
    };
    try_once(model, threads, &elapsed_ns);
    model.work = triad;
    return best_rate(model, threads);
}

Roof roof_of_host(int threads)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
        return (Roof){ bandwidth(threads), peak(float_peak_64, threads),
                       peak(double_peak_64, threads) };
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return (Roof){ bandwidth(threads), peak(float_peak_32, threads),
                       peak(double_peak_32, threads) };
    }
#endif
    return (Roof){ bandwidth(threads), peak(float_peak_16, threads),
                   peak(double_peak_16, threads) };
}
