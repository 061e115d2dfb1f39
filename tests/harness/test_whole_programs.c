/* Whole programs, suites of them, and `breakeven meter`. */
#include "harness/base/paths.h"
#include "harness/program/figures.h"
#include "tests/support.h"

#include <signal.h>
#include <string.h>

#define HEADERS                                                                                    \
    "#include <math.h>\n#include <stdio.h>\n#include <stdlib.h>\n#include <time.h>\n#include "     \
    "<unistd.h>\n"
#define ONCE " --processes 1 --rounds 1"

static const char squares[] =
    HEADERS "int main(int argc, char **argv)\n{\n    int n = atoi(argv[1]);\n    double *a = "
            "malloc(n * sizeof *a), sum = 0;\n"
            "#pragma omp parallel for\n    for (int i = 0; i < n; i++) a[i] = 0.5 * i * i;\n"
            "    for (int i = 0; i < n; i++) sum += a[i];\n    printf(\"%s of %s: %.3f\\n\", "
            "argv[0], __FILE__, sum);\n}\n";

/* A stranger's manifest, written for functions. SLIP is 0 in the reference. */
static Run *check_slipping(const char *body, const char *flags)
{
    g_autofree char *text = g_strdup_printf(
        HEADERS "#ifndef SLIP\n#define SLIP 0\n#endif\nint main(int argc, char **argv)\n{\n%s\n}\n",
        body);

    scratch_write("slip/p.c", text);
    scratch_write(
        "slip/slip.ini",
        "[variant]\nname = slip\nbuild = {cc} -DSLIP=1 -shared -fPIC {source} -o {output} -lm\n");
    return breakeven("NOTE=@note check --program @slip/p.c --rounds 1 --variant @slip/slip.ini %s",
                     flags);
}

static void test_numbers_are_told_from_text(void)
{
    g_auto(Figures) figures = figures_read("x86 took  -1.50e+03 s, 007 and nan; 2-3");

    ASSERT_TEXT(figures.text->str, "x86 took\ns,\nand\n;\n\n");
    REQUIRE(figures.figures->len == 5);
    CU_ASSERT(figures_at(&figures, 0)->value == -1500 && figures_at(&figures, 0)->unit == 10);
    CU_ASSERT(!figures_at(&figures, 1)->is_real && figures_at(&figures, 1)->n_digits == 1);
    CU_ASSERT(figure_distance(figures_at(&figures, 2), figures_at(&figures, 0)) > 1e300);
}

