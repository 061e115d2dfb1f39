/* Putting numbers into a signature. */
#include "signature/search.h"
#include "tests/support.h"

static const char stencil[] = "#pragma breakeven size mini n=10 m=10 steps=1\n"
                              "#pragma breakeven size medium n=100, m=2*n, steps=5\n"
                              "#pragma breakeven size large n=1000 m=3000 steps=50\n"
                              "#pragma breakeven let scale = 1.0 / n\n"
                              "void k(int n, int m, int steps, double scale, float a[n][m]) {}";

/* `size` is a preset, a number or "awkward". Returns the values, or the error's message. */
static char *resolve(const char *text, const char *size, const char *set)
{
    g_autoptr(GPtrArray) notes = notes_new();
    g_autoptr(GError) error = NULL;

    CU_ASSERT(set == NULL || notes_parse(notes, NOTE_SET, set, "--set", NULL));
    g_autoptr(Signature) signature =
        signature_read(scratch_write("k.c", text), &(SignatureOptions){ .notes = notes }, &error);
    if (signature == NULL) {
        return g_strdup(error->message);
    }
    SizeChoice choice = g_str_equal(size, "awkward") ? search_awkward_size(signature, AWKWARD_TINY)
                        : g_ascii_isdigit(*size)
                            ? size_choose_number(signature, g_ascii_strtoll(size, NULL, 10))
                            : size_choose_preset(signature, size);
    g_autofree Size *resolved = size_resolve(signature, &choice, &error);
    return resolved != NULL ? size_to_text(resolved) : g_strdup(error->message);
}

static void test_presets_numbers_and_set_rank_in_that_order(void)
{
    static const char *const cases[][3] = {
        { "medium", NULL, "n=100,m=200,steps=5,scale=0.01" },
        { "bench", NULL, "n=1000,m=3000,steps=50,scale=0.001" },
        { "8", NULL, "n=8,m=8,steps=5,scale=0.125" },
        { "8", "m=n+1,steps=2,scale=n", "n=8,m=9,steps=2,scale=8" },
        { "medium", "n=4", "n=4,m=8,steps=5,scale=0.25" },
        { "awkward", NULL, "n=11,m=13,steps=1,scale=0.090909090909090912" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *values = resolve(stencil, cases[i][0], cases[i][1]);

        ASSERT_TEXT(values, cases[i][2]);
    }
}

static void test_impossible_sizes_are_refused(void)
{
    static const char *const cases[][3] = {
        { "small", NULL, "'n' has no value at size 'small'" },
        { "3000000000", NULL, "3000000000 does not fit 'n', which has type 'int'" },
        { "2000000000", NULL, "the size of 'a' overflows" },
        { "medium", "m=-1", "'a' would have an extent of -1" },
        { "medium", "n=2.5", "2.5 does not fit 'n'" },
        { "medium", "n=m", "defined in terms of itself" },
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *message = resolve(stencil, cases[i][0], cases[i][1]);

        ASSERT_CONTAINS(message, cases[i][2]);
    }
}

static void test_awkward_sizes_satisfy_every_requirement(void)
{
    static const char text[] = "#pragma breakeven require n % 4 == 0 && m % 7 == 0\n"
                               "void k(int n, int m, float a[n][m]) {}";
    g_autofree char *awkward = resolve(text, "awkward", NULL);
    g_autofree char *refused = resolve(text, "10", NULL);

    ASSERT_TEXT(awkward, "n=16,m=21");
    ASSERT_CONTAINS(refused, "n=10,m=10 does not satisfy 'require n % 4 == 0 && m % 7 == 0'");
}

static void test_awkward_sizes_make_no_extent_negative(void)
{
    g_autofree char *awkward = resolve(
        "void k(int n, int taps, float h[taps], float y[n - taps + 1]) {}", "awkward", NULL);

    ASSERT_TEXT(awkward, "n=113,taps=41");
}

SUITE(size, TEST(test_awkward_sizes_make_no_extent_negative),
      TEST(test_presets_numbers_and_set_rank_in_that_order),
      TEST(test_impossible_sizes_are_refused), TEST(test_awkward_sizes_satisfy_every_requirement));
