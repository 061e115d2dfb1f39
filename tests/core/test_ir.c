/* The IR's text, and its validator. */
#include "tests/support.h"
#include "translators/core/ir/text.h"
#include "translators/core/passes/pipelines.h"

#include <string.h>

static bool survives_text(const char *text)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Module) module = module_from_text(text, &error);
    g_autofree char *again = module != NULL ? module_to_text(module) : g_strdup(error->message);

    return text_matches(again, text, true);
}

static void test_every_form_reads_back_as_written(void)
{
    g_autofree char *text = read_text("tests/core/golden/every-form.ir");

    CU_ASSERT(*text != '\0' && survives_text(text));
}

static void test_real_kernels_read_back_after_every_pass(void)
{
    static const char *const files[] = { "workloads/sudoku/sudoku.c", "workloads/blend/blend.c",
                                         "tests/omp/fixtures/statements.c",
                                         "tests/omp/fixtures/reductions.c" };

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autoptr(Outcome) outcome =
            run_program("sh -c 'build/libexec/breakeven-omp --trace=yes --measured=$(basename %s "
                        ".c) %s -o \"$0/out.c\" 2>\"$0/trace\"' @",
                        files[i], files[i]);
        g_autofree char *trace = read_text(scratch_path("trace"));
        g_auto(GStrv) stages = g_regex_split_simple("^---- .*\n", trace, G_REGEX_MULTILINE, 0);

        CU_ASSERT(outcome_succeeded(outcome) && g_strv_length(stages) > 3);
        for (char **stage = stages; *stage != NULL; stage++) {
            CU_ASSERT(survives_text(*stage));
        }
    }
}

static void test_broken_rules_are_found(void)
{
    static const char *const cases[][2] = {
        { "set %x = 1:i64", "wrong type for its place" },
        { "set %x = add(%x, 1:u32)", "wrong type for its place" },
        { "let %b: u8 = add(1:u8, 2:u8)", "does not take this type" },
        { "set %x = i32(rem(1:f32, 2:f32))", "does not take this type" },
        { "set %x = %a[0][0]", "wrong number of subscripts" },
        { "set %x = %a[0:f32]", "an integer is needed" },
        { "if 1 {\n}", "wrong type for its place" },
        { "if 1:bool {\nlet %y: i32\n}\nset %x = %y", "outside its scope" },
        { "let %x: i32", "declared twice" },
        { "break", "nothing to break out of" },
        { "case 1 {\n}", "a switch holds cases" },
        { "set %x = $bump(&%a[0])", "a call that writes is inside an expression" },
        { "set %x = i32(item())", "wrong kind of function" },
        { "for %i: i32 = 0 lt 9 step 1 {\nset %i = 3\n}", "assigns its counter" },
        { "for %i: i32 = 0 lt 9 step 1 parallel {\nset %x = %i\n}", "assigns a shared scalar" },
        { "for %i: i32 = 0 lt 9 step 1 parallel {\nbreak\n}", "nothing to break out of" },
        { "set %y = 1", "line 6: undeclared variable 'y'" },
        { "set %x = frobnicate(1)", "line 6: unknown operator 'frobnicate'" },
        { "set %x = add(1)", "wrong number of operands" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_autofree char *text =
            g_strdup_printf("helper $bump(%%p: i32[]): i32 {\nset %%p[0] = 1\nreturn 0\n}\n"
                            "host $f(%%x: i32, %%a: i32[9:i64]): void {\n%s\n}\n",
                            cases[i][0]);

        CU_ASSERT_PTR_NULL(module_from_text(text, &error));
        ASSERT_FAILED_WITH(error, cases[i][1]);
    }
}

/* Whatever is read must be valid enough to be printed, read again, and put through the passes. */
static void test_damaged_text_is_an_error_and_no_crash(void)
{
    g_autofree char *text = read_text("tests/core/golden/every-form.ir");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    gint32 length = (gint32)strlen(text);
    int refused = 0;

    for (int trial = 0; trial < 5000; trial++) {
        g_autoptr(GString) damaged = g_string_new(text);
        g_autoptr(GError) error = NULL;

        g_string_erase(damaged, g_rand_int_range(random, 0, length - 20),
                       g_rand_int_range(random, 0, 20));
        g_string_insert_len(damaged, g_rand_int_range(random, 0, length - 20),
                            text + g_rand_int_range(random, 0, length - 8),
                            g_rand_int_range(random, 0, 8));
        g_autoptr(Module) module = module_from_text(damaged->str, &error);
        g_autofree char *printed = module != NULL ? module_to_text(module) : NULL;
        refused += module == NULL;
        CU_ASSERT(module != NULL
                      ? survives_text(printed) &&
                            passes_run(module, passes_for_shape[trial % N_SHAPES], NULL, NULL)
                      : error != NULL);
    }
    CU_ASSERT(refused > 4000);
}

static void test_nesting_is_limited(void)
{
    g_autoptr(GString) text = g_string_new("helper $f(): i32 {\nreturn ");
    g_autoptr(GError) error = NULL;

    for (int i = 0; i < 200000; i++) {
        g_string_append(text, "neg(");
    }
    CU_ASSERT_PTR_NULL(module_from_text(text->str, &error));
    ASSERT_FAILED_WITH(error, "nesting is limited");
}

SUITE(ir, TEST(test_every_form_reads_back_as_written),
      TEST(test_real_kernels_read_back_after_every_pass), TEST(test_broken_rules_are_found),
      TEST(test_damaged_text_is_an_error_and_no_crash), TEST(test_nesting_is_limited));
