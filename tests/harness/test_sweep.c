/* Whole sweeps, and the other axes. The variants sleep, or do not, so no test here is a close race.
 */
#include "results/grid/breakeven.h"
#include "tests/support.h"

#include <math.h>

#define QUICK " --processes 3 --warmup 0 --rounds 3"

/* Its parameters are pointers, and it sleeps unless a variant says otherwise. */
static const char napper[] = "#include <unistd.h>\n#ifndef NAP\n#define NAP 3000\n#endif\n#ifndef "
                             "SLIP\n#define SLIP 0\n#endif\n"
                             "#pragma breakeven require n % 4 == 0\n"
                             "void napper(long n, int m, const int *in, int *out) {\n"
                             "    if (NAP) usleep(NAP);\n"
                             "    out[0] = in[n * m - 1] + (SLIP);\n"
                             "}\n";

static Run *sweep_napper(const char *flags)
{
    scratch_write("napper.c", napper);
    scratch_write("nap.ini", "[variant]\nname = nap\nbuild = {cc} -DNAP=({nap}) -DSLIP=({slip}) "
                             "-shared -fPIC {source} -o {output}\n"
                             "[options]\nnap = (n<100)*9000\nslip = 0\n");
    return breakeven(
        "BREAKEVEN_VARIANT_PATH=@ sweep @napper.c --shape in[n][m] --shape out[1]" QUICK " %s",
        flags);
}

static const json_t *find_line(const Run *run, const char *variant, const char *mode)
{
    for (guint i = 0; i < run->results->findings->len; i++) {
        const json_t *line = ((const Finding *)run->results->findings->pdata[i])->line;

        if (g_str_equal(json_text_at(line, "variant"), variant) &&
            g_str_equal(json_text_at(line, "mode"), mode)) {
            return line;
        }
    }
    return NULL;
}

static void test_a_crossing_is_found_among_valid_sizes(void)
{
    g_autoptr(Run) run = sweep_napper("--variant nap --param n --set m=3 --from 10 --to 1001");
    const json_t *warm = find_line(run, "nap", "warm");

    REQUIRE(run->status == 0 && warm != NULL && find_line(run, "nap", "first") != NULL);
    CU_ASSERT(json_number_in(warm, "n_range", 0) < 100 &&
              json_number_in(warm, "n_range", 1) >= 100);
    CU_ASSERT(json_number_in(warm, "swept", 0) == 12 && json_number_in(warm, "swept", 1) == 1000);
    ASSERT_TEXT(json_text_at(warm, "baseline"), "serial");
    ASSERT_CONTAINS(run->outcome->out, "from n=");
    CU_ASSERT(run->results->cells->len > 2 * 8 && run->results->cells->len <= 2 * 25);
    for (guint i = 0; i < run->results->cells->len; i++) {
        const Result *cell = run->results->cells->pdata[i];

        CU_ASSERT(fmod(json_number_at(cell->size, "n"), 4) == 0 &&
                  json_number_at(cell->size, "m") == 3 && cell->compared == 1);
    }
}

static void test_a_wrong_cell_yields_no_breakeven(void)
{
    g_autoptr(Run) run = sweep_napper(
        "--variant nap:nap=0:slip=n==32,nap:nap=0 --baseline threads --from 16 --to 64");

    CU_ASSERT_EQUAL(run->status, 1);
    CU_ASSERT_PTR_NULL(find_line(run, "nap:nap=0:slip=n==32", "warm"));
    ASSERT_CONTAINS(
        run->outcome->out,
        "no break-even, since 'nap:nap=0:slip=n==32' has the status 'wrong' at n=32,m=32");
    ASSERT_TEXT(json_text_at(find_line(run, "nap:nap=0", "warm"), "verdict"), "always");
    ASSERT_TEXT(json_text_at(find_line(run, "nap:nap=0", "warm"), "baseline"), "threads");
}

static void test_offloading_nothing_yields_no_breakeven(void)
{
    scratch_write("idler.ini", "[variant]\nname = idler\ntarget = opencl\nbuild = {cc} -DNAP=0 "
                               "-shared -fPIC {source} -o {output}\n");
    g_autoptr(Run) run = sweep_napper("--variant idler --from 16 --to 32");

    CU_ASSERT_PTR_NULL(find_line(run, "idler", "warm"));
    ASSERT_CONTAINS(run->outcome->out, "no break-even, since it offloaded nothing");
}

static void test_time_and_memory_end_the_range(void)
{
    g_autoptr(Run) slow =
        sweep_napper("--variant nap:nap=(n==32)*9000000 --from 8 --to 128 --timeout 0.5");

    scratch_write("steep.c", "void steep(long n, char a[1 + n / 8 * (1L << 42)]) { a[0]++; }");
    g_autoptr(Run) large = breakeven("sweep @steep.c --variant threads --from 2 --to 64" QUICK);
    const json_t *timed_out = find_line(slow, "nap:nap=(n==32)*9000000", "warm");

    CU_ASSERT(json_number_in(timed_out, "swept", 1) == 16 && json_number_at(timed_out, "n") == 8);
    ASSERT_CONTAINS(json_text_at(timed_out, "limit"), "ran out of time");
    CU_ASSERT_EQUAL(slow->results->cells->len, 6);
    CU_ASSERT(large->status == 0 &&
              json_number_in(find_line(large, "threads", "warm"), "swept", 1) == 4);
    ASSERT_CONTAINS(large->outcome->out, "the range ends early: n=8 needs");
}

