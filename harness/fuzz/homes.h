/* homes.h: where the arrays of a whole program live. */
#pragma once

#include "harness/fuzz/writer.h"

/* `array` is one of fuzzed_arrays. */
Home home_choose(Writer *writer, Gene gene, const Variable *array, bool has_aliases);

bool home_is_at_file_scope(const Home *home);

/* Each writes what the array needs, if anything: at file scope, and before its first use. */
void home_declare(Writer *writer, const Variable *array);
void home_allocate(Writer *writer, const Variable *array);

/* Returns the declaration of `name`, as something that can refer to the array. */
const char *spell_pointer(Writer *writer, const Variable *array, const char *name);
const char *spell_parameter(Writer *writer, const Variable *array);