static void test_each_difference_gets_its_status(void)
{
    static const struct {
        const char *body;
        const char *flags;
        Status status;
        const char *said;
    } cases[] = {
        { "printf(\"%.15f\\n\", 1 + SLIP * 1e-13);", "", STATUS_OK, "" },
        { "printf(\"%.15f\\n\", 1 + SLIP * 1e-7);", "", STATUS_WRONG,
          "line 1 of stdout is '1.0000001" },
        { "printf(\"%.15f\\n\", 1 + SLIP * 1e-7);", "--tolerance 1e-6", STATUS_OK, "" },
        { "printf(\"%8.2f|\\n\", SLIP ? 9.99501 : 9.99499);", "", STATUS_OK, "" },
        { "for (int i = 0; i < 99; i++) printf(\"%.2f \", i + SLIP * 0.01);", "", STATUS_WRONG,
          "" },
        { "printf(\"%lld\\n\", 123456789012345678 + SLIP);", "", STATUS_WRONG, "" },
        { "fputs(SLIP ? \"a\\n\" : \"b\\n\", stderr);", "", STATUS_WRONG, "of stderr" },
        { "puts(\"1\"); if (!SLIP) puts(\"2\");", "", STATUS_WRONG, "is missing is '2'" },
        { "puts(\"1\"); return SLIP;", "", STATUS_WRONG, "exits with status 1" },
        { "printf(\"1\\ncores: %d\\n\", SLIP);", "--ignore ^cores", STATUS_OK, "" },
        { "printf(\"1\\npid %d\\n\", getpid());", "", STATUS_OK,
          "line 2 of stdout differs between runs" },
        { "printf(\"pid %d, sum %f\\n\", getpid(), 1.5 + SLIP);", "", STATUS_WRONG, "" },
        { "fprintf(fopen(\"r\", \"a\"), \"%d\", SLIP);", "--result r", STATUS_WRONG,
          "line 1 of r" },
        { "fwrite(&(int){ SLIP }, 4, 1, fopen(\"r\", \"w\"));", "--result r", STATUS_WRONG,
          "from byte 0 on" },
        { "if (!SLIP) fputs(\"1\", fopen(\"r\", \"w\"));", "--result r", STATUS_WRONG,
          "did not write 'r'" },
        { "volatile double x = 0.1, y = 3; printf(\"2\\n%g\\n\", SLIP ? fma(x, y, -0.3) : x * y - "
          "0.3);",
          "", STATUS_OK, "ill-conditioned" },
        { "", "", STATUS_OK, MARK_WEAK "the program shows nothing" },
        { "puts(\"1\"); if (SLIP) abort();", "", STATUS_CRASH, "signal 6" },
        { "puts(\"1\"); while (SLIP) pause();", "--timeout 0.5", STATUS_TIMEOUT, "" },
        { "puts(\"1\"); while (SLIP) printf(\"%99999d\", 1);", "", STATUS_ERROR, "more than 256" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = check_slipping(cases[i].body, cases[i].flags);

        CU_ASSERT(run_all_are(run, cases[i].status, 1));
        ASSERT_CONTAINS(run_cell(run, "slip")->reason, cases[i].said);
    }
}

static void test_nothing_outlives_a_cell(void)
{
    g_autoptr(Run) run =
        check_slipping("if (fork() == 0) { setsid(); fprintf(freopen(getenv(\"NOTE\"), \"w\", "
                       "stdout), \"%d\", getpid()); fflush(NULL); sleep(60); }\n"
                       "usleep(50000); puts(\"1\");",
                       "");
    g_autofree char *noted = read_text(scratch_path("note"));

    CU_ASSERT(run_all_are(run, STATUS_OK, 1));
    CU_ASSERT(*noted != '\0' && kill((pid_t)g_ascii_strtoll(noted, NULL, 10), 0) != 0);
}

static void test_a_program_is_translated_and_metered(void)
{
    scratch_write("squares.c", squares);
    g_autoptr(Run) run =
        breakeven("run --program @squares.c --arguments {n} --size 1000 --variant serial,omp" ONCE);
    const Result *cell = run_cell(run, "omp");

    CU_ASSERT(run_all_are(run, STATUS_OK, 2));
    CU_ASSERT(!cell->weak && cell->counters[COUNTER_LAUNCHES] == 1 &&
              cell->counters[COUNTER_DOWNLOAD_BYTES] == 8000);
    CU_ASSERT(cell->phases_ns[PHASE_KERNEL] > 0 &&
              run_cell(run, "serial")->counters[COUNTER_LAUNCHES] == 0);
    ASSERT_CONTAINS(run->outcome->out, "an empty program takes");
}

static void test_files_of_both_languages_make_one_program(void)
{
    scratch_write("two/main.cpp", "#include <iostream>\nextern \"C\" double fill(int);\nint "
                                  "count();\ninline int shared = 0;\n"
                                  "int main() { shared = 7; if (count() != 7) return 9; std::cout "
                                  "<< fill(ORDER) << '\\n'; }\n");
    scratch_write("two/count.cpp", "inline int shared = 0;\nint count() { return shared; }\n");
    scratch_write("two/fill.c",
                  "static double a[ORDER];\ndouble fill(int n)\n{\n#pragma omp parallel for\n    "
                  "for (int i = 0; i < n; i++) a[i] = i;\n    return a[n - 1];\n}\n");
    g_autoptr(Run) run = breakeven("check --program @two/main.cpp @two/count.cpp @two/fill.c "
                                   "-DORDER={n} --size 10,30 --variant omp --rounds 1 --strict");

    CU_ASSERT(run_all_are(run, STATUS_OK, 2) && run->status == 0);
    CU_ASSERT_EQUAL(run_cell(run, "omp")->counters[COUNTER_DOWNLOAD_BYTES], 240);
    ASSERT_TEXT(run_cell(run, "omp")->reason, "");
}

static void test_a_program_gets_its_inputs_and_times_itself(void)
{
    scratch_write("own/data/k", "3");
    scratch_write("own/in", "4");
    scratch_write(
        "own/p.c", HEADERS
        "int main(int argc, char **argv)\n{\n    int j, k;\n    FILE *file = "
        "fopen(\"../../data/k\", \"r+\");\n"
        "    if (scanf(\"%d\", &j) != 1 || fscanf(file, \"%d\", &k) != 1 || k != 3) abort();\n"
        "    fputs(\"spoilt\", fopen(\"data/k\", \"w\"));\n    printf(\"%s\\ntook %d ms\\n\", "
        "argv[1], j * k * atoi(argv[2]));\n}\n");
    g_autoptr(Run) run =
        breakeven("run --program @own/p.c --arguments \"'a b' {m}\" --set m=5 --stdin @own/in "
                  "--input-file @own/data --time 'took (\\S+)' --variant serial" ONCE);
    g_autofree char *kept = read_text(scratch_path("own/data/k"));

    CU_ASSERT(run_all_are(run, STATUS_OK, 1));
    CU_ASSERT_EQUAL(run_cell(run, "serial")->median_ns, 6e7);
    ASSERT_TEXT(kept, "3");
}

static void test_builds_without_openmp_are_told_of_one_thread(void)
{
    scratch_write("split/total.c",
                  "#include <omp.h>\n#include <stdio.h>\nlong total(int n, const int a[n])\n{\n"
                  "    int team = omp_get_max_threads();\n    long sum = 0;\n#pragma omp parallel "
                  "reduction(+ : sum)\n"
                  "    for (int i = omp_get_thread_num(); i < n; i += team) sum += a[i];\n    "
                  "return sum;\n}\n"
                  "int main(void)\n{\n    printf(\"%d threads\\nsum %ld\\n\", "
                  "omp_get_max_threads(), total(3, (int[]){ 5, 6, 7 }));\n}\n");
    g_autoptr(Run) function =
        breakeven("check @split/total.c --size 37 --threads 3 --variant serial,threads,poly");
    g_autoptr(Run) program =
        breakeven("check --program @split/total.c --threads 3 --variant serial,threads");

    CU_ASSERT(run_all_are(function, STATUS_OK, 3) && !run_cell(function, "threads")->excused);
    CU_ASSERT(run_all_are(program, STATUS_OK, 2) && !run_cell(program, "threads")->excused);
}

static void test_a_file_that_is_missing_or_unchecked_is_explained(void)
{
    g_autoptr(Run) missing =
        check_slipping("perror(\"points.txt\"); return 1;", "--result out.csv");
    g_autoptr(Run) unchecked =
        check_slipping("fputs(\"1\", fopen(\"out.csv\", \"w\")); puts(\"done\");", "");
    g_autoptr(Run) checked =
        check_slipping("fputs(\"1\", fopen(\"out.csv\", \"w\"));", "--result ./out.csv");

    ASSERT_CONTAINS(run_cell(missing, "slip")->reason, "points.txt: ");
    ASSERT_CONTAINS(run_cell(unchecked, "slip")->reason, "'out.csv', which is not checked");
    ASSERT_TEXT(run_cell(checked, "slip")->reason, "");
}

static void test_manifests_may_launch_or_interpret(void)
{
    scratch_write("key/p.c", HEADERS "int main(void) { FILE *file = fopen(\"kernel.cl\", \"r\"); "
                                     "printf(\"%d\\n\", !getenv(\"LAUNCHED\") == !file); }\n");
    scratch_write("key/launched.ini",
                  "[variant]\nname = launched\ntranslate = touch kernel.cl\nbuild = {cc} -shared "
                  "-fPIC {source} -o {output}\nrun = env LAUNCHED=1 {output} {arguments}\n");
    scratch_write(
        "key/script.ini",
        "[variant]\nname = script\nbuild = sh -c 'echo echo 1 >\"$0\"' {output}\nrun = sh\n");
    scratch_write("key/plain.ini", "[variant]\nname = plain\nbuild = {cc} {source} -o {output} "
                                   "{arguments}\n[options]\narguments = -O1\n");
    g_autoptr(Run) run =
        breakeven("check --program @key/p.c --variant @key/launched.ini,@key/script.ini --strict");
    g_autoptr(Run) old = breakeven("check --program @key/p.c --variant @key/plain.ini --strict");

    CU_ASSERT(run_all_are(run, STATUS_OK, 2));
    CU_ASSERT(run_all_are(old, STATUS_OK, 1));
}

static void test_the_meter_calls_no_function_of_the_program(void)
{
    scratch_write("names.c", "#include <stdio.h>\nvoid write(const char *text) { puts(\"1\"); "
                             "}\nint main(void) { write(\"\"); }\n");
    g_autoptr(Run) run = breakeven("check --program @names.c --variant serial");

    CU_ASSERT(run_all_are(run, STATUS_OK, 1) &&
              run_cell(run, "serial")->counters[COUNTER_LAUNCHES] == 0);
}

static void test_a_suite_has_files_and_flags_of_its_own(void)
{
    scratch_write("suite/a/main.c", HEADERS
                  "int main(int argc, char **argv) { printf(\"%d\\n\", WORD + atoi(argv[1])); }\n");
    scratch_write("suite/b/main.c", "#include <word.h>\n" HEADERS
                                    "int main(void) { printf(\"%d\\n\", WORD + OTHER); }\n");
    scratch_write("suite/include/word.h", "#define OTHER 2\n");
    scratch_write("suite/s.suite", "defaults -DWORD=1 # for both\r\n--program a/main.c \\\r\n  "
                                   "--arguments {n} --size 5\r\n--program b/main.c -I include\r\n");
    g_autoptr(Run) run = breakeven("run @suite/s.suite --variant serial" ONCE);

    CU_ASSERT(run_all_are(run, STATUS_OK, 2));
    ASSERT_CONTAINS(run->outcome->out, "a/main    n=5");
    ASSERT_CONTAINS(run->outcome->out, "b/main");
}

static void test_programs_are_swept_and_gated(void)
{
    scratch_write("nap/p.c",
                  HEADERS "#ifndef FIXED\n#define FIXED 0\n#endif\nint main(int argc, char **argv) "
                          "{ printf(\"1\\ntook %d ms\\n\", FIXED ? FIXED : atoi(argv[1])); }\n");
    scratch_write("nap/fixed.ini", "[variant]\nname = fixed\nbuild = {cc} -DFIXED={ms} -shared "
                                   "-fPIC {source} -o {output}\n[options]\nms = 10\n");
    g_autoptr(Run) sweep = breakeven("sweep --program @nap/p.c --arguments {n} --time took "
                                     "--variant @nap/fixed.ini --from 4 --to 16 --rounds 1");
    g_autoptr(Run) gate = breakeven("gate --program @nap/p.c --arguments 1 --time took --base "
                                    "@nap/fixed.ini --candidate @nap/fixed.ini:ms=20");

    CU_ASSERT(g_regex_match_simple("from n=1[01] ", sweep->outcome->out, 0, 0));
    CU_ASSERT_EQUAL(gate->status, 1);
}

static void test_bad_usage_names_its_cause(void)
{
    static const char *const cases[][2] = {
        { "--program @squares.c --arguments {n}", "--size" },
        { "--program @squares.c --ignore '('", "--ignore" },
        { "--program @squares.c --result ../x", "within the program's working folder" },
        { "--program @squares.c --set m=1", "has no {m}" },
        { "--program @squares.c --tolerance 2", "under 0.5" },
        { "--program @squares.c --capture", "measured whole" },
        { "--program @absent.c", "there is no file" },
        { "--program @headless.c", "main" },
        { "dot --stdin @squares.c", "--stdin goes with --program" },
    };

    scratch_write("squares.c", squares);
    scratch_write("headless.c", "int helper;\n");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(Run) run = breakeven("check --variant serial %s", cases[i][0]);

        CU_ASSERT_EQUAL(run->status, 2);
        ASSERT_CONTAINS(run->outcome->err, cases[i][1]);
    }
}

