/* errno_use.h: whether a file looks at the errno that math functions set. A device sets none. */
#pragma once

#include "signature/clang/unit.h"

/* `functions` has the CXCursors of all its definitions. */
bool functions_read_math_errno(const GArray *functions);
