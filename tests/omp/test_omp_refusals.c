/* What `omp` cannot translate stays on the host, right, and with its line and reason. */
#include "tests/support.h"

#define FOR "#pragma omp parallel for\n"
#define EACH "for (int i = 0; i < n; i++) "

static const char prelude[] =
    "#include <assert.h>\n#include <stdio.h>\n#include <stdlib.h>\n"
    "#define ATOMIC _Pragma(\"omp atomic\")\n"
    "struct Pair { int a, b; };\nstatic int global;\n"
    "static int factorial(int k) { return k < 2 ? 1 : k * factorial(k - 1); }\n"
    "static int remember(int k) { global = 1; return k; }\n"
    "static int hidden(int *k) { ATOMIC *k += 1; return 1; }\n";

static const char *const cases[][2] = {
    { FOR EACH "a[i] = factorial(a[i] % 6);", "'factorial' is recursive" },
    { FOR EACH "if (a[i]++ < 0) puts(\"no\");", "it calls 'puts', which is not defined here" },
    { "int (*f)(int) = abs;\n" FOR EACH "a[i] = f(-a[i] - 1);", "a call through a pointer" },
    { FOR EACH "{ assert(i < n); a[i]++; }", "it calls '__assert_fail'" },
    { FOR EACH "a[i] += remember(i);", "may change the global 'global'" },
    { FOR EACH "hidden(a);", "a macro or _Pragma makes an OpenMP directive in 'hidden'" },
    { "int *p = a;\n" FOR EACH "p[i]++;", "the size of 'p' is not known" },
    { "a++;\n" FOR "for (int i = 0; i < n - 1; i++) a[i]++;", "the pointer 'a' is changed" },
    { "n--;\n" FOR "for (int i = 0; i <= n; i++) a[i]++;",
      "depends on 'n', which may have changed" },
    { "int m = n; { int n = 1;\n" FOR "for (int i = 0; i < m; i++) a[i] += n; }",
      "cannot be named where it stands" },
    { "int j;\n#pragma omp parallel for num_threads(1)\n" EACH "for (j = 0; j < 3; j++) a[i] += j;",
      "race on the shared 'j'" },
    { FOR EACH "{ struct Pair p = { 1, 2 }; a[i] += p.b; }", "a value of type 'struct Pair'" },
    { FOR EACH "{ int big[100000]; big[i] = 1; a[i] += big[i]; }", "over the limit of 32 KiB" },
    { FOR EACH "{ int row[n]; row[i] = 1; a[i] += row[i]; }", "needs a constant size" },
    { FOR EACH "{ int t[3] = { [2] = 5 }; a[i] += t[2]; }", "this form of initialiser" },
    { FOR EACH "{ static int once = 3; a[i] += once; }", "'once' is static" },
    { FOR EACH "{ if (i % 2) goto done; a[i]++; done:; }", "'goto' is not translated" },
    { FOR EACH "((char *)a)[4 * i] = 1;", "read as another type" },
    { FOR EACH "{ int t[1] = { 1 }, *p = t; if (i) p = a + i; a[i] += *p; }", "points into both" },
    { "int t[2][3] = { { 0 } };\n#pragma omp parallel for reduction(+ : t[1:1][1:2])\n" EACH
      "t[1][1] += a[i];\na[0] = t[1][1];",
      "takes a part of each row" },
    { FOR EACH "a[i] = (int)(a[i] * 1.5L);", "'long double'" },
    { FOR EACH "{\n#pragma omp critical\na[0]++; }", "the directive 'omp critical'" },
    { "short s = 0;\n" FOR EACH "{\n#pragma omp atomic\ns++; }\na[0] = s;",
      "no atomic update of under 32 bits" },
    { "int k = 0;\n#pragma omp parallel for lastprivate(k)\n" EACH "k = a[i];\na[0] = k + 1;",
      "the clause 'lastprivate'" },
    { "#pragma omp parallel\n{\n#pragma omp for\n" EACH "a[i]++;\n}",
      "the directive 'omp parallel'" },
};

/* One file holds them all, a function each, so that it is built and run once. */
static void test_loops_that_stay_on_the_host_are_right_and_reported(void)
{
    g_autoptr(GString) text = g_string_new(prelude);
    g_autoptr(GString) entry = g_string_new(NULL);

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_string_append_printf(text, "static void f%zu(int n, int a[n])\n{\n%s\n}\n", i,
                               cases[i][0]);
        g_string_append_printf(entry, "f%zu(n, all[%zu]);\n", i, i);
    }
    g_string_append_printf(text, "void hard(int n, int all[%zu][n])\n{\n%s}\n", G_N_ELEMENTS(cases),
                           entry->str);
    scratch_write("hard.c", text->str);
    g_autoptr(Run) run = breakeven("check @hard.c --size 37 --variant omp");
    const Result *cell = run_cell(run, "omp");

    CU_ASSERT(run_all_are(run, STATUS_OK, 1) && cell->partly_on_host &&
              cell->counters[COUNTER_LAUNCHES] == 0);
    ASSERT_CONTAINS(cell->reason, "hard.c:7:");
    ASSERT_CONTAINS(cell->reason, "'omp parallel for' of line 12 runs on the host: 'factorial'");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        ASSERT_CONTAINS(cell->reason, cases[i][1]);
    }
}

static void test_strict_makes_a_refusal_and_writes_nothing(void)
{
    scratch_write("io.c", "int putchar(int);\nvoid io(int n)\n{\n" FOR EACH "putchar(i);\n}");
    scratch_write("io-out.c", "precious");
    g_autoptr(Run) strict = breakeven("translate @io.c -o @io-out.c --strict");
    g_autofree char *kept = read_text(scratch_path("io-out.c"));
    g_autoptr(Run) lenient = breakeven("translate @io.c");

    CU_ASSERT(strict->status == 3 && lenient->status == 0);
    ASSERT_TEXT(kept, "precious");
    ASSERT_CONTAINS(strict->outcome->err, "io.c:5:29: warning: ");
    ASSERT_CONTAINS(strict->outcome->err,
                    "    5 | for (int i = 0; i < n; i++) putchar(i);\n      |     ");
}

static void test_a_file_without_directives_is_unsupported(void)
{
    scratch_write("plain.c", "int plain(const int a[2]) { return a[1]; }");
    g_autoptr(Run) run = breakeven("check @plain.c --variant omp");
    g_autoptr(Run) translation = breakeven("translate @plain.c");

    CU_ASSERT(run_all_are(run, STATUS_UNSUPPORTED, 1) && translation->status == 3);
    ASSERT_CONTAINS(run_cell(run, "omp")->reason, "plain.c: it has no '#pragma omp parallel for'");
}

SUITE(omp_refusals, TEST(test_loops_that_stay_on_the_host_are_right_and_reported),
      TEST(test_strict_makes_a_refusal_and_writes_nothing),
      TEST(test_a_file_without_directives_is_unsupported));
