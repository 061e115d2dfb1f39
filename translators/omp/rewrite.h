/* rewrite.h: writes the translated file. */
#pragma once

#include "translators/omp/residency.h"

/*
 * Returns `generated`, then the source with calls put in. Nothing is taken out: each loop stays as
 * what runs when the device cannot. The caller frees the result with g_free().
 */
char *rewrite_source(const Source *source, const char *generated, const GPtrArray *stretches);
