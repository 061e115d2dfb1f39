/* Kernels as people have them, other people's compilers, and long runs. */
#include "tests/support.h"

#include <unistd.h>

/* In the manner of a public suite: macros for parameters, and a `main` that needs other files. */
static void test_a_benchmark_file_runs_unedited(void)
{
    scratch_write("suite/common/bench.h",
                  "#define MATRIX(name, rows, columns) name[rows + PAD][columns + PAD]\n"
                  "#define PAD 0\nvoid *bench_allocate(long);\nextern double bench_start;\n");
    scratch_write(
        "suite/axpy/axpy.h",
        "#ifdef SMALL\n#define ROWS 20\n#define COLUMNS 30\n#endif\ntypedef double real;\n");
    scratch_write(
        "suite/axpy/axpy.c",
        "#include <stdio.h>\n#include <bench.h>\n#include \"axpy.h\"\n"
        "static void kernel_axpy(int, int, real, real MATRIX(x, ROWS, COLUMNS), real MATRIX(y, "
        "ROWS, COLUMNS));\n"
        "static void print(int n) { printf(\"%d\", n); }\n"
        "static\ninline void kernel_axpy(int rows, int columns, real a, real MATRIX(x, ROWS, "
        "COLUMNS),\n"
        "                        real MATRIX(y, ROWS, COLUMNS))\n{\n  int i, j;\n#pragma scop\n"
        "#pragma omp parallel for private(j)\n"
        "  for (i = 0; i < rows; i++)\n    for (j = 0; j < columns; j++)\n      y[i][j] += a * "
        "x[i][j];\n"
        "#pragma endscop\n}\n"
        "int main(void)\n{\n  kernel_axpy(ROWS, COLUMNS, bench_start, bench_allocate(1), "
        "bench_allocate(1));\n  print(1);\n}\n");
    g_autoptr(Run) run = breakeven(
        "check @suite/axpy/axpy.c --entry kernel_axpy -I @suite/common -DSMALL "
        "--set rows=ROWS,columns=30,a=1.5 --variant serial,threads,omp,clang,polly,graphite");

    CU_ASSERT(run_all_are(run, STATUS_OK, 6) &&
              run_cell(run, "omp")->counters[COUNTER_LAUNCHES] == 1);
    CU_ASSERT(run_cell(run, "serial")->compared == 1200);
}

static void test_structs_are_filled_and_checked_by_field(void)
{
    scratch_write(
        "bodies.c",
        "#include <stddef.h>\n"
        "typedef struct { char kind; struct { double at[2]; } place; float mass; } Body;\n"
        "void bodies(size_t n, Body all[n]) {\n"
        "    for (size_t i = 0; i < n; i++) all[i].place.at[1] += all[i].mass + (i == OFF);\n}");
    scratch_write(
        "off.ini",
        "[variant]\nname = off\nbuild = {cc} -DOFF=5 -shared -fPIC {source} -o {output}\n");
    g_autoptr(Run) run = breakeven("check @bodies.c -DOFF=99 --size 10 --variant serial,@off.ini");

    CU_ASSERT(run_cell(run, "serial")->status == STATUS_OK &&
              run_cell(run, "serial")->compared == 40);
    ASSERT_CONTAINS(run_cell(run, "off")->reason, "all[5].place.at[1] is ");
}

