/* fill.h: seeded inputs. The same seed, name and stream give the same values on every machine. */
#pragma once

#include "signature/size.h"

/* What mixed data may have that the default ranges lack. */
enum {
    TRAIT_SIGNS = 1 << 0,
    TRAIT_ZEROS = 1 << 1,
    TRAIT_SMALL = 1 << 2,
    TRAIT_LARGE = 1 << 3,
    ALL_TRAITS = (1 << 4) - 1,
};

/* Fills `count` elements at `memory` from the argument's range, or else its type's default. */
void fill_random(void *memory, size_t count, const Argument *argument, uint64_t seed,
                 unsigned stream);

/* Fills one part of the argument anew, which has neither its first nor its last element. */
void fill_part(char *memory, const Argument *argument, uint64_t seed, unsigned stream);

/* Gives `traits` to an argument that was filled from its type's default range. */
void fill_traits(char *memory, const Argument *argument, uint64_t seed, unsigned traits);

/* Moves each of the argument's reals up or down, by from half of `amount` to all, relatively. */
void fill_disturb(char *memory, const Argument *argument, uint64_t seed, double float_amount,
                  double double_amount);

/* Scrambles `state`, and adds `more` to that. */
uint64_t fill_mix(uint64_t state, uint64_t more);

/* Moves each real by some per cent. A whole number may be a count or an index, so at most it gains
 * a fraction. */
void fill_vary(char *memory, const Argument *argument, uint64_t seed, bool moves_whole_numbers);
