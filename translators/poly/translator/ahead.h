/* ahead.h: versions that are compiled while a file is translated, for its output to carry. */
#pragma once

#include "translators/c/program/scop.h"
#include "translators/poly/breakeven-poly.h"

/*
 * Returns the texts for `nest->compiled`, which the caller frees. There are none unless the file
 * shows the scop's sizes, and those give it enough work.
 */
GStrv ahead_compile(const Program *program, const Scop *scop, const BeNest *nest);
