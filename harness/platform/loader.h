/*
 * loader.h: OpenCL loaders. The meter is a layer, which some loaders do not take; NVIDIA's is one.
 * All have the same name, so one that is preloaded stands in for whichever a program would find.
 */
#pragma once

#include <glib.h>

/* Returns the paths of the loaders that the dynamic linker knows, each once. */
GPtrArray *loader_list(void);

/* Takes over `environment`, and returns it with `loader`, unless that is NULL, preloaded. */
GStrv loader_preload(GStrv environment, const char *loader);
