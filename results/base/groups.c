/* Gathers items under keys, in order. */
#include "results/base/groups.h"

Groups *groups_new(void)
{
    Groups *groups = g_new0(Groups, 1);

    groups->lists = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    groups->lists_by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return groups;
}

void groups_add(Groups *groups, const char *key, const void *item)
{
    GPtrArray *list = g_hash_table_lookup(groups->lists_by_key, key);

    if (list == NULL) {
        list = g_ptr_array_new();
        g_ptr_array_add(groups->lists, list);
        g_hash_table_insert(groups->lists_by_key, g_strdup(key), list);
    }
    g_ptr_array_add(list, (void *)item);
}

const GPtrArray *groups_find(const Groups *groups, const char *key)
{
    return g_hash_table_lookup(groups->lists_by_key, key);
}

static GPtrArray *pick(const Groups *groups, bool takes_last)
{
    GPtrArray *items = g_ptr_array_new();

    for (guint i = 0; i < groups->lists->len; i++) {
        const GPtrArray *list = groups->lists->pdata[i];

        g_ptr_array_add(items, list->pdata[takes_last ? list->len - 1 : 0]);
    }
    return items;
}

GPtrArray *groups_firsts(const Groups *groups)
{
    return pick(groups, false);
}

GPtrArray *groups_lasts(const Groups *groups)
{
    return pick(groups, true);
}

void groups_free(Groups *groups)
{
    g_hash_table_unref(groups->lists_by_key);
    g_ptr_array_unref(groups->lists);
    g_free(groups);
}

bool texts_contain(const GPtrArray *texts, const char *text)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)texts, text, g_str_equal, NULL);
}

void texts_add_once(GPtrArray *texts, const char *text)
{
    if (!texts_contain(texts, text)) {
        g_ptr_array_add(texts, (char *)text);
    }
}
