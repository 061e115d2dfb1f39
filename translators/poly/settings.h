/* settings.h: poly's options, which the translator checks and the just-in-time compiler obeys. */
#pragma once

#include "translators/clang/choice.h"
#include "translators/core/access/distribution.h"
#include "translators/core/polyhedral/optimise.h"

/* The optimiser's liberties come first, in their own order. */
typedef enum {
    OPTION_TARGET = N_LIBERTIES,
    OPTION_SHAPE,
    OPTION_TUNE,
    OPTION_AHEAD,
    OPTION_ISL,
    OPTION_PLACEMENT,
    OPTION_BALANCE,
    OPTION_TRACE,
    N_OPTIONS
} Option;

extern const Choice poly_options[N_OPTIONS];

/* Returns "name=value" for each option, with spaces between. The caller frees it. */
char *settings_to_text(char *const *values);

bool settings_have(const char *text, Option option, const char *value);

/* Sets the liberties and isl's allowance. */
void settings_apply(const char *text, Goal *goal);

/* Has the optimiser leave each parallel loop whole, as a step that can be divided. */
void settings_keep_steps(Goal *goal);

bool settings_distribution(const char *text, Distribution *distribution, GError **error);
