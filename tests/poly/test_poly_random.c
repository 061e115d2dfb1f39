/* Seeded random affine nests, optimised for each target and compared with the reference. */
#include "tests/omp/grammar.h"
#include "tests/support.h"

#define PICK(random, list) (list)[g_rand_int_range(random, 0, G_N_ELEMENTS(list))]
#define N_FUNCTIONS 5
#define MAX_DEPTH 3

/* Every counter stays within 2 and n + 1, and every array has n + 4 elements along each edge. */
typedef struct {
    GString *out;
    GRand *random;
    int depth;
    int n_scalars;
    int scalar; /* the one that may be used here, or 0 */
} Writer;

static bool one_in(const Writer *writer, int count)
{
    return g_rand_int_range(writer->random, 0, count) == 0;
}

static char any_counter(const Writer *writer)
{
    return (char)('i' + g_rand_int_range(writer->random, 0, writer->depth));
}

static void append_subscript(const Writer *writer, char counter, bool is_plain)
{
    static const char *const near[] = { "%c", "%c", "%c", "%c - 1", "%c + 1", "%c + 2", "%c - 2" };
    static const char *const far[] = { "n + 3 - %c", "%c / 2", "%c %% 3", "3" };

    g_string_append_c(writer->out, '[');
    g_string_append_printf(writer->out,
                           is_plain             ? "%c"
                           : one_in(writer, 12) ? PICK(writer->random, far)
                                                : PICK(writer->random, near),
                           counter);
    g_string_append_c(writer->out, ']');
}

static void append_element(const Writer *writer, bool is_plain)
{
    char first = any_counter(writer);
    char second = any_counter(writer);

    while (writer->depth > 1 && first == second && !one_in(writer, 20)) {
        second = any_counter(writer);
    }
    if (one_in(writer, writer->depth > 1 ? 6 : 2)) {
        g_string_append_c(writer->out, one_in(writer, 2) ? 'u' : 'v');
    } else {
        g_string_append_c(writer->out, (char)('A' + g_rand_int_range(writer->random, 0, 4)));
        append_subscript(writer, one_in(writer, 5) ? MAX(first, second) : MIN(first, second),
                         is_plain);
    }
    append_subscript(writer,
                     writer->out->str[writer->out->len - 1] == ']' && one_in(writer, 5)
                         ? MIN(first, second)
                         : MAX(first, second),
                     is_plain);
}

/* W is written and R read, S is the scalar, and c a counter. X, Y and Z are the three counters. */
static void append_form(const Writer *writer, const char *form)
{
    int turn = g_rand_int_range(writer->random, 0, MAX_DEPTH);

    for (; *form != '\0'; form++) {
        if (*form != '$') {
            g_string_append_c(writer->out, *form);
        } else if (*++form == 'S' && writer->scalar > 0) {
            g_string_append_printf(writer->out, "s%d", writer->scalar);
        } else if (*form == 'c' || *form == 'M') {
            g_string_append_c(writer->out,
                              *form == 'c' ? any_counter(writer)
                                           : (char)('A' + g_rand_int_range(writer->random, 0, 4)));
        } else if (*form >= 'X' && *form <= 'Z') {
            g_string_append_c(writer->out, (char)('i' + (*form - 'X' + turn) % MAX_DEPTH));
        } else {
            append_element(writer, *form == 'W' && !one_in(writer, 5));
        }
    }
}

static void append_statement(const Writer *writer)
{
    static const char *const guards[] = { "if (($c + $c) % 3 != 1) ", "if ($c <= $c + 1) ",
                                          "if ($c / 4 != n / 8) ", "if (IS_ODD($R)) " };
    static const char *const stores[] = { "$W = MIX($R, $R);\n",   "$W = MIX($R, $S);\n",
                                          "$W += TERM($R, $R);\n", "$S += TERM($R, $R);\n",
                                          "$S = MIX($S, $R);\n",   "total[0] += TERM($R, $R);\n" };
    static const char *const products[] = {
        "$M[$X][$Y] += TERM($M[$X][$Z], $M[$Z][$Y]);\n",
        "$M[$X][$Y] += TERM($M[$Z][$X], $M[$Y][$Z]);\n",
        "$M[$Y][$X] -= TERM($M[$X][$Z + 1], $M[$Y - 1][$Z]);\n"
    };
    bool is_product = writer->depth == MAX_DEPTH && !one_in(writer, 3);

    append_form(writer, one_in(writer, 7) ? PICK(writer->random, guards) : "");
    append_form(writer, is_product ? PICK(writer->random, products) : PICK(writer->random, stores));
}

static void append_head(const Writer *writer)
{
    static const char *const whole[] = { "2", "n + 1" };
    char counter = (char)('i' + writer->depth);
    int tied = writer->depth > 0 && one_in(writer, 3) ? g_rand_int_range(writer->random, 0, 2) : -1;
    g_autofree char *outer = tied >= 0
                                 ? g_strdup_printf("%c %c %d", any_counter(writer), "+-"[tied],
                                                   g_rand_int_range(writer->random, 0, 2))
                                 : NULL;
    const char *low = tied == 0 ? outer : whole[0];
    const char *high = tied == 1 ? outer : whole[1];
    int step = one_in(writer, 10) ? 2 : 1;

    if (one_in(writer, 6)) {
        g_string_append_printf(writer->out, "for (int %c = %s; %c >= %s; %c -= %d) {\n", counter,
                               high, counter, low, counter, step);
    } else {
        g_string_append_printf(writer->out, "for (int %c = %s; %c <= %s; %c += %d) {\n", counter,
                               low, counter, high, counter, step);
    }
}

