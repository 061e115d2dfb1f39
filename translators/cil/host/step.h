/* step.h: what both run times' libraries share. */
#pragma once

#include "translators/cil/host/breakeven-managed.h"

/* The runner sets it as it starts. */
extern int (*managed_handler)(int step, const BeManagedArgument *arguments, int count);
