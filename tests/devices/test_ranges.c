/* Sets of addresses, against the same sets as bits. */
#include "devices/base/ranges.h"
#include "tests/omp/grammar.h"
#include "tests/support.h"

#include <string.h>

static Ranges *set_of(guint64 bits)
{
    Ranges *set = ranges_new();

    for (uintptr_t i = 0; i < 64; i++) {
        ranges_add(set, (Range){ i, i + (bits >> i & 1) });
    }
    return set;
}

static bool is_set_of(const Ranges *set, guint64 bits)
{
    g_autoptr(Ranges) wanted = set_of(bits);

    return set->len == wanted->len &&
           (set->len == 0 || memcmp(set->data, wanted->data, set->len * sizeof(Range)) == 0);
}

/* Some have many short ranges, and some a few long ones. */
static guint64 random_bits(GRand *random)
{
    int longest = 1 << g_rand_int_range(random, 1, 8);
    guint64 bits = g_rand_boolean(random) ? G_MAXUINT64 : 0;

    for (int at = 0; (at += g_rand_int_range(random, 1, longest + 1)) < 64;) {
        bits ^= G_MAXUINT64 << at;
    }
    return bits;
}

static void test_union_intersection_and_difference(void)
{
    g_autoptr(GRand) random = grammar_random();
    int n_wrong = 0;

    for (int i = 0; i < 5000; i++) {
        guint64 a = random_bits(random);
        guint64 b = random_bits(random);
        g_autoptr(Ranges) first = set_of(a);
        g_autoptr(Ranges) second = set_of(b);
        g_autoptr(Ranges) common = ranges_common(first, second);
        g_autoptr(Ranges) rest = ranges_without(first, second);

        n_wrong += !is_set_of(common, a & b) || !is_set_of(rest, a & ~b) ||
                   ranges_meet(first, second) != ((a & b) != 0);
        ranges_add_all(first, second);
        n_wrong += !is_set_of(first, a | b);
    }
    CU_ASSERT_EQUAL(n_wrong, 0);
}

SUITE(ranges, TEST(test_union_intersection_and_difference));
