/* cache.h: the cache of builds. Runs share it, and the last to leave holds it to its limit. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The caller frees the result with g_free(). */
char *cache_of_builds(void);

/* Fails unless the cache can be written. Nothing is removed from it until cache_leave(). */
bool cache_enter(GError **error);

/* Returns a key of the same form that holds only in this process. The caller frees it. Thread-safe.
 */
char *cache_key_for_this_run(const char *key);

/* Notes that an entry was added. Thread-safe. */
void cache_note_growth(void);

/* Does nothing if the cache was not entered. */
void cache_leave(void);
