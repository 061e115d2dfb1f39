/* Expands rules at random. */
#include "tests/omp/grammar.h"

#include <string.h>

GRand *grammar_random(void)
{
    const char *seed = g_getenv("BREAKEVEN_TEST_SEED");

    return g_rand_new_with_seed(seed != NULL ? (guint32)g_ascii_strtoull(seed, NULL, 10) : 1);
}

static const char *choose(GRand *random, const Rule *rules, char symbol, int depth)
{
    const char *chosen = "";
    int seen = 0;

    for (; rules->text != NULL; rules++) {
        if (rules->symbol == symbol &&
            (depth > 0 || strstr(rules->text, (char[]){ '$', symbol, '\0' }) == NULL) &&
            g_rand_int_range(random, 0, ++seen) == 0) {
            chosen = rules->text;
        }
    }
    return chosen;
}

void grammar_expand(GString *out, GRand *random, const Rule *rules, const char *const *names,
                    const char *text, int depth)
{
    int count = names != NULL ? (int)g_strv_length((char **)names) : 2;
    int x = g_rand_int_range(random, 0, count);
    int y = (x + g_rand_int_range(random, 1, count)) % count;

    for (; *text != '\0'; text++) {
        if (*text != '$') {
            g_string_append_c(out, *text);
            continue;
        }
        text++;
        if ((*text == 'X' || *text == 'Y') && names != NULL) {
            g_string_append(out, names[*text == 'X' ? x : y]);
        } else {
            grammar_expand(out, random, rules, names, choose(random, rules, *text, depth - 1),
                           depth - 1);
        }
    }
}
