/* Seeded random mixtures of host code and kernels, and random nests, compared with the reference.
 */
#include "tests/omp/grammar.h"
#include "tests/support.h"

#define FOR "\n#pragma omp parallel for\n"

/* $X and $Y are two different arrays. The arrays of `p` and `q` have no other names. */
static const Rule flow_rules[] = {
    { 'S', "$K" },
    { 'S', "$K" },
    { 'S', "$H" },
    { 'S', "$H" },
    { 'S', "if ($C) { $S $S }" },
    { 'S', "if ($C) { $S } else $S" },
    { 'S', "for (int t = 0; t < $N % 3 + 1; t++) { $S $J $S }" },
    { 'S', "for (int t = 0; t < a[$I] % 2 + 1 && t < 2; t++) $S" },
    { 'S', "switch (sum % 3) { case 0: $S case 1: $S break; default: $S }" },
    { 'J', "" },
    { 'J', "if ($C) break;" },
    { 'J', "if ($C) continue;" },
    { 'J', "if (sum % 11 == $N) return sum;" },
    { 'C', "sum % 2" },
    { 'C', "$X[$I] % 2" },
    { 'K', FOR "for (int i = 0; i < n; i++) $X[i] = $Y[n - 1 - i] + $N;" },
    { 'K', FOR "for (int i = $N; i < n - $N; i++) $X[i] = ($X[i] + $Y[i - 1]) % 1000;" },
    { 'K', FOR "for (int i = 0; i < n; i += 3) $X[i] = i;" },
    { 'K', FOR "for (int i = 0; i < n / 2; i++) if (p[i] % 2) b[2 * i] = $N;" },
    { 'K', "\n#pragma omp parallel for reduction(+ : sum)\nfor (int i = $N; i < n; i++) sum += "
           "$X[i] % 5;" },
    { 'K', "shift(n - $N, $X, $Y);" },
    { 'H', "$X[$I] = sum % 100;" },
    { 'H', "sum += $X[$I];" },
    { 'H', "sum += peek($X, $I);" },
    { 'H', "for (int i = $N; i < n / 2; i++) $X[i] = $Y[i] + 1;" },
    { 'H', "for (int i = 0; i < n; i++) $X[i] = i + $N;" },
    { 'H', "memcpy($X + $N, $Y, 8);" },
    { 'H', "{ int *kept = p; p = q; q = kept; }" },
    { 'H', "{ int few[9]; for (int i = 0; i < 9; i++) few[i] = sum % 9; shift(9, few, $X); }" },
    { 'I', "0" },
    { 'I', "n - 1" },
    { 'I', "n / 2" },
    { 'I', "sum % n" },
    { 'N', "1" },
    { 'N', "2" },
    { 'N', "5" },
    { 0, NULL },
};

static void test_host_code_and_kernels_in_any_order(void)
{
    enum { COUNT = 5 };
    static const char *const arrays[] = { "a", "b", "p", "q", NULL };
    g_autoptr(GRand) random = grammar_random();
    g_autoptr(GString) text = g_string_new(
        "#include <string.h>\nstatic int peek(const int *from, int at) { return from[at]; }\n"
        "static void shift(int n, const int *from, int *to)\n{" FOR
        "for (int i = 1; i < n; i++) to[i] = from[i - 1];\n}\n");

    for (int k = 0; k < COUNT; k++) {
        g_string_append_printf(
            text, "static int f%d(int n, int a[n], int b[n], int *p, int *q)\n{\nint sum = a[0];\n",
            k);
        grammar_expand(text, random, flow_rules, arrays, "$S\n$S\n$S\n$S\nreturn sum;\n}\n", 3);
    }
    g_string_append_printf(text,
                           "void flows(int n, int a[%1$d][n], int b[%1$d][n], int c[%1$d][n], int "
                           "d[%1$d][n], int sums[%1$d])\n{\n",
                           COUNT);
    for (int k = 0; k < COUNT; k++) {
        g_string_append_printf(text, "sums[%1$d] = f%1$d(n, a[%1$d], b[%1$d], c[%1$d], d[%1$d]);\n",
                               k);
    }
    scratch_write("flows.c", g_string_append(text, "}\n")->str);
    g_autoptr(Run) copy = breakeven("check @flows.c --size 16,41,50 --variant "
                                    "omp,omp:emit=hmpp,tests/omp/fixtures/discrete.ini");
    g_autoptr(Run) shared = breakeven("check @flows.c --size 41 --variant omp --memory shared");

    CU_ASSERT(run_all_are(copy, STATUS_OK, 9) && !run_cell(copy, "omp")->partly_on_host);
    CU_ASSERT(run_is_offloaded(shared));
}

/* An iteration of the parallel loop has `o` to itself, but its inner loops may depend on anything.
 */
static const Rule nest_rules[] = {
    { 'S', "for (int j = $L; j < $U; j++) { $T }" },
    { 'S', "for (int k = 1; k < n - 1; k++) for (int j = $L; j < $U; j++) $A" },
    { 'S', "for (int j = 1; j < n - 1; j++) o[i][0][j] = j; for (int k = 1; k < n - 1; k++) for "
           "(int j = 1; j < n - 1; j++) $A" },
    { 'T', "for (int k = 1; k < n - 1; k++) $A" },
    { 'T', "int s = v[j][i]; for (int k = 1; k < n - 1; k++) { s = (s + $E) % 1000; $A } "
           "o[i][$R][j] += s;" },
    { 'T', "o[i][0][j] = 1; for (int k = n - 2; k > 0; k--) if ($E % 2) $A" },
    { 'A', "o[i][k][j] = ($E + $E) % 1000;" },
    { 'A', "o[i][$R][j] = ($E + v[k][j]) % 1000;" },
    { 'A', "flat[(i * n + k) * n + j] = ($E + flat[(i * n + k - 1) * n + j + $D]) % 1000;" },
    { 'E', "v[k][j]" },
    { 'E', "v[k][j]" },
    { 'E', "o[i][k - 1][j]" },
    { 'E', "o[i][k + $D][j + $D]" },
    { 'E', "o[i][j][k]" },
    { 'L', "1" },
    { 'L', "i + 1" },
    { 'U', "n - 1" },
    { 'U', "n - 1 - i" },
    { 'R', "0" },
    { 'R', "n - 1" },
    { 'D', "0" },
    { 'D', "0" },
    { 'D', "1" },
    { 'D', "-1" },
    { 0, NULL },
};

static void test_shaping_keeps_what_inner_loops_carry(void)
{
    enum { COUNT = 10 };
    g_autoptr(GRand) random = grammar_random();
    g_autoptr(GString) text = g_string_new(
        "void shaped(int n, const int v[n][n], int o[3][n][n], int flat[3 * n * n])\n{\n");

    for (int k = 0; k < COUNT; k++) {
        grammar_expand(text, random, nest_rules, NULL, FOR "for (int i = 0; i < 3; i++) { $S }", 9);
    }
    scratch_write("shaped.c", g_string_append(text, "\n}\n")->str);
    g_autoptr(Run) run =
        breakeven("check @shaped.c --size 4,23,530 --rounds 1 --variant omp:shape=[cpu,gpu]");

    CU_ASSERT(run_is_offloaded(run));
}

SUITE(omp_flows, TEST(test_host_code_and_kernels_in_any_order),
      TEST(test_shaping_keeps_what_inner_loops_carry));
