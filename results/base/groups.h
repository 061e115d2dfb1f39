/* groups.h: gathers items under keys, and keeps the order in which both first came. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* It copies the keys, and borrows the items. */
typedef struct {
    GPtrArray *lists; /* for each key, a GPtrArray of its items */
    GHashTable *lists_by_key;
} Groups;

/* The caller frees the result with groups_free(). */
Groups *groups_new(void);

void groups_add(Groups *groups, const char *key, const void *item);

/* Returns the items under `key`, or NULL. */
const GPtrArray *groups_find(const Groups *groups, const char *key);

/* Each returns one item for each key. */
GPtrArray *groups_firsts(const Groups *groups);
GPtrArray *groups_lasts(const Groups *groups);

void groups_free(Groups *groups);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Groups, groups_free)

/* For short lists of borrowed strings. */
bool texts_contain(const GPtrArray *texts, const char *text);
void texts_add_once(GPtrArray *texts, const char *text);
