/* tools.h: describes the programs and files that a build used, for its records. */
#pragma once

#include "results/base/json.h"

/* Returns a list with the `path`, `version` and `sha256` of each of `paths`. It is thread-safe. */
json_t *tools_describe(const GPtrArray *paths);
