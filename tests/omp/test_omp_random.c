/* Seeded random programs without undefined behaviour, translated and compared with the reference.
 */
#include "tests/omp/grammar.h"
#include "tests/support.h"

#define PICK(random, list) (list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]

static const char *const types[] = { "signed char", "unsigned char", "short", "unsigned short",
                                     "int",         "unsigned",      "long",  "unsigned long" };

/* Each E in a form is an expression, and each T a type. What could overflow is done unsigned. */
static void append_expression(GString *out, GRand *random, int depth)
{
    static const char *const leaves[] = { "v[i]", "b[i]",   "i",   "3",  "-7",
                                          "255",  "40000u", "-1L", "'x'" };
    static const char *const forms[] = {
        "(T)E",
        "(T)E",
        "(E + 0ul + E)",
        "(0u - (unsigned)E)",
        "((unsigned)E * (unsigned)E)",
        "((short)E - (short)E)",
        "(E / (E % 9 + 10))",
        "(E % (2 + (E & 7)))",
        "(E >> (E & 15))",
        "((unsigned)E << (E & 31))",
        "(E & E)",
        "(E | E)",
        "(E ^ E)",
        "~E",
        "!E",
        "(E < E)",
        "(E >= E)",
        "(E == E)",
        "(E && E)",
        "(E || E)",
        "(E ? E : E)",
        "(_Bool)E",
        "-(signed char)E",
    };

    for (const char *at = depth > 0 ? PICK(random, forms) : PICK(random, leaves); *at != '\0';
         at++) {
        if (*at == 'E') {
            g_string_append_c(out, ' ');
            append_expression(out, random, g_rand_int_range(random, MAX(depth - 2, 0), depth));
        } else if (*at == 'T') {
            g_string_append(out, PICK(random, types));
        } else {
            g_string_append_c(out, *at);
        }
    }
}

static void test_integer_expressions(void)
{
    enum { COUNT = 150 };
    g_autoptr(GRand) random = grammar_random();
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(
        text,
        "void mixed(int n, const short v[n], const unsigned char b[n], long out[n][%d])\n{\n"
        "#pragma omp parallel for\nfor (int i = 0; i < n; i++) {\n",
        COUNT);
    for (int k = 0; k < COUNT; k++) {
        g_string_append_printf(text, "{ %s t = v[i]; t %s= ", PICK(random, types),
                               k % 2 ? "^" : "");
        append_expression(text, random, 4);
        g_string_append_printf(text, "; out[i][%d] = t; }\n", k);
    }
    scratch_write("mixed.c", g_string_append(text, "}\n}\n")->str);
    g_autoptr(Run) run = breakeven("check @mixed.c --size 300 --variant omp");
    CU_ASSERT(run_is_offloaded(run));
}

/* The counter stays within 5 to 115, and n is at most 100, so every type holds it. */
static void append_loop(GString *out, GRand *random, char counter, const char *type,
                        bool steps_by_one)
{
    int stride = steps_by_one ? 1 : g_rand_int_range(random, 1, 5);
    int low = g_rand_int_range(random, 10, 14);
    const char *equal = g_rand_boolean(random) ? "=" : "";

    if (!steps_by_one && g_rand_boolean(random)) {
        g_string_append_printf(out, "for (%s %c = n + 10; %d <%s %c; %c -= %d)\n", type, counter,
                               low, equal, counter, counter, stride);
    } else {
        g_string_append_printf(out, "for (%s %c = %d; %c <%s n + 10; %c = %c + %d)\n", type,
                               counter, low, counter, equal, counter, counter, stride);
    }
}

static void append_border_test(GString *out, GRand *random)
{
    static const char *const relations[] = { "<", "<=", ">", ">=", "==", "!=" };
    static const char *const moving[] = { "j", "j - 2", "3 + j" };
    static const char *const fixed[] = { "11",    "14",     "0",       "500",
                                         "n + 8", "n + 10", "n - 200", "(int)i" };
    const char *sides[] = { PICK(random, moving), PICK(random, fixed) };
    int left = g_rand_int_range(random, 0, 2);

    g_string_append_printf(out, "(%s %s %s ? %d : 0) + ", sides[left], PICK(random, relations),
                           sides[1 - left], g_rand_int_range(random, 1, 1000));
}

static void test_loop_bounds_and_border_tests(void)
{
    enum { COUNT = 8 };
    g_autoptr(GRand) random = grammar_random();
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "void nests(int n, int hits[%d][120][120])\n{\n", COUNT);
    for (int k = 0; k < COUNT; k++) {
        bool has_borders = k % 2 == 0;

        g_string_append_printf(text, "#pragma omp parallel for collapse(%d)\n", k / 2 % 2 + 1);
        append_loop(text, random, 'i', PICK(random, types), false);
        append_loop(text, random, 'j', has_borders ? "int" : PICK(random, types), has_borders);
        g_string_append_printf(text, "hits[%d][i][j] += ", k);
        for (int test = 0; has_borders && test < 3; test++) {
            append_border_test(text, random);
        }
        g_string_append(text, "1;\n");
    }
    scratch_write("nests.c", g_string_append(text, "}\n")->str);
    for (int n = 0; n <= 100; n = 3 * n + 1) {
        g_autoptr(Run) run =
            breakeven("check @nests.c --set n=%d --variant omp:shape=[cpu,gpu]", n);

        CU_ASSERT(n < 4 ? run_all_are(run, STATUS_OK, 2) : run_is_offloaded(run));
    }
}

SUITE(omp_random, TEST(test_integer_expressions), TEST(test_loop_bounds_and_border_tests));
