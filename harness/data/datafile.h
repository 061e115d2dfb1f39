/* datafile.h: arrays in files: NumPy's .npy, PNG, and grids of numbers in text. */
#pragma once

#include "harness/data/format.h"

/*
 * Finds the shape that the file gives `param`. It reads no more than a binary file's header, and
 * refuses one that claims more than the file can hold. The caller ends with datafile_free().
 */
DataFile *datafile_open(const char *path, const Param *param, GError **error);

/* Reads the values into `memory` without a second copy. If that is NULL, it only checks them. */
bool datafile_read(const DataFile *file, const Argument *argument, char *memory, GError **error);

void datafile_free(DataFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DataFile, datafile_free)

/* Fails unless the format that `path` ends in can hold `argument`, in a folder that is writable. */
bool datafile_check_writable(const char *path, const Argument *argument, GError **error);

/* Replaces the file, or leaves it as it was. */
bool datafile_write(const char *path, const Argument *argument, const char *memory, GError **error);
