/* The rule by which a call is right, the inputs it is tried on, and the schedule of calls. */
#include "harness/check/sensitivity.h"
#include "harness/job/fill.h"
#include "harness/job/misses.h"
#include "harness/job/schedule.h"
#include "tests/support.h"

#include <math.h>
#include <string.h>

static Argument array_of(Scalar type, size_t count)
{
    return (Argument){ .name = "a",
                       .role = ROLE_OUTPUT,
                       .element = { scalar_size(type), 1, { { .type = type } }, false },
                       .rank = 1,
                       .extents = { count },
                       .count = count,
                       .size_bytes = count * scalar_size(type),
                       .tolerance = -1 };
}

/* Goes the way of a call's output: through the worker's misses, and then the rule. */
static bool passes_after(Scalar type, size_t count, const void *got, const void *answer,
                         const void *shifted)
{
    g_autofree Size *size = g_new0(Size, 1);
    const Argument *argument = size->arguments;
    bool is_right = true;
    double error = 0;

    size->arguments[size->n_arguments++] = array_of(type, count);
    g_autofree char *memory = g_malloc0(misses_bytes(size));
    g_autoptr(Sensitivity) sensitivity = sensitivity_new(argument, answer);
    Misses misses = misses_in(memory, size, SET_FIRST, 0);

    misses_add(misses, argument, got, answer, 1, 1e-5);
    sensitivity_add(sensitivity, EVIDENCE_SHIFTED, shifted);
    FOR_PLACES (place, argument, 0, count) {
        is_right &= misses.blocks[place.index / BLOCK_ELEMENTS].first == 0 ||
                    sensitivity_judge(sensitivity, place, misses.values, &error) == STANDING_RIGHT;
    }
    return is_right;
}

static bool passes(Scalar type, size_t count, const void *got, const void *answer)
{
    return passes_after(type, count, got, answer, answer);
}

static void test_tolerance_is_relative_to_each_value_or_its_terms(void)
{
    /* The first is what is left of terms of size 1, so it is allowed 1e-4 of a quarter of that. */
    const float answer[] = { 0, 0, 10 };
    const float shifted[] = { (float)SHIFT, 0, 10 };

    CU_ASSERT(passes_after(SCALAR_F32, 3, (float[]){ 2.4e-5F, 0, 10.00099F }, answer, shifted));
    CU_ASSERT_FALSE(passes_after(SCALAR_F32, 3, (float[]){ 2.6e-5F, 0, 10 }, answer, shifted));
    CU_ASSERT_FALSE(passes_after(SCALAR_F32, 3, (float[]){ 0, 1e-30F, 10 }, answer, shifted));
    CU_ASSERT_FALSE(passes_after(SCALAR_F32, 3, (float[]){ 0, 0, 10.00101F }, answer, shifted));
    CU_ASSERT(passes(SCALAR_F64, 1, (double[]){ 1 + 0.9e-10 }, (double[]){ 1 }));
    CU_ASSERT_FALSE(passes(SCALAR_F64, 1, (double[]){ 1 + 1.1e-10 }, (double[]){ 1 }));
    CU_ASSERT_FALSE(passes(SCALAR_I64, 1, (int64_t[]){ INT64_MAX - 1 }, (int64_t[]){ INT64_MAX }));
}

static void test_extremes_hide_nothing(void)
{
    CU_ASSERT_FALSE(passes(SCALAR_F64, 1, (double[]){ 0 }, (double[]){ 1e-300 }));
    CU_ASSERT_FALSE(passes(SCALAR_F64, 1, (double[]){ 1e-300 }, (double[]){ 0 }));
    CU_ASSERT_FALSE(passes(SCALAR_F64, 2, (double[]){ 1e308, 0 }, (double[]){ 1.7e308, 1.7e308 }));
    CU_ASSERT_FALSE(passes(SCALAR_F32, 1, (float[]){ NAN }, (float[]){ 1 }));
    CU_ASSERT_FALSE(passes(SCALAR_F32, 1, (float[]){ 1 }, (float[]){ NAN }));
    CU_ASSERT_FALSE(passes(SCALAR_F32, 1, (float[]){ -INFINITY }, (float[]){ INFINITY }));
    CU_ASSERT_FALSE(passes(SCALAR_F32, 2, (float[]){ INFINITY, 2 }, (float[]){ INFINITY, 1 }));
    CU_ASSERT(
        passes(SCALAR_F32, 3, (float[]){ -NAN, INFINITY, -0.0F }, (float[]){ NAN, INFINITY, 0 }));
}

