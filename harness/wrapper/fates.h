/* fates.h: what has become of the loops of each file that a wrapper has compiled. It is in the
 * cache. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    char *path;    /* absolute */
    unsigned line; /* 0 if it is about the whole file */
    char *text;
    bool is_offloaded;
} Fate;

/*
 * Keeps those that a translator's `log` tells of `source`, in the place of any from this folder.
 * With a `reason`, all of the file was compiled as it is. A cache that cannot be written is no
 * failure.
 */
void fates_record(const char *source, const char *log, const char *reason);

/* Returns the Fates of the files that lie under `folder`, or were compiled there, in order. Each
 * file's last compilation counts. */
GArray *fates_list(const char *folder);
