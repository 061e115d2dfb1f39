/* Crossings, verdicts and fits, on made-up curves whose truth is known. */
#include "results/grid/breakeven.h"
#include "tests/sample.h"
#include "tests/support.h"

#include <math.h>

typedef struct {
    Curve curve;
    GPtrArray *cells;
} Sketch;

static int64_t snap_to_whole(const void *context G_GNUC_UNUSED, double n, int64_t least,
                             int64_t most)
{
    return least <= most ? CLAMP((int64_t)round(n), least, most) : 0;
}

static Sketch sketch_new(void)
{
    return (Sketch){ { g_array_new(FALSE, FALSE, sizeof(CurvePoint)), snap_to_whole, NULL },
                     g_ptr_array_new_with_free_func((GDestroyNotify)result_free) };
}

static void sketch_clear(Sketch *sketch)
{
    g_array_unref(sketch->curve.points);
    g_ptr_array_unref(sketch->cells);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Sketch, sketch_clear)

/* Returns the variant's cell. */
static Result *add(Sketch *sketch, int64_t n, double time_ns, double base_ns)
{
    Result *cell = sample_cell("w", "mine", n, time_ns);
    Result *base = sample_cell("w", "serial", n, base_ns);
    CurvePoint point = { n, cell, base };
    guint place = 0;

    while (place < sketch->curve.points->len &&
           g_array_index(sketch->curve.points, CurvePoint, place).n < n) {
        place++;
    }
    g_array_insert_val(sketch->curve.points, place, point);
    g_ptr_array_add(sketch->cells, cell);
    g_ptr_array_add(sketch->cells, base);
    return cell;
}

/* The sizes are 10, 20, 40 and so on. A letter says whether the variant is Ahead, Behind or Level.
 */
static json_t *describe_shape(const char *shape)
{
    g_auto(Sketch) sketch = sketch_new();

    for (int i = 0; shape[i] != '\0'; i++) {
        Result *cell = add(&sketch, 10 << i,
                           shape[i] == 'A'   ? 5e8
                           : shape[i] == 'L' ? 1e9
                                             : 2e9,
                           1e9);

        if (shape[i] == 'T' || shape[i] == 'W') {
            sample_fail(cell, shape[i] == 'T' ? STATUS_TIMEOUT : STATUS_WRONG);
        }
    }
    g_autoptr(json_t) lines = breakeven_describe(&sketch.curve, "n", NULL);
    return json_incref(json_array_get(lines, 0));
}

