/* catalog.h: the workloads, suites, manifests and papers that can be named without a path. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    CATALOG_WORKLOAD, /* NAME/NAME.c, in BREAKEVEN_WORKLOAD_PATH or among ours */
    CATALOG_SUITE,    /* NAME.suite, likewise */
    CATALOG_VARIANT,  /* NAME.ini, in BREAKEVEN_VARIANT_PATH or among ours */
    CATALOG_PAPER,    /* NAME.ini, in BREAKEVEN_PAPER_PATH or among ours */
} CatalogKind;

/* Returns the path of the first entry called `name`, or NULL. The caller frees it. */
char *catalog_find(CatalogKind kind, const char *name);

/* Likewise, in one folder. */
char *catalog_find_in(CatalogKind kind, const char *folder, const char *name);

/* Returns the names of all entries. */
GPtrArray *catalog_names(CatalogKind kind);
