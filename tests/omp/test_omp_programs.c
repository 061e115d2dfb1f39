/* Whole programs through `omp`: what they print, what they move, and the other forms of output. */
#include "tests/support.h"

#include <string.h>

#define FIXTURES "tests/omp/fixtures/"

/* Builds a fixture as it is, into NAME/before, and translated by `variant`, into NAME/after. */
static Outcome *build_both(const char *name, const char *fixture, const char *variant)
{
    scratch_write("both.sh",
                  "export PKG_CONFIG_PATH=\"$PWD/build/lib/pkgconfig\"\n"
                  "breakeven=\"$PWD/build/bin/breakeven\"\n"
                  "mkdir -p \"$1\" && cp \"" FIXTURES "$2\" \"$1\" && cd \"$1\" &&\n"
                  "cc -fopenmp \"$2\" -o before &&\n"
                  "\"$breakeven\" translate --strict --variant \"$3\" \"$2\" -o out.c &&\n"
                  "eval \"cc -O1 -Wall -Wextra -Werror -Wno-unknown-pragmas -Wno-unused-variable "
                  "out.c -o after $(pkg-config --cflags --libs breakeven)\"\n");
    return run_program("sh @both.sh @%s %s %s", name, fixture, variant);
}

static char *output_of(const char *name)
{
    g_autofree char *path = g_strconcat(name, "/out.c", NULL);

    return read_text(scratch_path(path));
}

static bool prints_the_same(const char *name)
{
    g_autoptr(Outcome) before = run_program("@%s/before", name);
    g_autoptr(Outcome) after = run_program("@%s/after", name);

    return outcome_succeeded(after) && *before->out != '\0' &&
           text_matches(after->out, before->out, true) && text_matches(after->err, "", true);
}

static unsigned count_of(const char *text, const char *part)
{
    g_auto(GStrv) pieces = g_strsplit(text, part, -1);

    return MAX(g_strv_length(pieces), 1) - 1;
}

/* Whether `text` has each of the parts, and in that order. */
static bool has_in_order(const char *text, const char *const *parts)
{
    for (; *parts != NULL; parts++) {
        if (!text_matches(text, *parts, false)) {
            return false;
        }
        text = strstr(text, *parts) + strlen(*parts);
    }
    return true;
}

static void test_a_program_prints_the_same_with_a_device_and_without(void)
{
    g_autoptr(Outcome) built = build_both("whole", "whole.c", "omp");
    g_autoptr(Outcome) before = run_program("@whole/before");
    g_autoptr(Outcome) shared = run_program("env BREAKEVEN_MEMORY=shared @whole/after");
    g_autoptr(Outcome) on_host =
        run_program("env OCL_ICD_VENDORS=@whole OMP_NUM_THREADS=3 @whole/after");
    g_autofree char *text = output_of("whole");

    ASSERT_TEXT(built->err, "");
    CU_ASSERT(prints_the_same("whole"));
    ASSERT_TEXT(shared->out, before->out);
    ASSERT_TEXT(on_host->out, before->out);
    ASSERT_CONTAINS(on_host->err, "runs on the host: there is no OpenCL device");
    CU_ASSERT_EQUAL(count_of(on_host->err, "\n"), 1);
    ASSERT_CONTAINS(text, ": 500; /* kept as it is */");
}

