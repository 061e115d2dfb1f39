/* shards.h: whether some folders hold all of a sharded campaign, once. */
#pragma once

#include "results/record/results.h"

#define MAX_SHARDS 100000

/*
 * `parts` holds the Results of each of `folders`. It fails if a shard stands twice, or if one
 * campaign was cut in two ways; `gaps` gets, and owns, a line for each that is missing or
 * unfinished.
 */
bool shards_check(const GPtrArray *parts, char *const *folders, GPtrArray *gaps, GError **error);
