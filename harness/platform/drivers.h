/*
 * drivers.h: the vendors' OpenCL and EGL drivers. A loader knows only those that a small file
 * registers, and containers and cluster nodes often have the driver without its file.
 */
#pragma once

#include <glib.h>

/* OpenCL drivers, each a library's name or path. */
typedef struct {
    GPtrArray *all;
    guint n_registered; /* the first ones, which the loader finds by itself */
} Drivers;

/* Where the user has named the drivers, no others are looked for. Ends with drivers_clear(). */
Drivers drivers_find(void);

void drivers_clear(Drivers *drivers);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Drivers, drivers_clear)

/* Each takes over `environment`, and returns it changed. This has a loader use just `drivers`. */
GStrv drivers_register(GStrv environment, const GPtrArray *drivers);

/* This lets EGL find a driver that is there, but not registered. */
GStrv drivers_register_egl(GStrv environment);
