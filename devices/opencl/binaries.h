/* binaries.h: built programs, kept on disk. Any trouble with the disk is a miss, never an error. */
#pragma once

#include "devices/opencl/device.h"

/* Returns where the program for these belongs, or NULL if it must not be kept. */
char *binaries_path(const Device *device, const char *source, const char *options);

/* Likewise for any other, given all that it depends on. */
char *binaries_path_of(const char *facts);

/* Returns NULL unless the file is there and whole. */
GBytes *binaries_load(const char *path);

void binaries_store(const char *path, GBytes *binary);
