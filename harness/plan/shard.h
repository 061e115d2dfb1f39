/* shard.h: `--shard`, which gives each of several machines a part of the workloads. */
#pragma once

#include "harness/plan/plan.h"

/* Sets the digest of a plan that has no cases yet, and then drops the other shards' subjects. */
bool shard_keep(Plan *plan, GError **error);
