/* Measures the host's memory bandwidth with a triad, and its peak with chains of multiply-adds. */
#include "devices/benchmark/team.h"
#include "harness/probe/roof.h"

#include <math.h>

/* Keeps the compiler from knowing the factors, and from dropping the results. */
static volatile double factor = 0.5;

// clang-format off
#define DEFINE_PEAK(name, Real, bytes, attributes)                                                 \
    attributes static double name(const Team *team, unsigned member G_GNUC_UNUSED)                 \
    {                                                                                              \
        typedef Real Vector __attribute__((vector_size(bytes)));                                   \
        Vector scale = (Vector){ 0 } + (Real)factor;                                               \
        Vector chains[ROOF_CHAINS];                                                                \
                                                                                                   \
        for (int k = 0; k < ROOF_CHAINS; k++) {                                                    \
            chains[k] = scale + (Real)k;                                                           \
        }                                                                                          \
        for (size_t step = 0; step < team->repeats; step++) {                                      \
            _Pragma("GCC unroll 16") for (int k = 0; k < ROOF_CHAINS; k++) {                       \
                chains[k] = chains[k] * scale + scale;                                             \
            }                                                                                      \
        }                                                                                          \
        for (int k = 0; k < ROOF_CHAINS; k++) {                                                    \
            __asm__ volatile("" : : "m"(chains[k]));                                               \
        }                                                                                          \
        return 2.0 * ROOF_CHAINS * (bytes) / sizeof(Real) * (double)team->repeats;                 \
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

static double triad(const Team *team, unsigned member)
{
    typedef float Vector __attribute__((vector_size(16)));
    size_t count = ROOF_ARRAY_BYTES / sizeof(Vector) / team->size;
    Vector *a = (Vector *)team->memory + 3 * count * member;
    const Vector *b = a + count;
    const Vector *c = b + count;

    for (size_t i = 0; i < count; i++) {
        a[i] = a[i] + b[i] * c[i];
    }
    return 4.0 * sizeof(Vector) * (double)count; /* `a` is read as well as written */
}

/* Each page is first touched by the thread that uses it. */
static double fill(const Team *team, unsigned member)
{
    size_t count = 3 * (ROOF_ARRAY_BYTES / (4 * sizeof(float)) / team->size) * 4;
    float *own = (float *)team->memory + count * member;

    for (size_t i = 0; i < count; i++) {
        own[i] = 1;
    }
    return 0;
}

static Roof measure(int threads, TeamLoop float_peak, TeamLoop double_peak)
{
    g_autofree void *memory = g_try_malloc(3 * ROOF_ARRAY_BYTES);
    g_autoptr(Team) team = team_new((unsigned)threads, memory);
    Roof roof = { NAN, 1e9 * team_rate(team, float_peak, ROOF_TRIES, ROOF_LEAST_NS / 2),
                  1e9 * team_rate(team, double_peak, ROOF_TRIES, ROOF_LEAST_NS / 2) };
    double done = 0;

    if (memory != NULL) {
        team_best_ns(team, fill, 1, &done);
        double elapsed_ns = team_best_ns(team, triad, ROOF_TRIES, &done);

        roof.bytes_per_s = 1e9 * done / elapsed_ns;
    }
    return roof;
}

Roof roof_of_host(int threads)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f")) {
        return measure(threads, float_peak_64, double_peak_64);
    }
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
        return measure(threads, float_peak_32, double_peak_32);
    }
#endif
    return measure(threads, float_peak_16, double_peak_16);
}
