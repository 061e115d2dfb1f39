/* errno_use.h: whether a file looks at the errno that math functions set. A device sets none. */
#pragma once

#include "signature/clang/unit.h"

bool unit_reads_math_errno(const Unit *unit);
