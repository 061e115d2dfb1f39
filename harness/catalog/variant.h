/* variant.h: a manifest with a value for each of its options, as `--variant` names one. */
#pragma once

#include "harness/catalog/manifest.h"

#define MAX_VARIANTS 1000

typedef struct {
    char *label;         /* in results */
    char *word;          /* what names it on a command line, from any folder */
    Manifest *manifest;  /* its own, with the chosen values in `options` */
    GPtrArray *settings; /* those that were typed */
} Variant;

/* Returns the Variants in a list such as "serial,./mine.ini:tile=[16,32]". */
GPtrArray *variants_parse(const char *list, GError **error);

/* Finds the baseline that `word` labels or names, and puts it first if it is not there. */
bool variants_include(GPtrArray *variants, const char *word, guint *index, GError **error);

/* Returns the labels that such a list stands for, without looking for any manifest. */
GPtrArray *variants_expand_labels(const char *list);

/* Replaces its manifest by that at `path`, with the same settings. */
bool variant_reload(Variant *variant, const char *path, GError **error);
