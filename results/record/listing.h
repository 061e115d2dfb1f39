/* listing.h: source and generated code, kept in a results folder under the digest of its text. */
#pragma once

#include "results/base/error.h"

/* Returns the digest, which the caller frees with g_free(). */
char *listing_store(const char *folder, const char *text, GError **error);

/* Returns NULL if `digest` is NULL, is no digest, or is not there. The caller frees the text. */
char *listing_load(const char *folder, const char *digest);