static void test_every_element_is_compared(void)
{
    enum { COUNT = 2050 };
    static const int32_t answer[COUNT];
    int32_t got[COUNT] = { 0 };
    int caught = 0;

    for (int i = 0; i < COUNT; i++) {
        got[i] = 1;
        caught += !passes(SCALAR_I32, COUNT, got, answer);
        got[i] = 0;
    }
    CU_ASSERT_EQUAL(caught, COUNT);

    static const float reals[COUNT] = { [700] = INFINITY, [1500] = 1 };
    CU_ASSERT_FALSE(passes(SCALAR_F32, COUNT, (float[COUNT]){ [700] = 1, [1500] = 1 }, reals));
    CU_ASSERT_FALSE(
        passes(SCALAR_F32, COUNT, (float[COUNT]){ [700] = INFINITY, [1500] = 1.001F }, reals));
}

static void test_inputs_fill_their_documented_ranges(void)
{
    enum { COUNT = 20000 };
    static const struct {
        Scalar type;
        double low;
        double high;
    } cases[] = { { SCALAR_F32, 0.5, 1.5 }, { SCALAR_F64, 0.5, 1.5 }, { SCALAR_I8, -128, 127 },
                  { SCALAR_U16, 0, 65535 }, { SCALAR_I32, 0, 999 },   { SCALAR_BOOL, 0, 1 } };
    static char memory[COUNT * sizeof(double)];

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Argument argument = array_of(cases[i].type, COUNT);
        double slack = (cases[i].high - cases[i].low) / 1001;
        double low = INFINITY;
        double high = -INFINITY;

        fill_random(memory, COUNT, &argument, 1, 0);
        for (size_t k = 0; k < COUNT; k++) {
            double value =
                number_as_real(scalar_load(cases[i].type, memory + k * scalar_size(cases[i].type)));

            low = fmin(low, value);
            high = fmax(high, value);
        }
        CU_ASSERT(low >= cases[i].low && low < cases[i].low + slack);
        CU_ASSERT(high <= cases[i].high && high > cases[i].high - slack);
    }
}

static void test_inputs_follow_seed_and_data_set(void)
{
    Argument argument = array_of(SCALAR_I32, 8);
    int32_t fills[4][8];

    fill_random(fills[0], 8, &argument, 1, 0);
    fill_random(fills[1], 8, &argument, 1, 0);
    fill_random(fills[2], 8, &argument, 1, 1);
    fill_random(fills[3], 8, &argument, 2, 0);
    CU_ASSERT(memcmp(fills[0], fills[1], sizeof fills[0]) == 0);
    CU_ASSERT(memcmp(fills[0], fills[2], sizeof fills[0]) != 0);
    CU_ASSERT(memcmp(fills[0], fills[3], sizeof fills[0]) != 0);
}

static void test_budget_drops_warmups_then_rounds_then_processes(void)
{
    /* The budget, then what is left, when a process starts in 1 and each call takes 1. */
    static const int cases[][4] = {
        { 84, 6, 3, 10 }, { 75, 6, 1, 10 }, { 30, 6, 0, 4 }, { 7, 3, 0, 1 }, { 0, 1, 0, 1 }
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Schedule fitted = schedule_fit((Schedule){ 6, 3, 10, 1 }, (Costs){ 1, 1 }, cases[i][0]);

        CU_ASSERT(fitted.processes == cases[i][1] && fitted.warmup == cases[i][2] &&
                  fitted.rounds == cases[i][3]);
    }
    CU_ASSERT_EQUAL(schedule_batch(100000, 5000, 100), 1);
    CU_ASSERT_EQUAL(schedule_batch(100, 5000, 100), 50);
    CU_ASSERT_EQUAL(schedule_batch(100, 5000, 1 << 19), 2);
}

SUITE(compare, TEST(test_tolerance_is_relative_to_each_value_or_its_terms),
      TEST(test_extremes_hide_nothing), TEST(test_every_element_is_compared),
      TEST(test_inputs_fill_their_documented_ranges), TEST(test_inputs_follow_seed_and_data_set),
      TEST(test_budget_drops_warmups_then_rounds_then_processes));
