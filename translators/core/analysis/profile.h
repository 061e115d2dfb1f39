/* profile.h: how a module's kernels would use a GPU, worked out by following one warp. */
#pragma once

#include "translators/core/ir/ir.h"

/*
 * Appends, for each kernel that the entry launches, its work-items, its local memory, and the
 * strides of neighbouring work-items. `values` has a constant Expr for some of the entry's
 * parameters, and `labels` a name or NULL for each.
 */
void profile_append(GString *out, const char *indent, Module *module, GHashTable *values,
                    const char *const *labels);