static void test_helpers_come_from_further_files_and_libraries(void)
{
    scratch_write("parts/gather.c",
                  "int twice(int), thrice(int);\n"
                  "void gather(long n, const int at[n], const int in[n], int out[n]) {\n"
                  "    for (long i = 0; i < n; i++) out[i] = twice(thrice(in[at[i] * 1000L]));\n}");
    scratch_write("parts/twice.c", "int twice(int x) { return 2 * x; }");
    scratch_write("parts/thrice.c", "int thrice(int x) { return 3 * x; }");
    scratch_write("parts/init.c",
                  "void gather_init(long n, int *at, int *in, int *out, unsigned data_set) {\n"
                  "    for (long i = 0; i < n; i++) at[i] = (i + data_set) % 2;\n}");
    g_autoptr(Outcome) library =
        run_program("cc -shared -fPIC @parts/thrice.c -o @parts/libthrice.so");
    const char *command = "check @parts/gather.c --size 2000 --variant serial,threads";
    g_autoptr(Run) whole = breakeven(
        "%s --extra-source @parts/twice.c -L @parts -lthrice --init @parts/init.c", command);
    g_autoptr(Run) unlinked = breakeven("%s --range at=0:1", command);

    CU_ASSERT(outcome_succeeded(library) && run_all_are(whole, STATUS_OK, 2));
    ASSERT_CONTAINS(run_cell(unlinked, "serial")->reason, "undefined symbol: thrice");
    ASSERT_CONTAINS(run_cell(unlinked, "serial")->reason, "an --extra-source for each file");
}

static void test_a_missing_compiler_names_its_package(void)
{
    g_autoptr(Outcome) linked = run_program(
        "sh -c 'mkdir \"$0\" && for t in cc as ld; do ln -s $(command -v $t) \"$0\"; done' @few");
    g_autoptr(Run) run = breakeven("PATH=@few check gemm --size mini --variant serial,polly");

    CU_ASSERT(outcome_succeeded(linked) && run->status == 0);
    CU_ASSERT_EQUAL(run_cell(run, "polly")->status, STATUS_UNAVAILABLE);
    ASSERT_CONTAINS(run_cell(run, "polly")->reason, "install the package clang-");
}

/* It sleeps, so a busy machine can only make it slower, and the size smaller. */
static const char sleeper[] = "#include <unistd.h>\n"
                              "void sleeper(int n, int a[n]) { usleep(n * n * 10); a[0]++; }";

static void test_auto_size_stays_within_its_range(void)
{
    scratch_write("sleeper.c", sleeper);
    g_autoptr(Run) run = breakeven("check @sleeper.c --size auto --variant serial --rounds 1");
    json_int_t n = json_integer_value(json_object_get(run_cell(run, "serial")->size, "n"));

    CU_ASSERT(run->status == 0 && n >= 100 && n <= 316); /* 0.2 s is n = 141, and 1 s is 316 */
}

static void test_auto_size_says_when_there_is_none(void)
{
    scratch_write("quick.c",
                  "#pragma breakeven require n <= 100\nvoid quick(int n, int a[n]) { a[0]++; }");
    g_autoptr(Run) bounded = breakeven("check @quick.c --size auto --variant serial");
    g_autoptr(Run) fixed = breakeven("run @quick.c --size auto --set n=5");

    CU_ASSERT(run_all_are(bounded, STATUS_OK, 1) && fixed->status == 2);
    ASSERT_CONTAINS(bounded->outcome->err, "warning: quick: no size that is valid");
    ASSERT_CONTAINS(fixed->outcome->err, "--size auto has nothing to choose");
}

static void test_a_dry_run_lists_cells_and_records_nothing(void)
{
    scratch_write("sleeper.c", sleeper);
    g_autoptr(Run) run = breakeven("run @sleeper.c --size 4000 --variant serial,opencl --dry-run");

    CU_ASSERT(run->status == 0 && access(run->out, F_OK) != 0);
    CU_ASSERT(
        g_regex_match_simple("^sleeper +n=4000 .* serial +\\d+ s\nsleeper +opencl +unsupported$",
                             run->outcome->out, G_REGEX_MULTILINE, 0));
    ASSERT_CONTAINS(run->outcome->out, "1 of 2 cells would run, for about ");
}

SUITE(kernels, TEST(test_a_benchmark_file_runs_unedited),
      TEST(test_structs_are_filled_and_checked_by_field),
      TEST(test_helpers_come_from_further_files_and_libraries),
      TEST(test_a_missing_compiler_names_its_package), TEST(test_auto_size_stays_within_its_range),
      TEST(test_auto_size_says_when_there_is_none),
      TEST(test_a_dry_run_lists_cells_and_records_nothing));
