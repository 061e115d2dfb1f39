/* What each pass makes of a small input. The suite `omp` runs what they make. */
#include "tests/support.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/text.h"
#include "translators/core/passes/passes.h"

static bool gives_golden(const char *name, bool (*pass)(Module *module))
{
    g_autofree char *input = g_strdup_printf("tests/core/golden/%s.ir", name);
    g_autofree char *golden = g_strdup_printf("tests/core/golden/%s.after.ir", name);
    g_autofree char *before = read_text(input);
    g_autoptr(Module) module = module_from_text(before, NULL);

    if (module == NULL ||
        !passes_run(module, (Pass[]){ { name, pass }, { NULL, NULL } }, NULL, NULL)) {
        return false;
    }
    g_autofree char *after = module_to_text(module);
    return !g_str_equal(before, after) && matches_golden(after, golden);
}

static void test_flatten_is_row_major(void)
{
    CU_ASSERT(gives_golden("flatten", pass_flatten));
}

static void test_a_band_is_numbered_as_one_space(void)
{
    CU_ASSERT(gives_golden("map_blocked", pass_map_blocked));
    CU_ASSERT(gives_golden("map_blocked_pairs", pass_map_blocked_pairs));
    CU_ASSERT(gives_golden("map_cyclic", pass_map_cyclic));
}

static void test_narrow_moves_declarations_inwards(void)
{
    CU_ASSERT(gives_golden("sink", pass_sink));
}

static void test_the_loop_that_steps_goes_inside_for_a_cpu_and_outside_for_a_gpu(void)
{
    CU_ASSERT(gives_golden("interchange", pass_interchange));
    CU_ASSERT(gives_golden("deepen_bands", pass_deepen_bands));
}

static void test_rows_and_sections_are_shared_out_for_a_gpu(void)
{
    CU_ASSERT(gives_golden("coalesce", pass_coalesce));
    CU_ASSERT(gives_golden("fission", pass_fission));
}

static void test_borders_leave_a_middle_without_tests(void)
{
    CU_ASSERT(gives_golden("split_index_set", pass_split_index_set));
}

static void test_what_stands_in_the_way_of_vectors_is_written_out(void)
{
    CU_ASSERT(gives_golden("inline", pass_inline));
    CU_ASSERT(gives_golden("unroll_inner", pass_unroll_inner));
    CU_ASSERT(gives_golden("unswitch", pass_unswitch));
    CU_ASSERT(gives_golden("speculate", pass_speculate));
}

static void test_only_a_test_that_cannot_trap_runs_ahead(void)
{
    CU_ASSERT(gives_golden("skip_idle_strips", pass_skip_idle_strips));
}

static void test_chains_run_side_by_side(void)
{
    CU_ASSERT(gives_golden("unroll_and_jam", pass_unroll_and_jam));
}

static void test_a_function_gets_vectors_only_of_what_is_known_ahead(void)
{
    CU_ASSERT(gives_golden("vectorise_calls", pass_vectorise_calls));
}

static void test_hoist_guards_against_the_stores(void)
{
    CU_ASSERT(gives_golden("licm", pass_licm));
}

static void test_one_work_item_does_what_is_between_parallel_loops(void)
{
    CU_ASSERT(gives_golden("single", pass_single));
}

static void test_only_an_element_that_is_sure_to_exist_is_touched(void)
{
    CU_ASSERT(gives_golden("scalar_replace", pass_scalar_replace));
}

static void test_folding_wraps_and_leaves_what_would_trap(void)
{
    static const char *const cases[][2] = {
        { "i64(div(-7, 2))", "-3:i64" },
        { "i64(rem(-7, 2))", "-1:i64" },
        { "i64(sub(1:u32, 2:u32))", "4294967295:i64" },
        { "i64(shr(-8, 1))", "-4:i64" },
        { "i64(min(sub(0:u64, 1:u64), 5:u64))", "5:i64" },
        { "select(lt(+nan:f64, 1:f64), 1:i64, 2:i64)", "2:i64" },
        { "i64(div(1, 0))", "i64(div(1, 0))" },
        { "i64(shl(1, 32))", "i64(shl(1, 32))" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *before =
            g_strdup_printf("helper $f(): i64 {\n    return %s\n}\n", cases[i][0]);
        g_autofree char *wanted = g_strdup_printf("return %s\n", cases[i][1]);
        g_autoptr(Module) module = module_from_text(before, NULL);

        REQUIRE(module != NULL);
        function_fold(module, module->functions->pdata[0], NULL);
        g_autofree char *after = module_to_text(module);

        ASSERT_CONTAINS(after, wanted);
    }
}

static bool drop_params(Module *module)
{
    g_ptr_array_set_size(((Function *)module->functions->pdata[0])->params, 0);
    return true;
}

static void test_the_driver_names_a_pass_that_breaks_the_ir(void)
{
    g_autofree char *text = read_text("tests/core/golden/hoist.ir");
    g_autoptr(Module) module = module_from_text(text, NULL);
    g_autoptr(GError) error = NULL;

    REQUIRE(module != NULL);
    CU_ASSERT_FALSE(
        passes_run(module, (Pass[]){ { "vandal", drop_params }, { NULL, NULL } }, NULL, &error));
    ASSERT_FAILED_WITH(error, "the IR is invalid after vandal: in 'eliminate'");
}

SUITE(passes, TEST(test_flatten_is_row_major), TEST(test_a_band_is_numbered_as_one_space),
      TEST(test_narrow_moves_declarations_inwards),
      TEST(test_the_loop_that_steps_goes_inside_for_a_cpu_and_outside_for_a_gpu),
      TEST(test_rows_and_sections_are_shared_out_for_a_gpu),
      TEST(test_borders_leave_a_middle_without_tests),
      TEST(test_what_stands_in_the_way_of_vectors_is_written_out),
      TEST(test_only_a_test_that_cannot_trap_runs_ahead), TEST(test_chains_run_side_by_side),
      TEST(test_a_function_gets_vectors_only_of_what_is_known_ahead),
      TEST(test_hoist_guards_against_the_stores),
      TEST(test_one_work_item_does_what_is_between_parallel_loops),
      TEST(test_only_an_element_that_is_sure_to_exist_is_touched),
      TEST(test_folding_wraps_and_leaves_what_would_trap),
      TEST(test_the_driver_names_a_pass_that_breaks_the_ir));