/* The variant leaves a file at each size, as a compiler fills a cache, and is slow when it does. */
static void test_every_point_starts_from_filled_caches(void)
{
    scratch_write("caches/.keep", "");
    scratch_write(
        "cacher.c",
        "#include <stdio.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
        "void cacher(int n, int a[n]) {\n    a[0]++;\n#ifdef _OPENMP\n    char path[999];\n"
        "    sprintf(path, \"%s/%d\", getenv(\"CACHES\"), n);\n"
        "    if (access(path, F_OK) != 0) { usleep(400000); fclose(fopen(path, \"w\")); "
        "}\n#endif\n}\n");
    g_autoptr(Run) run =
        breakeven("CACHES=@caches sweep @cacher.c --variant threads --from 2 --to 3 --processes 1");

    CU_ASSERT(run_all_are(run, STATUS_OK, 4) &&
              g_file_test(scratch_path("caches/3"), G_FILE_TEST_EXISTS));
    for (guint i = 0; i < run->results->cells->len; i++) {
        CU_ASSERT(((const Result *)run->results->cells->pdata[i])->first_ns < 4e8);
    }
}

static void test_threads_and_devices_are_axes(void)
{
    scratch_write("team.c",
                  "#include <stdlib.h>\nvoid team(int n, int a[n]) {\n    a[0]++;\n#ifdef _OPENMP\n"
                  "    a[0] += atoi(getenv(\"OMP_NUM_THREADS\")) == 3;\n#endif\n}\n");
    g_autoptr(Run) threads =
        breakeven("run @team.c --size 4 --variant threads --baseline serial --threads 1,3" QUICK);
    g_autoptr(Run) devices = breakeven(
        "POCL_DEVICES=basic\\ pthread check dot --size mini --variant opencl --device 0,1");

    REQUIRE(threads->results->cells->len == 4 && run_all_are(devices, STATUS_OK, 2));
    for (guint i = 0; i < threads->results->cells->len; i++) {
        const Result *cell = threads->results->cells->pdata[i];

        CU_ASSERT((cell->status == STATUS_WRONG) ==
                  (cell->threads == 3 && g_str_equal(cell->variant, "threads")));
    }
    ASSERT_CONTAINS(threads->outcome->out, "threads: 1\n");
    ASSERT_CONTAINS(run_cell(threads, "threads")->reproduce, "--threads 3");
    CU_ASSERT_STRING_NOT_EQUAL(((const Result *)devices->results->cells->pdata[0])->device,
                               ((const Result *)devices->results->cells->pdata[1])->device);
}

static bool has_variant(const Run *run, const char *variant)
{
    for (guint i = 0; i < run->results->cells->len; i++) {
        if (g_str_equal(((const Result *)run->results->cells->pdata[i])->variant, variant)) {
            return true;
        }
    }
    return false;
}

static void test_the_default_variant_suits_the_file(void)
{
    scratch_write("stand-ins/poly.ini",
                  "[variant]\nname = poly\nbuild = {cc} -shared -fPIC {source} "
                  "-o {output}\n[options]\ntarget = auto\n");
    scratch_write("plain.c", "/*\n#pragma omp parallel for\n*/\nvoid plain(int n, int a[n]) {\n"
                             "#pragma omp simd\nfor (int i = 0; i < n; i++) a[i]++;\n}\n");
    scratch_write("marked.c", "void marked(int n, int a[n]) {\n  # pragma  omp parallel for\n"
                              "for (int i = 0; i < n; i++) a[i]++;\n}\n");
    static const struct {
        const char *files;
        bool has_omp;
        bool has_poly;
    } cases[] = { { "@plain.c", false, true },
                  { "@marked.c", true, false },
                  { "@plain.c @marked.c", true, true } };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run =
            breakeven("BREAKEVEN_VARIANT_PATH=@stand-ins sweep %s --from 2 --to 3 --processes 1",
                      cases[i].files);

        CU_ASSERT_EQUAL(run->status, 0);
        CU_ASSERT_EQUAL(has_variant(run, "omp"), cases[i].has_omp);
        CU_ASSERT_EQUAL(has_variant(run, "poly:target=opencl"), cases[i].has_poly);
        CU_ASSERT_FALSE(has_variant(run, "threads"));
    }
}

static void test_a_table_leaves_a_sweep_out_beside_a_run(void)
{
    g_autoptr(Run) swept =
        breakeven("sweep dot --variant threads --from 16 --to 32 --out @mixed" QUICK);
    g_autoptr(Run) run =
        breakeven("run dot --size 777 --variant serial,threads --out @mixed" QUICK);
    g_autoptr(Run) table = breakeven("export @mixed --format markdown");
    g_autoptr(Run) compared = breakeven("compare @mixed serial threads");
    g_autoptr(Run) all = breakeven("export @mixed --format csv");

    CU_ASSERT(strstr(table->outcome->out, "n=16") == NULL &&
              strstr(table->outcome->out, "dot") != NULL);
    ASSERT_CONTAINS(compared->outcome->out, "geometric mean of 1)");
    ASSERT_CONTAINS(all->outcome->out, "n=16");
}

SUITE(sweep, TEST(test_a_table_leaves_a_sweep_out_beside_a_run),
      TEST(test_the_default_variant_suits_the_file),
      TEST(test_a_crossing_is_found_among_valid_sizes), TEST(test_a_wrong_cell_yields_no_breakeven),
      TEST(test_offloading_nothing_yields_no_breakeven), TEST(test_time_and_memory_end_the_range),
      TEST(test_every_point_starts_from_filled_caches), TEST(test_threads_and_devices_are_axes));
