/* scratch.h: finds the arrays whose values nothing can read after a scop. */
#pragma once

#include "translators/c/program/scop.h"

/* Sets `is_scratch` for those parameters of its function. */
void scratch_mark(const Source *source, const Scop *scop);
