/* region.h: one `parallel for`, lowered to the IR. */
#pragma once

#include "translators/core/ir.h"
#include "translators/omp/source.h"

typedef struct {
    const Mark *mark;
    CXCursor loop;
    Module *module;       /* a host function, after the helpers that it calls */
    const char *name;     /* of that function */
    GPtrArray *arguments; /* what to call it with: C text, valid where the loop stands */
} Region;

/*
 * Lowers `loop`, which `mark` stands on in `function`, to a host function called `name`. If it
 * cannot, it returns NULL and sets `warning` to a diagnostic, which the caller frees.
 */
Region *region_lower(const Source *source, CXCursor function, CXCursor loop, const Mark *mark,
                     const char *name, char **warning);

/* Says that what `mark` stands on is left to the host. The caller frees the result. */
char *region_warning(const Source *source, const Mark *mark, CXSourceLocation location,
                     const char *reason);

void region_free(Region *region);
