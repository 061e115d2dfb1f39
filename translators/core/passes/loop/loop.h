/* loop.h: the passes that restructure loops. Each returns whether it changed anything. */
#pragma once

#include "translators/core/ir/ir.h"

bool pass_borders(Module *module);
bool pass_chains(Module *module);
bool pass_count(Module *module);
bool pass_fission(Module *module);
bool pass_hoist(Module *module);
bool pass_induction(Module *module);
bool pass_jam(Module *module);
bool pass_lanes(Module *module);
bool pass_logic(Module *module);
bool pass_modes(Module *module);
bool pass_promote(Module *module);
bool pass_scout(Module *module);
bool pass_strips(Module *module);
bool pass_unroll(Module *module);
bool pass_widen(Module *module);
bool pass_windows(Module *module);
