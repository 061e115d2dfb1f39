/* Reads the kernel's list of this process's mappings. */
#include "devices/process/mappings.h"

#include <string.h>

/* A line begins "START-END rwxs ", in hexadecimal, with 'p' for 's' if the mapping is private. */
Ranges *mappings_find_shared(void)
{
    g_autofree char *text = NULL;

    if (!g_file_get_contents("/proc/self/maps", &text, NULL, NULL)) {
        return ranges_of(RANGE_ALL);
    }
    Ranges *shared = ranges_new();

    for (char *at = text; *at != '\0'; at = strchr(at, '\n') + 1) {
        uintptr_t start = g_ascii_strtoull(at, &at, 16);
        uintptr_t end = g_ascii_strtoull(at + 1, &at, 16);

        if (at[strlen(" rwx")] == 's') {
            ranges_add(shared, (Range){ start, end });
        }
    }
    return shared;
}
