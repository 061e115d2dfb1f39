/* origin.h: where and how a run's cells were measured. Times compare only within one place. */
#pragma once

#include <jansson.h>

typedef enum { FACET_MACHINE, FACET_DEVICE, FACET_MEMORY, FACET_THREADS, N_FACETS } Facet;

/* The strings are interned: equal ones are the same pointer, and they last as long as the process.
 */
typedef struct Origin {
    const json_t *run;            /* borrowed; NULL for cells that no run line precedes */
    const char *facets[N_FACETS]; /* each as in "threads: 2" */
    const char *conditions;       /* all facets but the machine */
    const char *place;            /* all facets */
} Origin;

Origin origin_of(const json_t *run);
