/* repeat.h: the command that a results folder holds, which `--resume` without work repeats. */
#pragma once

#include "results/record/results.h"

/* Returns `argv`, from the subcommand on, without --out and --resume. */
json_t *command_to_json(char *const *argv);

/*
 * Becomes the last such subcommand that `folder` holds the results of, in the folder where that was
 * given, with the present flags added. It returns only on failure.
 */
bool command_repeat(const char *folder, const char *purpose, char *const *argv, GError **error);
