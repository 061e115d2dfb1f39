/* programs.h: builds a C++ fixture as it is and translated, and compares what the two print. */
#pragma once

#include "tests/support.h"

#define FIXTURES "tests/image/fixtures/"

/* Each line is a word and some numbers. The first of those may differ by rounding. */
bool prints_the_same(const char *text, const char *wanted);

/* Runs the program `@built`, whose output is longer than an Outcome keeps, and sets `out` to that.
 */
Outcome *run_built(const char *environment, char **out);

/* `name` is a path from FIXTURES. `flags` are for headers, and `libs` for the linker. */
typedef struct {
    const char *name;
    const char *flags;
    const char *libs;
} Fixture;

char *output_of_original(Fixture fixture);

/* Returns what the translator and the program said on stderr. The caller frees it. */
char *run_translated(Fixture fixture, const char *variant, const char *environment,
                     const char *wanted);

/* For each line of the fixture with `marker`, `text` has one about it with `part`, or the rest of
 * that line. */
void check_marked_lines(const char *name, const char *marker, const char *text, const char *part);

/* Checks that its marked lines are offloaded, also as it runs, and that it prints the same. */
void check_offloaded(Fixture fixture, const char *const *variants);
