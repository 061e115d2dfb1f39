/* store.h: a results folder, written a line at a time. */
#pragma once

#include "results/record/results.h"

typedef struct Store Store;

/*
 * Makes `folder` if need be, and opens its file for appending. Fails while another process has it
 * open so. The caller ends with store_close().
 */
Store *store_open(const char *folder, GError **error);

/* Likewise, but it takes away a last line that was cut off, rather than fail on it. */
Store *store_reopen(const char *folder, GError **error);

bool store_is_empty(const Store *store);

/* Each appends all of its lines, whole, or nothing. */
bool store_append(Store *store, const json_t *line, GError **error);
bool store_append_all(Store *store, const json_t *lines, GError **error);

void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)
