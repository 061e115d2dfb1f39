/* waivers.h: the file of `--accept`: cells that may fail, each with the reason why. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *name; /* WORKLOAD, WORKLOAD/VARIANT or WORKLOAD/VARIANT/SIZE */
    char *reason;
    char *place; /* its file and line */
    bool is_used;
} Waiver;

/* Returns the Waivers. `path` may be NULL, for none. */
GPtrArray *waivers_load(const char *path, GError **error);

/* Returns the reason for the cell that is called `name`, or NULL. */
const char *waivers_find(const GPtrArray *waivers, const char *name);

/* Adds a warning for each that waivers_find() never matched. */
void waivers_list_unused(const GPtrArray *waivers, GPtrArray *warnings);