static void test_hmpp_is_as_in_the_paper_and_runs_as_plain_c(void)
{
    static const char *const parts[] = {
        "<main_group> group, target=CUDA\n",
        "mapbyname, E, A, B, F, C, D, G\n",
        "codelet, args[E].io=out, args[A].io=in, args[B].io=in\n",
        "A[i][j] =",
        "advancedload, args[A]\n",
        "B[i][j] =",
        "advancedload, args[B]\n",
        "C[i][j] =",
        "advancedload, args[C]\n",
        "D[i][j] =",
        "advancedload, args[D]\n",
        "callsite, args[A,B].advancedload=true, args[E].noupdate=true, asynchronous\n",
        "callsite, args[C,D].advancedload=true, args[F].noupdate=true, asynchronous\n",
        "synchronize\n",
        "synchronize\n",
        "callsite, args[E,F].noupdate=true",
        "synchronize\n",
        "delegatestore, args[G]\n",
        "release\n",
        "printf",
        NULL,
    };
    g_autoptr(Outcome) built = build_both("hmpp", "three-products.c", "omp:emit=hmpp");
    g_autofree char *text = output_of("hmpp");

    ASSERT_TEXT(built->err, "");
    CU_ASSERT(prints_the_same("hmpp"));
    CU_ASSERT(has_in_order(text, parts));
    CU_ASSERT(count_of(text, "advancedload, ") == 4 && count_of(text, "delegatestore") == 1 &&
              count_of(text, " group,") == 1);
    CU_ASSERT_EQUAL(count_of(text, "#pragma omp"), 0);
}

static void test_target_directives_build_with_gcc(void)
{
    static const char *const parts[] = { "#pragma omp target data map(alloc: E[0:20], A[0:20]",
                                         "update to(A[0:20])",
                                         "update to(D[0:24])",
                                         "#pragma omp target teams distribute parallel for",
                                         "update from(G[0:20])",
                                         NULL };
    g_autoptr(Outcome) built = build_both("target", "three-products.c", "omp:emit=target");
    g_autofree char *text = output_of("target");

    ASSERT_TEXT(built->err, "");
    CU_ASSERT(prints_the_same("target"));
    CU_ASSERT(has_in_order(text, parts));
    CU_ASSERT_EQUAL(count_of(text, "target update"), 5);
}

static void test_directives_hold_on_a_device_with_its_own_memory(void)
{
    g_autoptr(Run) run =
        breakeven("check " FIXTURES "forms.c " FIXTURES "coherence.c " FIXTURES
                  "reductions.c " FIXTURES "awkward.c " FIXTURES
                  "same.c lu-kij gramschmidt 3mm -DONLY_SPECIFIED --size 37 --variant " FIXTURES
                  "discrete.ini,omp:emit=hmpp");

    CU_ASSERT(run_all_are(run, STATUS_OK, 16));
    CU_ASSERT_FALSE(run_cell(run, "discrete")->partly_on_host);
}

static void test_three_products_move_only_what_they_must(void)
{
    g_autoptr(Run) run = breakeven(
        "check 3mm --size mini --set ni=2,nj=3,nk=5,nl=7,nm=11 --variant omp,omp:transfers=naive");
    const Result *planned = run_cell(run, "omp");
    const Result *naive = run_cell(run, "omp:transfers=naive");

    CU_ASSERT(run_is_offloaded(run));
    CU_ASSERT(planned->counters[COUNTER_UPLOADS] == 4 &&
              planned->counters[COUNTER_UPLOAD_BYTES] == 8 * (10 + 15 + 33 + 77));
    CU_ASSERT(planned->counters[COUNTER_DOWNLOADS] == 1 &&
              planned->counters[COUNTER_DOWNLOAD_BYTES] == 8 * 14);
    CU_ASSERT(naive->counters[COUNTER_UPLOADS] == 9 && naive->counters[COUNTER_DOWNLOADS] == 3);
}

/* Returns the bytes that a call moves, or -1 if it is not offloaded and right. */
static double bytes_moved(const char *work, const char *settings)
{
    g_autoptr(Run) run = breakeven("check %s --size 40 --set %s --variant omp", work, settings);
    const Result *cell = run_cell(run, "omp");

    return run_is_offloaded(run)
               ? cell->counters[COUNTER_UPLOAD_BYTES] + cell->counters[COUNTER_DOWNLOAD_BYTES]
               : -1;
}

