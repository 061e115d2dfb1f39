/* uniform.h: whether all threads of a team have the same value in a variable that each has its own
 * of. */
#pragma once

#include "translators/c/program/construct.h"
#include "translators/clang/ast/syntax.h"

/* It errs towards no. The loop is a worksharing one. */
bool variable_is_uniform(const Source *source, const Construct *loop, CXCursor variable);

/* Whether a plain loop of a team's has a counter, which each thread starts from a value of its own.
 */
bool loop_is_split_by_hand(const Source *source, const Construct *loop, const ForParts *parts);
