/* What each pass makes of a small input. The suite `omp` runs what they make. */
#include "tests/support.h"
#include "translators/core/emit/emit.h"
#include "translators/core/ir/fold.h"
#include "translators/core/ir/text.h"
#include "translators/core/passes/pipelines.h"
#include "translators/core/shader/shader.h"

static bool gives_golden(const Pass *pass)
{
    g_autofree char *input = g_strdup_printf("tests/core/golden/%s.ir", pass->name);
    g_autofree char *golden = g_strdup_printf("tests/core/golden/%s.after.ir", pass->name);
    g_autofree char *before = read_text(input);
    g_autoptr(Module) module = module_from_text(before, NULL);

    if (module == NULL || !passes_run(module, (Pass[]){ *pass, END_OF_PASSES }, NULL, NULL)) {
        return false;
    }
    g_autofree char *after = module_to_text(module);
    return !g_str_equal(before, after) && matches_golden(after, golden);
}

static void test_each_pass_gives_its_golden_file(void)
{
    static const Pass passes[] = { PASS(copy_propagate),
                                   PASS(dce),
                                   PASS(sroa),
                                   PASS(evaluate_symbolically),
                                   PASS(flatten),
                                   PASS(forward_substitute),
                                   PASS(if_convert),
                                   PASS(inline),
                                   PASS(sink),
                                   PASS(count_loops),
                                   PASS(deepen_bands),
                                   PASS(fission),
                                   PASS(induction),
                                   PASS(substitute_inductions),
                                   PASS(interchange),
                                   PASS(licm),
                                   PASS(scalar_replace),
                                   PASS(predictive_commoning),
                                   PASS(widen_subscripts),
                                   PASS(skip_idle_strips),
                                   PASS(speculate),
                                   PASS(split_index_set),
                                   PASS(unroll),
                                   PASS(unroll_and_jam),
                                   PASS(unroll_inner),
                                   PASS(unroll_strips),
                                   PASS(unswitch),
                                   PASS(vectorise_calls),
                                   PASS(coalesce),
                                   PASS(group_reductions),
                                   PASS(map_blocked),
                                   PASS(map_blocked_pairs),
                                   PASS(map_cyclic),
                                   PASS(outline),
                                   PASS(reductions),
                                   PASS(single),
                                   PASS(spill) };
    g_autoptr(Outcome) declared =
        run_program("grep -rhoP '^bool pass_\\K\\w+' --include=*.h translators/core/passes");
    g_auto(GStrv) names = g_strsplit(g_strchomp(declared->out), "\n", -1);

    CU_ASSERT_EQUAL(g_strv_length(names), G_N_ELEMENTS(passes));
    for (size_t i = 0; i < G_N_ELEMENTS(passes); i++) {
        CU_ASSERT(gives_golden(&passes[i]) ||
                  text_matches(passes[i].name, "its golden file", true));
    }
}

static void test_the_emitters_give_their_golden_files(void)
{
    g_autofree char *text = read_text("tests/core/golden/emitters.ir");
    g_autoptr(Module) kernels = module_from_text(text, NULL);
    g_autoptr(Module) nest = module_from_text(text, NULL);
    const char *flaw = NULL;

    REQUIRE(kernels != NULL && passes_run(kernels, passes_for_shape[SHAPE_GPU], NULL, NULL));
    g_autofree char *opencl = emit_opencl(kernels, "f");
    const HostParam params[] = { { .label = "height" },
                                 { .label = "width", .storage = 1 },
                                 { .label = "from", .storage = 2 },
                                 { .label = "to", .storage = 3 } };
    HostCode code = { .module = nest,
                      .function = module_entry(nest),
                      .footprints = footprints_find(nest, module_entry(nest)->body),
                      .params = params };
    const Shader *shader = shader_new(&code, false, &flaw);

    CU_ASSERT(matches_golden(opencl, "tests/core/golden/emitters.cl"));
    CU_ASSERT(shader != NULL && matches_golden(shader->source, "tests/core/golden/emitters.comp"));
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
        { "i64(shr(9223372036854775808:u64, 62:u64))", "2:i64" },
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
    g_autofree char *text = read_text("tests/core/golden/licm.ir");
    g_autoptr(Module) module = module_from_text(text, NULL);
    g_autoptr(GError) error = NULL;

    REQUIRE(module != NULL);
    CU_ASSERT_FALSE(passes_run(module, (Pass[]){ { "vandal", .run = drop_params }, END_OF_PASSES },
                               NULL, &error));
    ASSERT_FAILED_WITH(error, "the IR is invalid after vandal: in 'eliminate'");
}

static bool count_down(void *left)
{
    return (*(int *)left)-- > 0;
}

static void test_the_driver_repeats_waits_and_times(void)
{
    g_autofree char *text = read_text("tests/core/golden/dce.ir");
    g_autoptr(Module) module = module_from_text(text, NULL);
    g_autoptr(GString) trace = g_string_new(NULL);
    const Pass round[] = { { "first", .run_with = count_down, .context = &(int){ 3 } },
                           { "second", .run_with = count_down, .context = &(int){ 1 },
                             .when = WHEN_UNCHANGED },
                           END_OF_PASSES };

    CU_ASSERT(passes_run(module, (Pass[]){ REPEAT(9, round), END_OF_PASSES }, trace, NULL));
    CU_ASSERT(g_regex_match_simple(
        "first took \\d+ us in 5 runs\n.*second took \\d+ us in 2 runs\n$", trace->str, 0, 0));
}

SUITE(passes, TEST(test_each_pass_gives_its_golden_file),
      TEST(test_the_emitters_give_their_golden_files),
      TEST(test_folding_wraps_and_leaves_what_would_trap),
      TEST(test_the_driver_names_a_pass_that_breaks_the_ir),
      TEST(test_the_driver_repeats_waits_and_times));
