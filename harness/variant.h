/* variant.h: a manifest with a value for each of its options, as `--variant` names one. */
#pragma once

#include "harness/manifest.h"

#define MAX_VARIANTS 1000

typedef struct {
    char *label;        /* in results */
    char *word;         /* what names it on a command line, from any folder */
    Manifest *manifest; /* its own, with the chosen values in `options` */
} Variant;

/* Returns the Variants in a list such as "serial,./mine.ini:tile=[16,32]". */
GPtrArray *variants_parse(const char *list, GError **error);
