/* pipelines.h: the tables of passes that translators share. */
#pragma once

#include "translators/core/passes/driver.h"
#include "translators/core/passes/kernel/kernel.h"
#include "translators/core/passes/loop/loop.h"
#include "translators/core/passes/scalar/scalar.h"

/* An entry of a table, which simplifies values and branches as far as that goes. */
extern const Pass passes_for_cleaning[];
#define CLEAN_UP REPEAT(32, passes_for_cleaning)

/* What takes host functions with parallel loops to what the OpenCL and host emitters need. */
extern const Pass *const passes_for_shape[N_SHAPES];

/* The same for what optimise() leaves: for a device, or for emit_threads(). */
extern const Pass *const passes_after_optimising[N_SHAPES];
extern const Pass passes_for_threads[];

/* For emit_threads() too, from loops that the optimiser has not had. */
extern const Pass passes_for_own_loops_on_threads[];
