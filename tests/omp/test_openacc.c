/* OpenACC as the input of `omp`, and as its output. */
#include "tests/support.h"

#define FIXTURES "tests/omp/fixtures/"
#define DISCRETE FIXTURES "discrete.ini"

static void test_its_constructs_are_offloaded_where_that_keeps_the_answer(void)
{
    g_autoptr(Run) run =
        breakeven("check " FIXTURES "openacc.c --size 37 --variant omp,omp:shape=gpu --sanitize");
    const Result *cell = run_cell(run, "omp");
    g_auto(GStrv) lines = g_strsplit(cell->reason, "runs on the host", -1);

    CU_ASSERT(run_all_are(run, STATUS_OK, 2) && g_strv_length(lines) == 3);
    ASSERT_CONTAINS(cell->reason, "may need what another does to 'grid'");
    ASSERT_CONTAINS(cell->reason, "may need what another does to 'counts'");
    CU_ASSERT(cell->counters[COUNTER_LAUNCHES] >= 6 + 1 + 1 + 36 + 1 + 1);
}

static void test_it_becomes_other_directives(void)
{
    g_autoptr(Run) run =
        breakeven("check " FIXTURES "openacc.c --size 37 --variant " DISCRETE
                  ":emit=[target,acc],omp:emit=hmpp,omp:emit=target:build=clang-offload");

    CU_ASSERT(run_all_are(run, STATUS_OK, 4));
    CU_ASSERT(run_cell(run, "omp:emit=target:build=clang-offload")->counters[COUNTER_LAUNCHES] >=
              36);
}

static void test_the_plan_holds_on_a_device_with_its_own_memory(void)
{
    g_autoptr(Run) awkward = breakeven(
        "check " FIXTURES "forms.c " FIXTURES "coherence.c " FIXTURES "reductions.c " FIXTURES
        "awkward.c " FIXTURES "same.c -DONLY_SPECIFIED --size 37 --variant " DISCRETE ":emit=acc");
    g_autoptr(Run) plain = breakeven("check lu-kij histogram 3mm heat --size 37 --variant " DISCRETE
                                     ":emit=acc:transfers=[planned,naive]");
    g_autoptr(Run) written = breakeven("translate --strict --variant omp:emit=acc " FIXTURES
                                       "three-products.c -o @acc.c");
    g_autofree char *text = read_text(scratch_path("acc.c"));

    CU_ASSERT(run_all_are(awkward, STATUS_OK, 5) && run_all_are(plain, STATUS_OK, 8) &&
              written->status == 0);
    ASSERT_CONTAINS(text, "#pragma acc enter data create(E[0:20], A[0:20]");
    ASSERT_CONTAINS(text, "#pragma acc update self(G[0:20])");
}

static void test_a_build_that_asks_for_openacc_keeps_it(void)
{
    scratch_write("twice.c",
                  "void twice(int n, float *a) {\n#pragma acc parallel loop copy(a[:n])\n"
                  "for (int i = 0; i < n; i++) a[i] *= 2; }");
    g_autoptr(Outcome) kept = run_program(
        "build/bin/breakeven cc --variant omp -fopenacc -foffload=disable -c @twice.c -o @kept.o");
    g_autoptr(Outcome) taken =
        run_program("build/bin/breakeven cc --variant omp -c @twice.c -o @taken.o");
    g_autoptr(Outcome) of_kept = run_program("nm @kept.o");
    g_autoptr(Outcome) of_taken = run_program("nm @taken.o");

    ASSERT_CONTAINS(kept->err, "compiles this file as it is: kernels cannot follow -fopenacc");
    ASSERT_CONTAINS(of_kept->out, "GOACC_parallel");
    CU_ASSERT(outcome_succeeded(taken));
    ASSERT_CONTAINS(of_taken->out, " be_");
}

SUITE(openacc, TEST(test_its_constructs_are_offloaded_where_that_keeps_the_answer),
      TEST(test_it_becomes_other_directives),
      TEST(test_the_plan_holds_on_a_device_with_its_own_memory),
      TEST(test_a_build_that_asks_for_openacc_keeps_it));
