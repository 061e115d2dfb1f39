/* `omp:target=auto`. Made-up calibrations force its choices, and values are compared. */
#include "tests/support.h"

#define FIXTURES "tests/omp/fixtures/"
#define AUTO "omp:target=auto"

/* Each step has a loop of math functions, and then one of plain arithmetic. */
static const char two_kinds[] =
    "#include <math.h>\n#pragma breakeven let steps = 3\n"
    "void kinds(int n, int steps, double a[n], double b[n])\n{\n"
    "for (int step = 0; step < steps; step++) {\n"
    "#pragma omp parallel for\nfor (int i = 0; i < n; i++) b[i] = sqrt(a[i]) + sqrt(b[i]);\n"
    "#pragma omp parallel for\nfor (int i = 1; i < n; i++) a[i] += b[i - 1] * b[i];\n"
    "}\n}\n";

static Run *check_kinds(const char *device, const char *flags)
{
    g_autofree char *calibration = g_strconcat("[device]\n", device, NULL);

    scratch_write("kinds.c", two_kinds);
    scratch_write("machine.ini", calibration);
    return breakeven("BREAKEVEN_LEARN=no BREAKEVEN_CALIBRATION=@machine.ini check @kinds.c "
                     "--threads 2 --variant " AUTO " %s",
                     flags);
}

static bool ran_quietly(const Run *run, const char *target, double launches)
{
    const Result *cell = run_cell(run, AUTO);

    return run_all_are(run, STATUS_OK, 1) && text_matches(cell->reason, "", true) &&
           text_matches(cell->target, target, true) && cell->counters[COUNTER_LAUNCHES] == launches;
}

static void test_loops_go_where_the_calibration_sends_them(void)
{
    static const char fast[] = "kind = gpu\ntransfer_bytes_per_ns = 1e6\n";
    g_autoptr(Run) large = check_kinds(fast, "--size 1000000");
    g_autoptr(Run) small = check_kinds(fast, "--size 100");
    g_autoptr(Run) unable = check_kinds("kind = gpu\nhas_fp64 = false\n", "--size 1000000");
    g_autoptr(Run) own_cores = check_kinds("kind = cpu\n", "--size 1000000");

    CU_ASSERT(ran_quietly(large, "opencl", 6));
    CU_ASSERT_EQUAL(run_cell(large, AUTO)->counters[COUNTER_UPLOAD_BYTES], 2 * 8e6);
    CU_ASSERT(ran_quietly(small, "cpu", 0));
    CU_ASSERT(ran_quietly(unable, "cpu", 0));
    CU_ASSERT(ran_quietly(own_cores, "cpu", 0));
    CU_ASSERT_EQUAL(run_cell(unable, AUTO)->counters[COUNTER_UPLOADS], 0);
}

static void test_loops_may_alternate_between_the_sides(void)
{
    static const char lopsided[] =
        "kind = gpu\noperations_per_ns = 8\nslow_operations_per_ns = 1e6\n"
        "transfer_bytes_per_ns = 1e6\n[threads]\nbytes_per_ns = 1e6\n";
    g_autoptr(Run) copy = check_kinds(lopsided, "--size 1000000");
    g_autoptr(Run) shared = check_kinds(lopsided, "--size 1000000 --memory shared");

    CU_ASSERT(ran_quietly(copy, "opencl", 3));
    CU_ASSERT(ran_quietly(shared, "opencl", 3));
}

static void test_time_steps_move_once_they_have_forgone_the_cost(void)
{
    static const char distant[] = "kind = gpu\ntransfer_bytes_per_ns = 2\n";
    g_autoptr(Run) few = check_kinds(distant, "--size 1000000 --set steps=2");
    g_autoptr(Run) many = check_kinds(distant, "--size 1000000 --set steps=20");
    double launches = run_cell(many, AUTO)->counters[COUNTER_LAUNCHES];

    CU_ASSERT(ran_quietly(few, "cpu", 0));
    CU_ASSERT(run_is_offloaded(many) && launches > 20 && launches < 36);
}

