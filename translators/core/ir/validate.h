/* validate.h: checks the rules of ir.h, which passes and emitters rely on. */
#pragma once

#include "translators/core/ir/ir.h"

/* Fails on the first broken rule, naming the function and the source position. */
bool module_validate(const Module *module, GError **error);
