/* Writing and reading results.jsonl. */
#include "tests/support.h"

#include <math.h>

#define RELEASED "tests/results/release-51cdb32"
#define CELL "{\"type\":\"result\",\"workload\":\"w\",\"variant\":\"v\",\"status\":\"ok\"}"

static void test_a_cell_survives_the_file(void)
{
    g_autoptr(Result) cell = result_new();
    g_autoptr(Store) store = store_open(scratch_path("store/new"), NULL);

    REQUIRE(store != NULL);
    cell->workload = g_strdup("w \"\xc3\xa9\"");
    cell->variant = g_strdup("v");
    cell->reason = g_strdup("two\nlines, and a stray \xff");
    cell->status = STATUS_WRONG;
    cell->max_error = INFINITY;
    cell->ci_low_ns = 1.5;
    cell->ci_high_ns = 2;
    g_autoptr(json_t) line = result_to_json(cell);
    CU_ASSERT(store_append(store, line, NULL));

    g_autofree char *text = read_text(scratch_path("store/new/results.jsonl"));
    ASSERT_CONTAINS(text, "\"median_ns\":null,\"ci_ns\":[1.5,2]");
    ASSERT_CONTAINS(text, "\"phases_ns\":null");
    ASSERT_CONTAINS(text, "\"max_error\":null");
    g_autoptr(Results) results = results_load(scratch_path("store/new"), NULL);
    REQUIRE(results != NULL);
    g_autoptr(json_t) again = result_to_json(results->cells->pdata[0]);
    CU_ASSERT(json_equal(line, again));
}

static void test_one_run_at_a_time_writes_a_folder(void)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Store) first = store_open(scratch_path("store/busy"), NULL);
    g_autoptr(Store) second = store_open(scratch_path("store/busy"), &error);

    CU_ASSERT(first != NULL && second == NULL);
    ASSERT_FAILED_WITH(error, "another run is writing");
}

static void test_other_lines_and_a_cut_off_end_are_passed_over(void)
{
    scratch_write("store/odd/results.jsonl",
                  "\xef\xbb\xbf" CELL "\r\n\r\n{\"type\":\"future\"}\n" CELL "\n{\"type\":\"res");
    g_autoptr(Results) results = results_load(scratch_path("store/odd"), NULL);

    REQUIRE(results != NULL);
    CU_ASSERT_EQUAL(results->cells->len, 2);
    ASSERT_CONTAINS(results->warning, "results.jsonl:5: the last line is cut off");
}

static void test_damage_names_the_line(void)
{
    static const char *const cases[][2] = {
        { CELL "\n{oops}\n" CELL "\n", "results.jsonl:2: the line is damaged" },
        { "{\"type\":\"run\",\"format\":2}\n", "format 2 is newer" },
        { "{\"type\":\"result\",\"status\":\"fine\"}\n", ":1: the field 'status' is not valid" },
        { "", "holds no results" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;

        scratch_write("store/bad/results.jsonl", cases[i][0]);
        CU_ASSERT_PTR_NULL(results_load(scratch_path("store/bad"), &error));
        ASSERT_FAILED_WITH(error, cases[i][1]);
    }
}

/* The folder was written by format 1, and must never be rewritten. */
static void test_stored_sweeps_gates_and_roofs_still_open(void)
{
    g_autoptr(Run) report = breakeven("report tests/results/format-1-findings -o @findings.html");
    g_autoptr(Run) replayed =
        breakeven("calibrate tests/results/format-1-findings --slowdown 0 --gates 10");
    g_autofree char *page = read_text(scratch_path("findings.html"));

    ASSERT_CONTAINS(page, ">from n=3750 (");
    ASSERT_CONTAINS(page, "no break-even, since 'opencl' has the status 'unsupported'");
    ASSERT_CONTAINS(page, "Arithmetic rate against");
    ASSERT_CONTAINS(replayed->outcome->out, "pairs of 1 cells");
}

static bool holds_all_of(const json_t *now, const json_t *then)
{
    const char *key = NULL;
    json_t *value = NULL;
    bool ok = true;

    json_object_foreach ((json_t *)then, key, value) {
        ok =
            (json_equal(value, json_object_get(now, key)) || text_matches("lost", key, true)) && ok;
    }
    return ok;
}

/* The folder holds runs, a sweep, a gate and a check as that release wrote them, but for paths. */
static void test_a_release_s_results_open_whole(void)
{
    static const char *const commands[] = {
        "report " RELEASED " -o @released.html", "plot " RELEASED " --kind size -o @released.svg",
        "export " RELEASED " --format csv",      "compare " RELEASED " " RELEASED,
        "merge " RELEASED " --out @released",
    };
    g_autoptr(json_t) lines = json_array();
    g_autoptr(Results) results = results_read(RELEASED, lines, NULL);
    guint n_cells = 0;

    REQUIRE(results != NULL && results->warning == NULL && json_array_size(lines) == 29);
    CU_ASSERT(results->cells->len == 18 && results->findings->len == 5);
    for (size_t i = 0; i < json_array_size(lines); i++) {
        if (g_str_equal(json_text_at(json_array_get(lines, i), "type"), "result")) {
            const Result *cell = results->cells->pdata[n_cells++];
            g_autoptr(json_t) again = result_to_json(cell);

            CU_ASSERT(holds_all_of(again, json_array_get(lines, i)) && !cell->weak && !cell->busy);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        g_autoptr(Run) run = breakeven("%s", commands[i]);

        ASSERT_TEXT(run->status == 0 ? "" : run->outcome->err, "");
    }
    g_autofree char *page = read_text(scratch_path("released.html"));
    ASSERT_CONTAINS(page, "out[0] is 0, expected ");
    ASSERT_CONTAINS(page, "takes over 5% longer in 18 of 52 pairs");
    ASSERT_CONTAINS(page, "From what size does it pay?");
}

SUITE(store, TEST(test_a_release_s_results_open_whole),
      TEST(test_stored_sweeps_gates_and_roofs_still_open), TEST(test_a_cell_survives_the_file),
      TEST(test_one_run_at_a_time_writes_a_folder),
      TEST(test_other_lines_and_a_cut_off_end_are_passed_over), TEST(test_damage_names_the_line));