/* The fixtures' loops are too small to be offloaded, so each gets a be_choose() of its own. */
static void test_any_sequence_of_choices_is_right(void)
{
    static const char *const names[] = { "coherence.c", "forms.c",   "reductions.c",
                                         "structs.c",   "awkward.c", "residency.c" };
    static const char coin[] =
        "\n#ifdef BREAKEVEN_H\n"
        "static _Thread_local unsigned long long coin = 1;\n"
        "BeTarget be_choose(BeCall *c, const BeWork *w, size_t n, const BeArray *a) {\n"
        "coin = coin * 6364136223846793005 + 1;\n"
        "return coin >> 63 ? BE_ON_DEVICE : BE_ON_THREADS;\n}\n#endif\n";

    scratch_write("gpu.ini", "[device]\nkind = gpu\n");
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path = g_strconcat(FIXTURES, names[i], NULL);
        g_autofree char *fixture = read_text(path);
        g_autofree char *text = g_strconcat(fixture, coin, NULL);

        scratch_write(names[i], text);
        g_autoptr(Run) run =
            breakeven("BREAKEVEN_CALIBRATION=@gpu.ini check @%s -DONLY_SPECIFIED --size 37 "
                      "--rounds 12 --variant " AUTO " %s",
                      names[i], g_str_equal(names[i], "residency.c") ? "--set steps=9" : "");

        CU_ASSERT(run_all_are(run, STATUS_OK, 1));
        ASSERT_TEXT(run_cell(run, AUTO)->target, "opencl");
    }
}

static void test_without_a_useful_device_teams_keep_their_threads_and_opencl_is_left_alone(void)
{
    scratch_write("team.c",
                  "#include <stdio.h>\n#include <string.h>\n"
                  "static int a[1 << 22];\nint main(void)\n{\nint threads = 0, has_driver = 0;\n"
                  "#pragma omp parallel\n{\n"
                  "#pragma omp for\nfor (int i = 0; i < 1 << 22; i++) a[i] = i % 7;\n}\n"
                  "FILE *status = fopen(\"/proc/self/status\", \"r\");\n"
                  "for (char line[999]; fgets(line, sizeof line, status);)\n"
                  "    sscanf(line, \"Threads: %d\", &threads);\n"
                  "FILE *maps = fopen(\"/proc/self/maps\", \"r\");\n"
                  "for (char line[999]; fgets(line, sizeof line, maps);)\n"
                  "    has_driver |= strstr(line, \"libpocl\") != NULL;\n"
                  "printf(\"%d %d %d\", threads, a[1000], has_driver);\n}\n");
    scratch_write("fast.ini", "[device]\nkind = gpu\ntransfer_bytes_per_ns = 1e6\n");
    g_autofree char *here = g_get_current_dir();
    g_autoptr(Run) translated =
        breakeven("translate --strict --variant " AUTO " @team.c -o @out.c");
    g_autoptr(Outcome) built =
        run_program("cc -fopenmp -Wall -Wextra -Werror -Ibuild/include @out.c -o @team -Lbuild/lib "
                    "-lbreakeven '-Wl,-rpath,%s/build/lib'",
                    here);
    g_autoptr(Outcome) on_pocl = run_program("env OMP_NUM_THREADS=3 @team");
    g_autoptr(Outcome) on_gpu = run_program("env BREAKEVEN_CALIBRATION=@fast.ini @team");
    /* A scheduler that learns would try the device, or not, as the measured times fall. */
    g_autoptr(Run) forms =
        breakeven("BREAKEVEN_LEARN=no check " FIXTURES
                  "forms.c -DONLY_SPECIFIED --size 600 --threads 3 --variant " AUTO);

    REQUIRE(translated->status == 0 && text_matches(built->err, "", true));
    ASSERT_TEXT(on_pocl->out, "3 6 0");
    ASSERT_TEXT(on_pocl->err, "");
    CU_ASSERT(g_str_has_suffix(on_gpu->out, " 6 1"));
    /* On the host, its `target` regions are left to the compiler's own run time. */
    CU_ASSERT(run_all_are(forms, STATUS_OK, 1));
    CU_ASSERT_EQUAL(run_cell(forms, AUTO)->counters[COUNTER_LAUNCHES], 0);
}

static void test_directives_cannot_choose(void)
{
    g_autoptr(Run) run =
        breakeven("translate --variant " AUTO ":emit=hmpp " FIXTURES "three-products.c");

    CU_ASSERT_EQUAL(run->status, 2);
    ASSERT_CONTAINS(run->outcome->err, "target=auto needs emit=opencl");
}

SUITE(omp_auto, TEST(test_loops_go_where_the_calibration_sends_them),
      TEST(test_loops_may_alternate_between_the_sides),
      TEST(test_time_steps_move_once_they_have_forgone_the_cost),
      TEST(test_any_sequence_of_choices_is_right),
      TEST(test_without_a_useful_device_teams_keep_their_threads_and_opencl_is_left_alone),
      TEST(test_directives_cannot_choose));
