/* patterns.h: the texts of the constructs that only one language has, or one translator looks for.
 */
#pragma once

#include <glib.h>

typedef struct {
    const char *const *texts;
    guint count;
} Patterns;

extern const Patterns sequential_patterns, nest_patterns, parallel_patterns; /* for C */
extern const Patterns filter_patterns;                                       /* for C++ */
extern const Patterns managed_patterns;                                      /* for C# */
