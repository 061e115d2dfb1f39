/* ladder.h: the valid sizes of a workload, as one number runs through a range. */
#pragma once

#include "harness/options/options.h"

typedef struct {
    const Signature *signature;
    SizeChoice rest; /* the values of what is not swept */
    bool is_swept[MAX_PARAMS];
    guint lead;       /* the swept parameter whose value stands for the size */
    const char *name; /* its name */
} Ladder;

/* Sweeps `param` or, if that is NULL, every free parameter. The rest follow --size and --set. */
bool ladder_init(Ladder *ladder, const Signature *signature, const Options *options,
                 const char *param, GError **error);

/* Fails unless the range holds a valid size, and the first fits in memory. */
bool ladder_check(const Ladder *ladder, int64_t from, int64_t to, GError **error);

/* Returns the size from `least` to `most` that is nearest to `n` and satisfies `require`, or 0. */
int64_t ladder_snap(const Ladder *ladder, double n, int64_t least, int64_t most);

/* Fails if the size does not fit its types, or memory. The caller frees it with g_free(). */
Size *ladder_size(const Ladder *ladder, int64_t n, GError **error);

/* Returns the names of all swept parameters. */
json_t *ladder_names(const Ladder *ladder);