static void test_each_shape_gets_its_verdict(void)
{
    static const char *const cases[][2] = {
        { "BBAA", "\"verdict\":\"from\",\"n\":28,\"n_range\":[20,40]" },
        { "BLLA", "\"verdict\":\"from\",\"n\":28,\"n_range\":[10,80]" },
        { "AAAA", "\"verdict\":\"always\",\"n\":10,\"n_range\":[10,10],\"crossings\":[]" },
        { "BBBB", "\"verdict\":\"never\",\"n\":null,\"n_range\":null,\"crossings\":[]" },
        { "LLLL", "\"never\",\"n\":null,\"n_range\":null,\"crossings\":[],\"swept\":[10,80],"
                  "\"level_from\":10" },
        { "BABA",
          "\"n\":57,\"n_range\":[40,80],\"crossings\":[{\"n\":14,\"n_range\":[10,20],\"then\":"
          "\"ahead\"},{\"n\":28,\"n_range\":[20,40],\"then\":\"behind\"},{\"n\":57," },
        { "AABB", "\"never\",\"n\":null,\"n_range\":null,\"crossings\":[{\"n\":28,\"n_range\":[20,"
                  "40],\"then\":\"behind\"}]" },
        { "BAT",
          "\"swept\":[10,20],\"level_from\":null,\"limit\":\"at n=40, 'mine' ran out of time\"" },
        { "BAW", "\"reason\":\"'mine' has the status 'wrong' at n=40: a[3] is <1>, expected 2\"" },
        { "T", "\"type\":\"no_breakeven\"" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(json_t) line = describe_shape(cases[i][0]);
        g_autofree char *text = json_dumps(line, JSON_COMPACT);

        ASSERT_CONTAINS(text, cases[i][1]);
    }
}

static void test_costs_are_fitted_and_repaid(void)
{
    g_auto(Sketch) sketch = sketch_new();

    for (int64_t n = 10; n <= 1000; n *= 10) {
        Result *cell = add(&sketch, n, 5e4 + 2 * (double)(n * n), 10 * (double)(n * n));

        cell->first_ns = 9e6;
        json_array_clear(cell->first_samples_ns);
    }
    g_autoptr(json_t) lines = breakeven_describe(&sketch.curve, "n", NULL);
    const json_t *fit = json_object_get(json_array_get(lines, 0), "fit");
    const json_t *points = json_object_get(json_array_get(lines, 0), "points");

    CU_ASSERT(json_number_at(fit, "power") == 2);
    CU_ASSERT_DOUBLE_EQUAL(json_number_at(fit, "fixed_ns"), 5e4, 1);
    CU_ASSERT_DOUBLE_EQUAL(json_number_at(fit, "per_element_ns"), 2, 1e-6);
    /* At n=100 the first call owes 7.9 ms, and each later one gains 0.03 ms. At n=1000 it owes
     * none. */
    CU_ASSERT(isnan(json_number_at(json_array_get(points, 0), "calls_to_repay")));
    CU_ASSERT(json_number_at(json_array_get(points, 1), "calls_to_repay") == 265);
    CU_ASSERT(json_number_at(json_array_get(points, 2), "calls_to_repay") == 1);
    ASSERT_TEXT(json_text_at(json_array_get(lines, 1), "mode"), "first");
    CU_ASSERT(json_number_in(json_array_get(lines, 1), "n_range", 0) == 100);
}

static void test_refining_closes_in_on_any_crossing(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);

    for (int trial = 0; trial < 50; trial++) {
        double truth = exp(g_rand_double_range(random, log(200), log(50000)));
        g_auto(Sketch) sketch = sketch_new();
        int64_t n = 100;

        for (int count = 0; count < 25 && n > 0; count++) {
            add(&sketch, n, (9 * truth + (double)n) * g_rand_double_range(random, 0.99, 1.01),
                10 * (double)n);
            n = count < 10 ? 2 * n : curve_wish(&sketch.curve).n;
        }
        g_autoptr(json_t) lines = breakeven_describe(&sketch.curve, "n", NULL);
        const json_t *line = json_array_get(lines, 0);

        CU_ASSERT(fabs(json_number_at(line, "n") / truth - 1) < 0.03);
        CU_ASSERT(json_number_in(line, "n_range", 0) < truth &&
                  json_number_in(line, "n_range", 1) > truth);
        CU_ASSERT(json_number_in(line, "n_range", 1) / json_number_in(line, "n_range", 0) < 1.25);
    }
}

/* Six against six, the exact interval leaves out five ratios at each end, and holds 95.9% of the
 * time. */
static void test_a_ratio_has_the_exact_interval(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    int n_held = 0;

    for (int trial = 0; trial < 4000; trial++) {
        double tops[6];
        double bottoms[6];

        for (size_t i = 0; i < G_N_ELEMENTS(tops); i++) {
            tops[i] = 3 / g_rand_double(random);
            bottoms[i] = 1 / g_rand_double(random);
        }
        Interval interval = stats_ratio_interval(tops, 6, bottoms, 6);
        n_held += interval.low <= 3 && interval.high >= 3;
    }
    CU_ASSERT_DOUBLE_EQUAL(n_held / 4000.0, 0.959, 0.01);
}

SUITE(breakeven, TEST(test_each_shape_gets_its_verdict), TEST(test_costs_are_fitted_and_repaid),
      TEST(test_refining_closes_in_on_any_crossing), TEST(test_a_ratio_has_the_exact_interval));