static void test_bytes_do_not_grow_with_the_steps(void)
{
    double heat = bytes_moved("heat", "steps=2");
    double jacobi = bytes_moved("jacobi-2d", "tsteps=2");
    double fdtd = bytes_moved("fdtd-2d", "tmax=2");
    double elimination = bytes_moved("lu-kij", "n=40");
    double across_calls = bytes_moved(FIXTURES "residency.c", "steps=2");
    double swapped_star = bytes_moved("workloads/fields/wave.c", "steps=2");

    CU_ASSERT(swapped_star > 0 &&
              bytes_moved("workloads/fields/wave.c", "steps=8") == swapped_star);
    CU_ASSERT(heat > 0 && bytes_moved("heat", "steps=9") == heat);
    CU_ASSERT(jacobi > 0 && bytes_moved("jacobi-2d", "tsteps=9") == jacobi);
    CU_ASSERT(fdtd > 0 &&
              bytes_moved("fdtd-2d", "tmax=9") == fdtd + 7 * 8); /* each step has an input */
    CU_ASSERT(elimination > 0 && elimination <= 2 * 8 * 40 * 40);
    /* Two ends go up and one middle comes down. */
    CU_ASSERT(across_calls > 0 &&
              bytes_moved(FIXTURES "residency.c", "steps=9") == across_calls + 7 * 3 * 4);
}

static void test_explain_shows_fates_footprints_and_transfers(void)
{
    g_autoptr(Run) run = breakeven("explain " FIXTURES "explained.c");

    CU_ASSERT_EQUAL(run->status, 0);
    CU_ASSERT(matches_golden(run->outcome->out, FIXTURES "explained.txt"));
}

static void test_markers_choose_what_is_offloaded(void)
{
    const char *loop = "#pragma omp parallel for\nfor (int i = 0; i < n; i++) a[i] += i;\n";
    g_autofree char *chosen = g_strdup_printf(
        "void chosen(int n, int a[n])\n{\n%s#pragma breakeven offload\n%s%s}", loop, loop, loop);
    g_autofree char *spared = g_strdup_printf(
        "void spared(int n, int a[n])\n{\n%s#pragma breakeven host\n%s%s}", loop, loop, loop);

    scratch_write("chosen.c", chosen);
    scratch_write("spared.c", spared);
    scratch_write("adrift.c", "void adrift(int *a)\n{\n#pragma breakeven offload\n*a = 1;\n}");
    g_autoptr(Run) one = breakeven("check @chosen.c --size 9 --variant omp");
    g_autoptr(Run) two = breakeven("check @spared.c --size 9 --variant omp");
    g_autoptr(Run) strict = breakeven("translate @chosen.c --strict");
    g_autoptr(Run) adrift = breakeven("translate @adrift.c");

    CU_ASSERT(run_all_are(one, STATUS_OK, 1) &&
              run_cell(one, "omp")->counters[COUNTER_LAUNCHES] == 1);
    CU_ASSERT(run_all_are(two, STATUS_OK, 1) &&
              run_cell(two, "omp")->counters[COUNTER_LAUNCHES] == 2);
    ASSERT_CONTAINS(run_cell(two, "omp")->reason,
                    "note: 'omp parallel for' of line 6 runs on the host: it is marked");
    CU_ASSERT(strict->status == 0 && adrift->status == 2);
    ASSERT_CONTAINS(adrift->outcome->err,
                    "adrift.c:3:1: error: this marker must stand right before");
}

SUITE(omp_programs, TEST(test_a_program_prints_the_same_with_a_device_and_without),
      TEST(test_hmpp_is_as_in_the_paper_and_runs_as_plain_c),
      TEST(test_target_directives_build_with_gcc),
      TEST(test_directives_hold_on_a_device_with_its_own_memory),
      TEST(test_three_products_move_only_what_they_must),
      TEST(test_bytes_do_not_grow_with_the_steps),
      TEST(test_explain_shows_fates_footprints_and_transfers),
      TEST(test_markers_choose_what_is_offloaded));
