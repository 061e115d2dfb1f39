/* The gate's rule, on made-up pairs. Its error rates here are those of the rule, on no machine. */
#include "results/gate/replay.h"
#include "tests/sample.h"
#include "tests/support.h"

#include <math.h>

#define SECOND_NS 1e9

/* Ten cells whose log ratios are normal, but for one pair in ten, which is five times as far off.
 */
static Results *make_pool(double deviation)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    g_autoptr(json_t) gate = json_pack("{ss}", "type", TYPE_GATE);
    Results *results = results_new();

    for (int cell = 0; cell < 10; cell++) {
        g_autoptr(json_t) line = json_pack("{ss ss sf s[]}", "type", TYPE_GATE_CELL, "verdict",
                                           "pass", "pair_ns", 0.3 * SECOND_NS, "ratios");

        for (int pair = 0; pair < 4000; pair++) {
            double normal =
                sqrt(-2 * log(1 - g_rand_double(random))) * cos(2 * G_PI * g_rand_double(random));

            json_array_append_new(json_object_get(line, "ratios"),
                                  json_real(exp(normal * deviation * (pair % 10 == 0 ? 5 : 1))));
        }
        results_add(results, line, NULL);
    }
    results_add(results, gate, NULL);
    return results;
}

static void test_the_rule_keeps_its_error_rates(void)
{
    g_autoptr(Results) results = make_pool(0.1);
    g_autoptr(Pool) pool = pool_new(results, NULL);
    Terms terms = { 1.05, 480 * SECOND_NS, false };

    REQUIRE(pool != NULL);
    Replays identical = pool_replay(pool, terms, 1, 300, 1);
    Replays slower = pool_replay(pool, terms, 1.15, 300, 1);
    /* Without a margin, identical sides are right at it: the worst case for a false failure. */
    Replays borderline = pool_replay(pool, (Terms){ 1, terms.limit_ns, false }, 1, 300, 1);

    CU_ASSERT(identical.counts[GATE_FAIL] == 0 && identical.counts[GATE_PASS] >= 285);
    CU_ASSERT(slower.counts[GATE_FAIL] >= 294);
    CU_ASSERT(borderline.counts[GATE_FAIL] <= 6 && borderline.counts[GATE_PASS] == 0);
    CU_ASSERT(identical.median_ns < 240 * SECOND_NS && borderline.longest_ns <= terms.limit_ns);
}

static guint pairs_until_ruling(double ratio, guint n_cells, Ruling wanted)
{
    g_autoptr(Referee) referee = referee_new((Terms){ 1.05, INFINITY, false }, n_cells);
    guint index = 0;

    referee_contest(referee, 0)->is_timed = true;
    while (referee_next(referee, 0, &index)) {
        referee_add_pair(referee, index, ratio, 1);
    }
    return referee_contest(referee, 0)->ruling == wanted ? referee_contest(referee, 0)->ratios->len
                                                         : 0;
}

static void test_a_clear_case_is_settled_at_once(void)
{
    CU_ASSERT_EQUAL(pairs_until_ruling(1.049, 10, RULING_PASS), 6);
    CU_ASSERT_EQUAL(pairs_until_ruling(1.051, 1, RULING_FAIL), 9);
    CU_ASSERT_EQUAL(pairs_until_ruling(1.051, 100, RULING_FAIL), 16);
}

static GateVerdict examine(Status base_status, Status status, double launches, bool adapts)
{
    g_autoptr(Result) base = sample_cell("w", "old", 1, 1000);
    g_autoptr(Result) candidate = sample_cell("w", "new", 1, 1000);
    g_autoptr(GString) reason = g_string_new(NULL);

    base->status = base_status;
    candidate->status = status;
    candidate->counters[COUNTER_LAUNCHES] += launches;
    return gate_examine(base, candidate, adapts, reason);
}

static void test_statuses_and_counters_need_no_timing(void)
{
    CU_ASSERT_EQUAL(examine(STATUS_OK, STATUS_OK, -1, false), GATE_UNDECIDED);
    CU_ASSERT_EQUAL(examine(STATUS_OK, STATUS_OK, NAN, false), GATE_UNDECIDED);
    CU_ASSERT_EQUAL(examine(STATUS_OK, STATUS_OK, 1, false), GATE_FAIL);
    CU_ASSERT_EQUAL(examine(STATUS_OK, STATUS_OK, 1, true), GATE_UNDECIDED);
    for (Status status = STATUS_WRONG; status < N_STATUSES; status++) {
        CU_ASSERT_EQUAL(examine(STATUS_OK, status, 0, true), GATE_FAIL);
        CU_ASSERT_EQUAL(examine(STATUS_CRASH, status, 0, false), GATE_SKIPPED);
        CU_ASSERT_EQUAL(examine(STATUS_UNSUPPORTED, status, 0, false),
                        status_is_failure(status) ? GATE_FAIL : GATE_SKIPPED);
    }
}

SUITE(gate_rule, TEST(test_the_rule_keeps_its_error_rates),
      TEST(test_a_clear_case_is_settled_at_once), TEST(test_statuses_and_counters_need_no_timing));
