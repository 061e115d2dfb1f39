/* Nests that run as written while their versions are made. */
#include "harness/base/paths.h"
#include "tests/support.h"

#include <string.h>

/* It prints a sum, the call from which a version was loaded, or -1, and whether it has a child. */
static const char program[] =
    "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <sys/wait.h>\n#include "
    "<unistd.h>\n"
    "void product(int n, int a[restrict n][n], int b[restrict n][n]) {\n"
    "    for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) {\n"
    "        b[i][j] = 0;\n"
    "        for (int k = 0; k < n; k++) b[i][j] += a[i][k] * a[k][j];\n"
    "    }\n}\n"
    "static int has_version(void) {\n"
    "    char line[999]; int has = 0; FILE *maps = fopen(\"/proc/self/maps\", \"r\");\n"
    "    while (fgets(line, sizeof line, maps)) has |= !!strstr(line, \"memfd:breakeven-poly\");\n"
    "    return fclose(maps), has;\n}\n"
    "int main(int argc, char **argv) {\n"
    "    int n = atoi(argv[1]), calls = atoi(argv[2]), *a = malloc(4 * n * n), *b = malloc(4 * n * "
    "n), call = 0;\n"
    "    for (int i = 0; i < n * n; i++) a[i] = 1, b[i] = rand();\n"
    "    while (product(n, (void *)a, (void *)b), !has_version() && ++call < calls) usleep(call > "
    "10 ? 400000 : 0);\n"
    "    printf(\"%d %s %d\\n\", b[n * n - 1], call == calls ? \"never\" : call > 0 ? \"later\" : "
    "\"first\", wait(NULL) >= 0);\n}\n";

static bool prints(const char *cache, const char *arguments, const char *wanted)
{
    g_autoptr(Outcome) run =
        run_program("env -u BREAKEVEN_WAIT BREAKEVEN_CACHE_DIR=@%s @product %s", cache, arguments);

    return text_matches(run->out, wanted, true) && text_matches(run->err, "", true);
}

static bool has_entry(const char *cache)
{
    g_autofree char *pattern =
        g_strconcat(scratch_path(cache),
                    "/*/????????????????????????????????????????????????????????????????", NULL);

    for (int turn = 0; turn < 600; turn++) {
        g_autoptr(GPtrArray) found = paths_glob(pattern);

        if (found->len > 0) {
            return true;
        }
        g_usleep(50000);
    }
    return false;
}

static void test_a_call_waits_for_the_compiler_only_if_that_pays(void)
{
    scratch_write("product.c", program);
    g_autoptr(Outcome) built =
        run_program("build/bin/breakeven cc --variant poly -O2 -w @product.c -o @product");

    REQUIRE(outcome_succeeded(built));
    CU_ASSERT(prints("brief", "200 1", "200 never 0\n"));
    CU_ASSERT(has_entry("brief") && prints("brief", "200 1", "200 first 0\n"));
    CU_ASSERT(prints("repeated", "200 150", "200 later 0\n"));
    CU_ASSERT(prints("long", "1600 1", "1600 first 0\n"));
}

static bool builds_with(const char *variant, const char *flags)
{
    g_autoptr(Outcome) built = run_program("env BREAKEVEN_CACHE_DIR=@building build/bin/breakeven "
                                           "cc --variant %s %s -w @known.c -o @product",
                                           variant, flags);

    return outcome_succeeded(built);
}

static void test_sizes_that_the_file_shows_are_compiled_for_while_translating(void)
{
    g_autoptr(GString) known = g_string_new(program);

    g_string_replace(known, "int n = atoi(argv[1]),", "int half = 100, n = half * 2,", 1);
    scratch_write("known.c", known->str);
    CU_ASSERT(builds_with("poly", "-O2") && prints("empty", "0 1", "200 first 0\n"));
    CU_ASSERT(builds_with("poly", "-O2 -march=native") && prints("empty", "0 1", "200 first 0\n"));

    /* That version is for the threads that the translator saw. */
    g_autoptr(Outcome) elsewhere = run_program(
        "env -u BREAKEVEN_WAIT BREAKEVEN_CACHE_DIR=@other OMP_NUM_THREADS=%u @product 0 1",
        g_get_num_processors() + 1);

    ASSERT_TEXT(elsewhere->out, "200 never 0\n");
    CU_ASSERT(builds_with("poly:ahead=no", "-O2") && prints("none", "0 1", "200 never 0\n"));
    CU_ASSERT(has_entry("other") && has_entry("none"));
}

/* The version alone goes wrong, so the harness has to get to it, whichever the command. */
static void test_the_harness_measures_and_checks_the_version(void)
{
    scratch_write("skip.c", "int be_entry(void) { return 1; }\n");
    scratch_write("bad-cc", "#!/bin/sh\nwhile [ \"$1\" != -o ]; do shift; done\nexec cc -shared "
                            "-fPIC \"${0%/*}/skip.c\" -o \"$2\"\n");
    g_autoptr(Outcome) made = run_program("chmod +x @bad-cc");
    g_autoptr(Run) run = breakeven("BREAKEVEN_WAIT= BREAKEVEN_CC=@bad-cc run gemm --size small "
                                   "--variant poly --processes 1 --warmup 0 --rounds 1");
    g_autoptr(Run) checked =
        breakeven("BREAKEVEN_WAIT= BREAKEVEN_CC=@bad-cc check gemm --size small --variant poly");

    CU_ASSERT(outcome_succeeded(made) && run_all_are(run, STATUS_WRONG, 1));
    CU_ASSERT_PTR_NULL(strstr(run_cell(run, "poly")->reason, "in call 1"));
    ASSERT_CONTAINS(run_cell(checked, "poly")->reason, "in call 1");
}

SUITE(poly_background, TEST(test_a_call_waits_for_the_compiler_only_if_that_pays),
      TEST(test_sizes_that_the_file_shows_are_compiled_for_while_translating),
      TEST(test_the_harness_measures_and_checks_the_version));
