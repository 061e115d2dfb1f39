/* additions.h: what a manifest's build step adds to the compiler's flags, for use in another build.
 */
#pragma once

#include "harness/build/recipe.h"

/* Each is a list of words. */
typedef struct {
    GPtrArray *compiling;
    GPtrArray *linking;
    GPtrArray *sources; /* that the translate step has written, besides the translated file */
} Additions;

/* `folder` is {dir}. The caller ends with additions_clear(). */
Additions additions_find(const Recipe *recipe, const char *folder);
void additions_clear(Additions *additions);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Additions, additions_clear)
