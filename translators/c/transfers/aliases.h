/* aliases.h: the points-to sets of a C program, as the alias analysis of mod/ref. */
#pragma once

#include "translators/c/program/program.h"
#include "translators/frontend/analysis/mod_ref.h"

/* The caller frees the result with mod_ref_analysis_free(). */
ModRefAnalysis *program_mod_ref(const Program *program);

/* Returns the alias class, or NO_ALIAS_CLASS if no memory of it may be on the device. */
int alias_class_if_held(const Program *program, int alias_class);

/* Whether the variable's own bytes may be on the device. */
bool variable_may_be_held(const Program *program, CXCursor variable);

/* Whether a destructor runs as it ends, which may free memory or read it. */
bool variable_may_free(const Program *program, CXCursor variable);
