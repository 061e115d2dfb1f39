/* grammar.h: makes random C from rules. */
#pragma once

#include <glib.h>

/* `$` and the symbol may become the text. A list of them ends with a NULL text. */
typedef struct {
    char symbol;
    const char *text;
} Rule;

/* Set BREAKEVEN_TEST_SEED to try other programs. */
GRand *grammar_random(void);

/*
 * Appends `text`, expanded. Below `depth`, a symbol takes no rule that has it again. Within one
 * rule, $X and $Y are two different `names`.
 */
void grammar_expand(GString *out, GRand *random, const Rule *rules, const char *const *names,
                    const char *text, int depth);
