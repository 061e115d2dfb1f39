/* param.h: reads one parameter of an entry from its declaration. */
#pragma once

#include "signature/signature.h"

/* Each returns a Param that the caller frees with param_free(). */
Param *param_read(const Unit *unit, CXCursor declaration, const GPtrArray *notes, GError **error);
Param *param_read_result(const Unit *unit, CXCursor function, GError **error);

void param_free(Param *param);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Param, param_free)
