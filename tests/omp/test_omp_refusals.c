/* What `omp` cannot translate stays on the host, right, and with its line and reason. */
#include "tests/support.h"

#define FOR "#pragma omp parallel for\n"
#define EACH "for (int i = 0; i < n; i++) "

static const char prelude[] =
    "#include <stdlib.h>\n"
    "#ifdef _OPENMP\n#include <omp.h>\n#else\n#define omp_lock_t int\n#define "
    "omp_init_lock(lock)\n#define omp_set_lock(lock)\n#define omp_unset_lock(lock)\n#endif\n"
    "static int factorial(int k) { return k < 2 ? 1 : k * factorial(k - 1); }\n";

static const char *const cases[][2] = {
    { FOR EACH "a[i] = factorial(a[i] % 6);", "'factorial', which is recursive" },
    { FOR EACH "a[i] += getenv(\"-\") != NULL;", "it calls 'getenv', which is not defined here" },
    { "int (*f)(int) = abs;\n" FOR EACH "a[i] = f(-a[i] - 1);",
      "it calls a function through a pointer" },
    { FOR EACH "{ int row[i + 1]; row[i] = 1; a[i] += row[i]; }",
      "a size that is known before the loop" },
    { FOR EACH "{ int t[3] = { [1 ... 2] = 5 }; a[i] += t[2]; }", "this form of initialiser" },
    { FOR EACH "{ static int once = 3; a[i] += once; }", "'once' is static" },
    { FOR EACH "{ again: if (++a[i] % 3) goto again; }", "'goto'" },
    { FOR EACH "((char *)a)[4 * i] = 1;", "read as another type" },
    { FOR EACH "{ int t[1] = { 1 }, *p = t; if (i) p = a + i; a[i] += *p; }", "points into both" },
    { "int t[2][3] = { { 0 } };\n#pragma omp parallel for reduction(+ : t[1:1][1:2])\n" EACH
      "t[1][1] += a[i];\na[0] = t[1][1];",
      "takes a part of each row" },
    { FOR EACH "a[i] = (int)(a[i] * 1.5L);", "'long double'" },
    { "int at = 0;\n" FOR EACH "{\n#pragma omp critical\nif (a[i] > a[at] || (a[i] == a[at] && i < "
      "at)) at = i; }\na[0] = at;",
      "what the critical section does to 'at' is not a reduction" },
    { "int s = 1 << 30;\n" FOR EACH "{\n#pragma omp critical\ns = s / 2 + 1; }\na[0] = s;",
      "does to 's' is not a reduction" },
    { "short s[5000] = { 0 };\n" FOR EACH "{\n#pragma omp atomic\ns[a[i]]++; }\na[0] = s[a[1]];",
      "no atomic update of under 32 bits" },
    { "int before = 0;\n#pragma omp for\n" EACH "{ int own = a[i]; a[i] = before; before = own; }",
      "'before' may be each thread's own" },
    { "\n#pragma omp for\nfor (int i = 1; i < n; i++) a[i] = a[i - 1] + 1;",
      "'a' may be each thread's own" },
    { "#pragma omp parallel\n{\n#pragma omp for\n" EACH
      "a[i]++;\n#pragma omp single\n{\n#pragma omp task\na[0]++;\n}\n}",
      "the directive 'omp task'" },
    { "omp_lock_t lock; omp_init_lock(&lock);\n" FOR EACH
      "{ omp_set_lock(&lock); a[0]++; omp_unset_lock(&lock); }",
      "it calls 'omp_set_lock'" },
    { "int last[3];\n#pragma omp for\n" EACH "last[i % 3] = a[i];\n#pragma omp for\n" EACH
      "a[i] = last[i % 3] + a[i / 2] % 1;",
      "'last' may be each thread's own" },
    { "#pragma omp parallel sections\n{ a[0]++; }", "the directive 'omp parallel sections'" },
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

    CU_ASSERT(run_all_are(run, STATUS_OK, 1) && cell->partly_on_host);
    ASSERT_CONTAINS(cell->reason, "hard.c:10:");
    ASSERT_CONTAINS(cell->reason, "'omp parallel for' of line 13 runs on the host: it calls");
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