static void test_any_command_is_metered(void)
{
    scratch_write("squares.c", squares);
    g_autofree char *bin = paths_installed("bin");
    g_autoptr(Run) translated = breakeven("translate --variant omp @squares.c -o @translated.c");
    g_autoptr(Outcome) built = run_program(
        "sh -c 'top=$(dirname \"$0\"); cc -fopenmp -I\"$top/include\" \"$1\" -o \"$2\" "
        "-L\"$top/lib\" -Wl,-rpath,\"$top/lib\" -lbreakeven' '%s' @translated.c @translated",
        bin);
    g_autoptr(Run) run =
        breakeven("meter --out @metered -- sh -c '\"$0\" 100; \"$0\" 200; exit 7' @translated");
    g_autoptr(Results) results = results_load(scratch_path("metered"), NULL);

    CU_ASSERT_EQUAL(run->status, 7);
    ASSERT_CONTAINS(run->outcome->out, ": 164175.000\n");
    ASSERT_CONTAINS(run->outcome->err, "launches   2\n");
    REQUIRE(results != NULL && results->cells->len == 1);
    CU_ASSERT_EQUAL(((const Result *)results->cells->pdata[0])->counters[COUNTER_DOWNLOAD_BYTES],
                    2400);
}

SUITE(whole_programs, TEST(test_builds_without_openmp_are_told_of_one_thread),
      TEST(test_a_file_that_is_missing_or_unchecked_is_explained),
      TEST(test_numbers_are_told_from_text), TEST(test_each_difference_gets_its_status),
      TEST(test_nothing_outlives_a_cell), TEST(test_a_program_is_translated_and_metered),
      TEST(test_files_of_both_languages_make_one_program),
      TEST(test_a_program_gets_its_inputs_and_times_itself),
      TEST(test_manifests_may_launch_or_interpret),
      TEST(test_a_suite_has_files_and_flags_of_its_own), TEST(test_programs_are_swept_and_gated),
      TEST(test_bad_usage_names_its_cause), TEST(test_any_command_is_metered),
      TEST(test_the_meter_calls_no_function_of_the_program));
