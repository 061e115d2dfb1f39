/* loop.h: the passes that restructure loops. Each returns whether it changed anything. */
#pragma once

#include "translators/core/ir/ir.h"

bool pass_count_loops(Module *module);
bool pass_deepen_bands(Module *module);
bool pass_fission(Module *module);
bool pass_induction(Module *module);
bool pass_substitute_inductions(Module *module);
bool pass_interchange(Module *module);
bool pass_licm(Module *module);
bool pass_predictive_commoning(Module *module);
bool pass_scalar_replace(Module *module);
bool pass_skip_idle_strips(Module *module);
bool pass_speculate(Module *module);
bool pass_split_index_set(Module *module);
bool pass_unroll(Module *module);
bool pass_unroll_and_jam(Module *module);
bool pass_unroll_inner(Module *module);
bool pass_unroll_strips(Module *module);
bool pass_unswitch(Module *module);
bool pass_vectorise_calls(Module *module);
