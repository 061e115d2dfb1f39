/* sizes.h: what `--size` means for one workload. */
#pragma once

#include "harness/catalog/workload.h"
#include "harness/options/options.h"

/* Returns the Sizes to measure, without repeats. Each fits in memory, and fits the DataFiles. */
GPtrArray *sizes_choose(const Workload *workload, const GPtrArray *inputs, const Options *options,
                        GError **error);

/* Returns a valid size with much less data than `size`, or NULL. The caller frees it. */
Size *sizes_smaller(const Signature *signature, const Size *size);

/* Reads a preset's name or a number, which `takes_nearest` lets move to satisfy `require`. */
bool sizes_read_choice(const Signature *signature, const char *word, bool takes_nearest,
                       SizeChoice *choice, GError **error);

/* Fails, with the figures, if measuring `size` would not fit in the free memory. */
bool sizes_check_memory(const Size *size, GError **error);

/* Returns the size as a record holds it. */
json_t *sizes_describe(const Size *size);

/* Returns the nearest valid size to one with each extent scaled, or NULL. The caller frees it. */
Size *sizes_scaled(const Signature *signature, const Size *size, double scale);
