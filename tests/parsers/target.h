/* target.h: what the libFuzzer targets share. Each other file here is one. */
#pragma once

#include "signature/signature.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

/* Writes a file in a folder of the process's own, and returns its path, which lasts. */
const char *target_write(const char *name, const void *data, size_t size_bytes);

/* Returns the signature of some C, which lasts. */
Signature *target_signature(const char *source);

/* Reads the bytes as each kind of array, as `--input` would from a file of that name. */
void target_read_arrays(const char *name, const uint8_t *data, size_t size_bytes);
