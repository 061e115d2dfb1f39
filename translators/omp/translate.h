/* translate.h: translates the OpenMP loops of a C file to OpenCL. */
#pragma once

#include "translators/omp/source.h"

typedef struct {
    bool plans_transfers; /* arrays stay on the device between loops where they can */
    GString *trace;       /* if not NULL, it receives the IR after each pass */
} TranslateOptions;

typedef struct {
    char *text;
    GPtrArray *warnings; /* one for each parallel construct that is left to the host */
    unsigned n_offloaded;
} Translation;

/* Fails only on a fault of our own. The caller frees the result with translation_free(). */
Translation *translate(const Source *source, const TranslateOptions *options, GError **error);

void translation_free(Translation *translation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Translation, translation_free)
