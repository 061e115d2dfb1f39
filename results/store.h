/* store.h: a results folder, written a line at a time. */
#pragma once

#include "results/results.h"

typedef struct Store Store;

/*
 * Makes `folder` if need be, and opens its file for appending. Fails while another process has it
 * open so. The caller ends with store_close().
 */
Store *store_open(const char *folder, GError **error);

/* Appends a whole line, or nothing. */
bool store_append(Store *store, const json_t *line, GError **error);

void store_close(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_close)
