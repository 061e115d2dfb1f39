/* Asks /proc, since getrusage() also counts what the process had before its exec(). */
#include "devices/meter/resident.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int64_t bytes_at(const char *line, const char *key)
{
    return strncmp(line, key, strlen(key)) == 0 ? 1024 * strtoll(line + strlen(key), NULL, 10) : 0;
}

int64_t resident_peak_bytes(bool leaves_out_shared)
{
    FILE *status = fopen("/proc/self/status", "re");
    int64_t size_bytes = 0;
    char line[256];

    while (status != NULL && fgets(line, sizeof line, status) != NULL) {
        size_bytes +=
            bytes_at(line, "VmHWM:") - (leaves_out_shared ? bytes_at(line, "RssShmem:") : 0);
    }
    if (status != NULL) {
        fclose(status);
    }
    return size_bytes;
}
