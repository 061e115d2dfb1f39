/* sizes.h: what `--size` means for one workload. */
#pragma once

#include "harness/options.h"

/* Returns the Sizes to measure, without repeats. Each fits in memory, and fits the DataFiles. */
GPtrArray *sizes_choose(const Signature *signature, const GPtrArray *inputs, const Options *options,
                        GError **error);

/* Returns a valid size with much less data than `size`, or NULL. The caller frees it. */
Size *sizes_smaller(const Signature *signature, const Size *size);
