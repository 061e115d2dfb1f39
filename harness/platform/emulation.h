/* emulation.h: the flags that make a device seem smaller, or further away, than it is. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *link_text; /* each as it was typed, or NULL */
    char *memory_text;

    /* Derived by emulation_resolve(). Each is 0 or NULL without its flag. */
    char *link; /* in one spelling, as in "8GB/s,20us" */
    double bytes_per_s;
    double latency_ns;
    double memory_bytes;
} Emulation;

bool emulation_resolve(Emulation *emulation, GError **error);

/* Returns `environment` with the meter's settings, and without any that it had. */
GStrv emulation_environment(const Emulation *emulation, GStrv environment);

void emulation_clear(Emulation *emulation);
