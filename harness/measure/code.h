/* code.h: keeps what a variant made of a workload with the results, for the report to show. */
#pragma once

#include "harness/build/build.h"

/*
 * Stores the source, and the variant's own input or what its steps wrote, in `folder`. Returns
 * their digests by file name; there are none for a variant that only compiles the source.
 */
json_t *code_keep(const Build *build, const char *folder, GError **error);
