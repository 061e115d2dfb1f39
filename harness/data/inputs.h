/* inputs.h: what `--input` and `--save` mean for one workload. */
#pragma once

#include "harness/data/datafile.h"

/* A flag's NAME=FILE. The path points into the flag's own text. */
typedef struct {
    char *name;
    const char *path;
} NamedFile;

/* Returns a NamedFile for each of the NULL-terminated `texts`, which may be NULL. */
GArray *named_files_parse(const char *flag, char *const *texts, GError **error);

/* Opens the DataFiles of those `named` that are arrays of `signature`. */
GPtrArray *inputs_open(const Signature *signature, const GArray *named, GError **error);

/* Overrides in `choice` the parameters that the files' shapes decide. */
void inputs_choose(const GPtrArray *inputs, const Signature *signature, SizeChoice *choice);

/* Marks the arguments that come from files. Fails if one of them has another shape than its file.
 */
bool inputs_apply(const GPtrArray *inputs, Size *size, GError **error);

/* Returns the index of the argument called `name`, or -1. */
int size_find_argument(const Size *size, const char *name);
