/* What each pass makes of a small input. The suite `omp` runs what they make. */
#include "tests/support.h"
#include "translators/core/passes.h"
#include "translators/core/text.h"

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
    CU_ASSERT(gives_golden("stretches", pass_stretches));
    CU_ASSERT(gives_golden("interleave", pass_interleave));
}

static void test_narrow_moves_declarations_inwards(void)
{
    CU_ASSERT(gives_golden("narrow", pass_narrow));
}

static void test_the_loop_that_steps_goes_inside_for_a_cpu_and_outside_for_a_gpu(void)
{
    CU_ASSERT(gives_golden("jam", pass_jam));
    CU_ASSERT(gives_golden("widen", pass_widen));
}

static void test_borders_leave_a_middle_without_tests(void)
{
    CU_ASSERT(gives_golden("borders", pass_borders));
}

static void test_hoist_guards_against_the_stores(void)
{
    CU_ASSERT(gives_golden("hoist", pass_hoist));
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
      TEST(test_borders_leave_a_middle_without_tests), TEST(test_hoist_guards_against_the_stores),
      TEST(test_the_driver_names_a_pass_that_breaks_the_ir));