static void append_loop(Writer *writer, int deepest)
{
    int outer_scalar = writer->scalar;

    append_head(writer);
    writer->depth++;
    if (one_in(writer, 4)) {
        g_string_append_printf(writer->out, "T s%d = ", ++writer->n_scalars);
        append_form(writer, "$R;\n");
        writer->scalar = writer->n_scalars;
    }
    for (int count = one_in(writer, 3) ? 2 : 1, i = 0; i < count; i++) {
        if (writer->depth < deepest && (count == 1 || !one_in(writer, 3))) {
            append_loop(writer, deepest);
        } else {
            append_statement(writer);
        }
    }
    append_form(writer, writer->scalar != outer_scalar ? "$W = MIX($S, $R);\n}\n" : "}\n");
    writer->scalar = outer_scalar;
    writer->depth--;
}

static const char *write_program(GRand *random, const char *prologue, bool has_steps)
{
    static const char params[] =
        "int n, T A[%s][n + 4][n + 4], T B[%s][n + 4][n + 4], T C[%s][n + 4][n + 4], T D[%s][n + "
        "4][n + 4], T u[%s][n + 4], T v[%s][n + 4], T total[%s][1]";
    g_autoptr(GString) text = g_string_new(prologue);
    g_autoptr(GString) own = g_string_new(params);
    g_autoptr(GString) all = g_string_new(params);
    Writer writer = { .out = text, .random = random };

    g_string_replace(own, "[%s]", "", 0);
    g_string_replace(all, "%s", G_STRINGIFY(N_FUNCTIONS), 0);
    for (int f = 0; f < N_FUNCTIONS; f++) {
        g_string_append_printf(text, "static void f%d(%s)\n{\n%s{\n", f, own->str,
                               has_steps ? "for (int t = 0; t < 9; t++) " : "");
        for (int count = g_rand_int_range(random, 1, 3); count > 0; count--) {
            append_loop(&writer, has_steps                            ? 2
                                 : g_rand_int_range(random, 2, 5) > 2 ? MAX_DEPTH
                                                                      : 2);
        }
        g_string_append(text, "}\n}\n");
    }
    g_string_append_printf(text, "void nests(%s)\n{\n", all->str);
    for (int f = 0; f < N_FUNCTIONS; f++) {
        g_string_append_printf(text,
                               "f%d(n, A[%d], B[%d], C[%d], D[%d], u[%d], v[%d], total[%d]);\n", f,
                               f, f, f, f, f, f, f);
    }
    return scratch_write("nests.c", g_string_append(text, "}\n")->str);
}

/* Any change of order shows in these. */
static const char integers[] = "typedef unsigned T;\n#define MIX(a, b) (3 * (a) + (b) + "
                               "1)\n#define TERM(a, b) ((a) * (b))\n#define IS_ODD(a) ((a) & 1)\n";

/* These stay near 1, and no test depends on their rounding. */
static const char reals[] =
    "typedef double T;\n#define MIX(a, b) (0.3 * (a) + 0.6 * (b) + 0.1)\n#define TERM(a, b) (1e-7 "
    "* (a) * (b))\n#define IS_ODD(a) ((a) > 0.71234567)\n";

static void check_program(const char *path, int n, const char *variants, unsigned n_variants)
{
    g_autoptr(Run) run = breakeven("check @nests.c --set n=%d --variant %s", n, variants);
    bool is_right = run_all_are(run, STATUS_OK, n_variants);

    for (guint i = 0; i < run->results->cells->len; i++) {
        const char *reason = ((const Result *)run->results->cells->pdata[i])->reason;

        is_right =
            is_right && (*reason == '\0' ||
                         text_matches(reason, "none of its loops can run in parallel", false));
    }
    CU_ASSERT(is_right);
    if (!is_right) {
        g_autofree char *text = read_text(path);

        printf("\nWith n = %d:\n%s", n, text);
    }
}

static void test_nests_of_integers(void)
{
    g_autoptr(GRand) random = grammar_random();

    check_program(write_program(random, integers, false), g_rand_int_range(random, 90, 130),
                  "poly:target=cpu,poly:target=opencl:shape=[cpu,gpu]", 3);
}

static void test_nests_of_reals(void)
{
    g_autoptr(GRand) random = grammar_random();

    g_rand_int(random);
    check_program(write_program(random, reals, false), g_rand_int_range(random, 90, 130),
                  "poly:target=cpu:reassociate=[yes,no]", 2);
}

/* These arrays are too large for the cache, so time steps are tiled. */
static void test_nests_in_time_steps(void)
{
    g_autoptr(GRand) random = grammar_random();

    check_program(write_program(random, g_rand_boolean(random) ? integers : reals, true),
                  g_rand_int_range(random, 600, 700), "poly:target=cpu", 1);
}

SUITE(poly_random, TEST(test_nests_of_integers), TEST(test_nests_of_reals),
      TEST(test_nests_in_time_steps));
