/* cache.h: our folder in the user's cache, and its size limit. */
#pragma once

#include "devices/base/error.h"
#include "devices/base/protocol.h"

/* The caller frees the result with g_free(). */
char *cache_folder(const char *part);

/*
 * Removes a part's entries, those first that were modified longest ago, until it is within its
 * limit. It fails, and takes the default, if BREAKEVEN_CACHE_LIMIT cannot be read.
 */
bool cache_trim(const char *part, GError **error);
